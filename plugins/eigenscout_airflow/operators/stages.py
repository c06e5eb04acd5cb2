"""The operators on either side of the fit."""

from datetime import date
from typing import Any

from airflow.sdk import Context, TriggerRule

from eigenscout_airflow.credentials import with_credentials
from eigenscout_airflow.operators.base import StoreOperator, plain_errors, read_flag, run_day
from eigenscout_airflow.view.links import QualityLink, ReportLink


class IngestOperator(StoreOperator):
    """Read what is new or changed in the sources. Returns the folder, within the store, where it waits."""

    @plain_errors()
    def execute(self, context: Context) -> str:
        from eigenscout.pipeline.ingest import ingest

        return ingest(with_credentials(self.config))


class ValidateOperator(StoreOperator):
    """Admit the matches that pass Great Expectations, and quarantine the rest. Callbacks find `changes` on the task.

    :param staged: what IngestOperator returned. Without it, this task ingests first.
    :param accept_withdrawals: withdraw what an archive has lost, and admit corrections that lose rows.
    """

    template_fields = ("staged", "accept_withdrawals")
    operator_extra_links = (QualityLink(),)

    def __init__(self, *, staged: Any = None, accept_withdrawals: bool | str = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.staged = staged
        self.accept_withdrawals = accept_withdrawals

    @plain_errors()
    def execute(self, context: Context) -> None:
        from eigenscout.pipeline.validate import validate

        config = with_credentials(self.config)
        self.changes = validate(config, self.staged, accept_withdrawals=read_flag(self.accept_withdrawals))
        self.log.info("Matches: %s", self.changes)


class FeaturesOperator(StoreOperator):
    """Write each model's validated feature table.

    Returns the arguments of one PCAOperator per model, or none if the release is already built.
    Pushes `release_id` and `folder` for PublishOperator.

    :param as_of: use the matches up to this date. Default: the logical date, or else `run_after`.
    :param change_cohort: let an existing model cover other matches.
    """

    template_fields = ("as_of", "change_cohort")

    def __init__(self, *, as_of: date | str | None = None, change_cohort: bool | str = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.as_of = as_of
        self.change_cohort = change_cohort

    @plain_errors()
    def execute(self, context: Context) -> list[dict[str, str]]:
        from eigenscout.pipeline.features import features

        config, day = with_credentials(self.config), run_day(self.as_of, context)
        staged = features(config, day, change_cohort=read_flag(self.change_cohort))
        context["ti"].xcom_push("release_id", staged.release_id)
        context["ti"].xcom_push("folder", staged.folder or "")
        return [{"model": task.model, "source": task.source, "out": task.output} for task in staged.tasks]


class PublishOperator(StoreOperator):
    """Validate the fits and commit them as a release. Returns its location; callbacks find `outcome` on the task.

    :param release_id: what FeaturesOperator pushed under that key.
    :param folder: the same. Without it, or if newer matches have arrived since, this task fits afresh.
    :param as_of: as for FeaturesOperator.
    :param change_cohort: as for FeaturesOperator.
    """

    template_fields = ("release_id", "folder", "as_of", "change_cohort")
    operator_extra_links = (ReportLink(), QualityLink())

    def __init__(
        self,
        *,
        release_id: Any = "",
        folder: Any = None,
        as_of: date | str | None = None,
        change_cohort: bool | str = False,
        trigger_rule: TriggerRule = TriggerRule.NONE_FAILED,  # the fits are skipped when there is nothing to build
        **kwargs: Any,
    ) -> None:
        super().__init__(trigger_rule=trigger_rule, **kwargs)
        self.release_id = release_id
        self.folder = folder
        self.as_of = as_of
        self.change_cohort = change_cohort

    @plain_errors()
    def execute(self, context: Context) -> str:
        from eigenscout.pipeline.publish import publish
        from eigenscout.pipeline.summary import describe_run

        self.outcome = publish(
            with_credentials(self.config),
            run_day(self.as_of, context),
            release_id=self.release_id,
            folder=self.folder,
            change_cohort=read_flag(self.change_cohort),
        )
        self.log_lines(describe_run(self.outcome))
        return self.outcome.release.location
