"""What the operators share: when they retry, how they fail, and how they read rendered fields."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, date, datetime
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec
import pydantic
from airflow.sdk import BaseOperator, Context, RetryDecision, RetryPolicy
from airflow.sdk.exceptions import AirflowTaskTimeout

from eigenscout.config import Config
from eigenscout.core.check import CheckResult, FailedChecksError
from eigenscout.errors import ConfigError, EigenscoutError, TransientError
from eigenscout_airflow.view.links import CHECKS_KEY
from eigenscout_airflow.wording import for_airflow

if TYPE_CHECKING:
    from airflow.providers.openlineage.extractors import OperatorLineage

    from eigenscout.publish.manifest import Manifest
    from eigenscout.publish.release import Release

Task = TypeVar("Task", bound="EigenscoutOperator")
Result = TypeVar("Result")


class RetryIfTransient(RetryPolicy):
    """Any other error would only happen again. A task whose worker dies is still retried, by the scheduler."""

    def evaluate(
        self, exception: BaseException, try_number: int, max_tries: int, context: Context | None = None
    ) -> RetryDecision:
        is_transient = isinstance(exception, TransientError | AirflowTaskTimeout)
        decide = RetryDecision.retry if is_transient else RetryDecision.fail
        return decide(reason=str(exception) if isinstance(exception, EigenscoutError) else None)


class EigenscoutOperator(BaseOperator):
    ui_color = "#d6ecf3"
    checks: Sequence[CheckResult] = ()  # what Great Expectations checked in this task
    manifest: Manifest | None = None  # of the tables that this task wrote

    def __init__(self, *, retry_policy: RetryPolicy | None = None, **kwargs: Any) -> None:
        super().__init__(retry_policy=retry_policy or RetryIfTransient(), **kwargs)

    def log_lines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.log.info("%s", for_airflow(line))

    def keep_release(self, release: Release) -> None:
        """Read now what OpenLineage will ask for. It asks in a forked process, where S3 clients do not work."""
        self.manifest = release.manifest
        if release.has("checks"):
            self.checks = msgspec.convert(release.table("checks").to_pylist(), list[CheckResult])

    def keep_checks(self, checks: Sequence[CheckResult], context: Context) -> None:
        """Leave results that no release will hold with the run, where the quality page finds them."""
        self.checks = checks
        if checks:
            context["ti"].xcom_push(CHECKS_KEY, msgspec.to_builtins(list(checks)))

    def get_openlineage_facets_on_complete(self, _: object) -> OperatorLineage[Any, Any]:
        from eigenscout_airflow.lineage import lineage_of

        return lineage_of(self)


class StoreOperator(EigenscoutOperator):
    """An operator that works on the store of `config`."""

    def __init__(self, *, config: Config, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.config = config


def plain_errors(execute: Callable[[Task, Context], Result]) -> Callable[[Task, Context], Result]:
    """Our errors explain themselves, so the log gets their message without the library's frames."""

    @wraps(execute)
    def explained(task: Task, context: Context) -> Result:
        try:
            return execute(task, context)
        except EigenscoutError as error:
            if isinstance(error, FailedChecksError):
                task.keep_checks(error.results, context)
            kind = TransientError if isinstance(error, TransientError) else type(error)
            raise kind(for_airflow(str(error))) from None

    return explained


def run_day(as_of: date | str | None, context: Context) -> date:
    """`as_of`, or else the logical date, or for a run without one the moment it was due."""
    run = context["dag_run"]
    return read_day(as_of or run.logical_date or run.run_after)


def read_day(value: date | str) -> date:
    try:
        moment = datetime.fromisoformat(str(value))
    except ValueError:
        raise ConfigError(f"'{value}' is not a date. Write it as 2025-05-31.") from None
    return (moment.astimezone(UTC) if moment.tzinfo else moment).date()


def read_flag(value: bool | str) -> bool:
    """A template renders False as "False", which Python would take for true."""
    try:
        return pydantic.TypeAdapter(bool).validate_python(value)
    except pydantic.ValidationError:
        raise ConfigError(f"'{value}' is neither true nor false. Give one of the two.") from None
