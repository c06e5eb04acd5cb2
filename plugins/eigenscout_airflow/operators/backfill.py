"""The operators that spread a range of dates over mapped tasks."""

from datetime import date
from typing import Any

from airflow.sdk import Context

from eigenscout_airflow.credentials import with_credentials
from eigenscout_airflow.operators.base import EigenscoutOperator, StoreOperator, plain_errors, read_day, read_flag
from eigenscout_airflow.view.links import QualityLink

MOST_SHARES = 16  # Airflow's default limit on the running tasks of one DAG run


class PlanBackfillOperator(StoreOperator):
    """Return the match days from `start` to `end`, in shares that are each worth a task."""

    template_fields = ("start", "end")

    def __init__(self, *, start: date | str, end: date | str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.start = start
        self.end = end

    @plain_errors
    def execute(self, context: Context) -> list[list[str]]:
        from eigenscout.pipeline.backfill import match_days, split_days

        days = match_days(with_credentials(self.config), read_day(self.start), read_day(self.end))
        return [[str(day) for day in share] for share in split_days(days, MOST_SHARES)]


class PublishDaysOperator(StoreOperator):
    """Build, fit and publish one share of `days`. Returns those that could not be, each with the reason."""

    template_fields = ("days", "change_cohort")
    operator_extra_links = (QualityLink(),)

    def __init__(self, *, days: Any, change_cohort: bool | str = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.days = days
        self.change_cohort = change_cohort

    @plain_errors
    def execute(self, context: Context) -> dict[str, str]:
        from eigenscout.pipeline.backfill import publish_days

        config, days = with_credentials(self.config), [read_day(day) for day in self.days]
        results = publish_days(config, days, change_cohort=read_flag(self.change_cohort))
        if failed := [result for result in results if result.checks]:
            self.keep_checks(max(failed, key=lambda result: result.day).checks, context)
        self.log.info("%d match days, %d built anew", len(results), sum(result.built for result in results))
        return {str(result.day): result.problem for result in results if result.problem}


class CheckBackfillOperator(EigenscoutOperator):
    """Fail if any share left a day unpublished. `problems` is what the PublishDaysOperators returned."""

    template_fields = ("problems",)

    def __init__(self, *, problems: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.problems = problems

    @plain_errors
    def execute(self, context: Context) -> None:
        from eigenscout.pipeline.backfill import DayResult, check_complete

        failed = [DayResult(read_day(day), None, problem=why) for share in self.problems for day, why in share.items()]
        check_complete(failed)
