"""The operators on either side of the fit."""

from datetime import date
from typing import Any

from airflow.sdk import Context, TriggerRule

from eigenscout_airflow.credentials import with_credentials
from eigenscout_airflow.operators.base import StoreOperator, plain_errors, read_flag, run_day
from eigenscout_airflow.view.links import RELEASE_KEY, QualityLink, ReportLink


class FeaturesOperator(StoreOperator):
    """Write each model's feature table, which PublishOperator validates together with the fits.

    Returns the arguments of one PCAOperator per model, or none if the release is already built.
    Pushes `release_id` and `folder` for PublishOperator.

    :param as_of: use the matches up to this date. Default: the logical date, or else `run_after`.
    :param change_cohort: let an existing model cover other matches.
    """

    template_fields = ("as_of", "change_cohort")
    wrote_tables = False

    def __init__(self, *, as_of: date | str | None = None, change_cohort: bool | str = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.as_of = as_of
        self.change_cohort = change_cohort

    @plain_errors
    def execute(self, context: Context) -> list[dict[str, str]]:
        from eigenscout.pipeline.features import features

        config, day = with_credentials(self.config), run_day(self.as_of, context)
        staged = features(config, day, change_cohort=read_flag(self.change_cohort))
        self.wrote_tables = bool(staged.tasks)
        context["ti"].xcom_push("release_id", staged.release_id)
        context["ti"].xcom_push("folder", staged.folder or "")
        return [{"model": task.model, "feature_table": task.source, "out": task.output} for task in staged.tasks]


class PublishOperator(StoreOperator):
    """Validate the features and the fits, and commit them as a release.

    Returns the release's location. Callbacks find `outcome` on the task.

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

    @plain_errors
    def execute(self, context: Context) -> str:
        from eigenscout.pipeline.publish import publish
        from eigenscout.pipeline.summary import describe_run

        config, day, change = with_credentials(self.config), run_day(self.as_of, context), read_flag(self.change_cohort)
        self.outcome = publish(config, day, release_id=self.release_id, folder=self.folder, change_cohort=change)
        release = self.outcome.release
        if self.outcome.built or self.outcome.became_current:
            self.keep_release(release)
        context["ti"].xcom_push(RELEASE_KEY, release.manifest.release_id)
        self.log_lines(describe_run(self.outcome))
        return release.location
