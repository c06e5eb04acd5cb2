"""The operator that tells the rest of Airflow how the store stands."""

from typing import Any

from airflow.sdk import Asset, Context
from airflow.sdk.exceptions import AirflowSkipException

from eigenscout.config import Config
from eigenscout.errors import EigenscoutError
from eigenscout.publish.release import Release
from eigenscout_airflow.assets import store_asset
from eigenscout_airflow.credentials import with_credentials
from eigenscout_airflow.metrics import report_metrics
from eigenscout_airflow.operators.base import StoreOperator, plain_errors


class AnnounceOperator(StoreOperator):
    """Report metrics. Then, if the current figures have changed, emit an event on `asset` and on the store's Asset.

    The store decides which of several overlapping runs speaks. It remembers what was announced and not who
    committed, so a change is announced even if the task that made it died straight after.
    """

    def __init__(self, *, asset: Asset, **kwargs: Any) -> None:
        super().__init__(inlets=[asset], outlets=[asset], **kwargs)
        self.asset = asset
        self.add_outlets([store_asset(self.config)])

    @plain_errors
    def execute(self, context: Context) -> None:
        from eigenscout.pipeline.announce import announce

        config = with_credentials(self.config)
        try:
            report_metrics(config, self.asset.name)
        except EigenscoutError as error:  # they read the ledger, whose damage must not hide a rollback
            self.log.warning("No metrics were reported. %s", error)
        if not (release := announce(config) or self._lost_claim(config, context)):
            raise AirflowSkipException("There are no new figures to announce.")
        self.log.info("Announcing %s, as of %s", release.manifest.release_id, release.manifest.as_of)
        for asset in self.outlets:
            context["outlet_events"][asset].extra = {
                "release_id": release.manifest.release_id,
                "as_of": str(release.manifest.as_of),
                "location": release.location,
                "connection": config.airflow.connection,
            }

    def _lost_claim(self, config: Config, context: Context) -> Release | None:
        """An earlier try may have died between its claim and its success, which is when Airflow records the event."""
        from eigenscout.pipeline.announce import announced

        if context["ti"].try_number == 1 or not (claimed := announced(config)):
            return None
        latest = context["inlet_events"][self.asset].ascending(False).limit(1)
        told = [(event.extra or {}).get("release_id") for event in latest]
        return None if claimed.manifest.release_id in told else claimed
