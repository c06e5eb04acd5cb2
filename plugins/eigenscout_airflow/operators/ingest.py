"""The operators that bring matches into the store."""

from collections.abc import Sequence
from typing import Any

from airflow.sdk import Context

from eigenscout.errors import StoreError
from eigenscout.system.locations import local_path
from eigenscout_airflow.assets import store_asset
from eigenscout_airflow.credentials import with_credentials, with_databases
from eigenscout_airflow.operators.base import StoreOperator, plain_errors, read_flag
from eigenscout_airflow.view.links import QUARANTINED_KEY, QualityLink, view_path
from eigenscout_airflow.wording import for_airflow

MOST_FILES = 20  # that a log, a note or a notifier names; the quality page has more
_LONGEST_NOTE = 1000  # Airflow's limit


class IngestOperator(StoreOperator):
    """Read what is new or changed in the sources. Returns the folder, within the store, where it waits.

    :param new_store: start a new store even though Airflow remembers releases of one in that place.
    """

    template_fields = ("new_store",)

    def __init__(self, *, new_store: bool | str = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.new_store = new_store
        self.add_inlets([store_asset(self.config)])

    @plain_errors
    def execute(self, context: Context) -> str:
        from eigenscout.pipeline.ingest import ingest
        from eigenscout.store import Store

        self.config = with_databases(self.config)
        config = with_credentials(self.config)
        _check_outside_bundles(config.store)
        if not read_flag(self.new_store) and not Store(config.store, config.storage_options).exists:
            self._check_no_store_was_lost(context)
        return ingest(config)

    def _check_no_store_was_lost(self, context: Context) -> None:
        """On a temporary disk, every run would otherwise start afresh and look healthy."""
        asset = store_asset(self.config)
        for event in context["inlet_events"][asset].ascending(False).limit(1):
            raise StoreError(
                f"There is no store at {asset.extra['store']}, though a run published there on "
                f"{event.timestamp:%Y-%m-%d}. This worker's disk may be temporary, or its own. Set `store` to a bucket "
                "or a volume that every worker keeps. If you removed the store on purpose, run with --new-store."
            )


class ValidateOperator(StoreOperator):
    """Admit the matches that pass Great Expectations, and quarantine the rest.

    Callbacks find `changes` on the task, and in `quarantined` a line for each file that this run kept out.

    :param staged: what IngestOperator returned. Without it, this task ingests first.
    :param accept_withdrawals: withdraw what an archive has lost, and admit corrections that lose rows.
    """

    template_fields = ("staged", "accept_withdrawals")
    operator_extra_links = (QualityLink(),)
    quarantined: Sequence[str] = ()

    def __init__(self, *, staged: Any = None, accept_withdrawals: bool | str = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.staged = staged
        self.accept_withdrawals = accept_withdrawals
        self.add_inlets([store_asset(self.config)])

    @plain_errors
    def execute(self, context: Context) -> None:
        from eigenscout.pipeline.validate import validate

        self.config = with_databases(self.config)
        config, accept = with_credentials(self.config), read_flag(self.accept_withdrawals)
        self.changes = validate(config, self.staged, accept_withdrawals=accept)
        self.keep_checks(self.changes.checks, context)
        self.log.info("Matches: %s", self.changes)
        for warning in (*self.changes.warnings, *(f"In quarantine: {line}" for line in _lines(self.changes.kept_out))):
            self.log.warning("%s", for_airflow(warning))
        if rejected := self.changes.rejected:
            self.quarantined = _lines(rejected)
            context["ti"].xcom_push(QUARANTINED_KEY, [file._asdict() for file in rejected])
            _add_note(self.quarantined, context)


def _check_outside_bundles(store: str) -> None:
    """Each version of a DAG bundle has a path of its own, so no earlier event would tell of the store that was lost."""
    # Not a public name, but Airflow's setting is usually empty, and this function alone knows the default.
    from airflow.dag_processing.bundles.base import get_bundle_storage_root_path

    bundles = get_bundle_storage_root_path().resolve()  # type: ignore[no-untyped-call]
    if (path := local_path(store)) and path.resolve().is_relative_to(bundles):
        raise StoreError(
            f"The store {store} is in Airflow's copy of a DAG bundle, which the next version replaces. "
            "Set `store` to a bucket or a volume that every worker keeps."
        )


def _lines(files: Sequence[object]) -> list[str]:
    more = [f"and {len(files) - MOST_FILES:,} more"] if len(files) > MOST_FILES else []
    return [*(for_airflow(str(file)) for file in files[:MOST_FILES]), *more]


def _add_note(lines: Sequence[str], context: Context) -> None:
    """Mark the run, which stays green. Tasks can do so from Airflow 3.4."""
    task, run = context["ti"], context["dag_run"]
    if hasattr(task, "update_dagrun_note"):
        link = view_path("quality", dag=run.dag_id, run=run.run_id)
        # Indented, so that Markdown shows the files' own text as it is.
        quoted = "\n".join(f"    {line}" for line in "\n".join(lines).splitlines())
        note = f"{run.note or ''}\n\nThis run put files in [quarantine]({link}):\n\n{quoted}".lstrip()
        task.update_dagrun_note(note[:_LONGEST_NOTE])
