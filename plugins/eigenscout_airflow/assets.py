"""The Asset that stands for a store. Airflow's database keeps it, and so tells the view where each DAG's store is."""

from urllib.parse import quote

from airflow.sdk import Asset

from eigenscout.config import Config
from eigenscout.system.locations import display, local_path

STORE_GROUP = "eigenscout"


def store_asset(config: Config) -> Asset:
    """It is named by its URI. The pipeline's named Asset has none, because Airflow refuses two URIs for one name:
    a consumer that said only `Asset(name)` would clash with it, and so would a store that moved.
    """
    path = local_path(config.store)
    uri = f"file://{quote(str(path))}" if path else quote(display(config.store).rstrip("/"), safe=":/")
    return Asset(
        uri, group=STORE_GROUP, extra={"store": display(config.store), "connection": config.airflow.connection}
    )
