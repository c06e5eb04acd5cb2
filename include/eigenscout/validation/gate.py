"""Run checks through Great Expectations, closing the ways in which it can pass without having looked."""

from __future__ import annotations

import logging
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from eigenscout.errors import ConfigError, ValidationError

if TYPE_CHECKING:
    import pyarrow as pa

    from eigenscout.core.check import Check

# A context keeps its current batch, so it serves one caller at a time.
_one_at_a_time = threading.Lock()


@dataclass(frozen=True)
class Failure:
    check: Check
    rows: Sequence[int]  # empty where the check is of the table as a whole
    observed: object = None


@cache
def load_great_expectations() -> Any:
    """Import it, which takes seconds, and return the batch definition through which every table passes."""
    logging.getLogger("great_expectations").setLevel(logging.WARNING)  # or each task logs 200 lines of its imports
    import great_expectations as gx
    from great_expectations.data_context.types import base

    settings = base.DataContextConfig(
        store_backend_defaults=base.InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        progress_bars=base.ProgressBarsConfig(globally=False),
        analytics_enabled=False,
    )
    context = gx.get_context(project_config=settings, mode="ephemeral")
    return (
        context.data_sources.add_pandas("eigenscout")
        .add_dataframe_asset("rows")
        .add_batch_definition_whole_dataframe("all")
    )


def failures(subject: str, rows: pa.Table, checks: Sequence[Check], *, may_be_null: bool = False) -> list[Failure]:
    """Raises ValidationError where a check could not do its work, which must never count as a pass."""
    _refuse_vacuous(subject, rows, checks, may_be_null)
    with _one_at_a_time:
        batch = load_great_expectations().get_batch({"dataframe": _widened(rows).to_pandas()})
        suite = _suite(checks)
        # Listing the failing rows costs as much as the check, so it is asked for only when there are some.
        if batch.validate(suite, result_format="BOOLEAN_ONLY").success:
            return []
        results = batch.validate(suite, result_format="COMPLETE").results
    return [
        _failure(subject, checks[result.expectation_config.meta["position"]], result)
        for result in sorted(results, key=lambda result: result.expectation_config.meta["position"])
        if not result.success
    ]


def require(subject: str, rows: pa.Table, checks: Sequence[Check], *, remedy: str, shown: Sequence[str] = ()) -> None:
    """Raise ValidationError unless every check passes. `shown` names the columns that identify a row."""
    if found := failures(subject, rows, checks):
        reasons = "".join(f"\n  {explain(failure, rows, shown)}" for failure in found)
        raise ValidationError(f"{subject} failed validation, so nothing was published:{reasons}\n{remedy}")


def explain(failure: Failure, rows: pa.Table, shown: Sequence[str] = ()) -> str:
    """The rule, and the first row that breaks it."""
    if not failure.rows:
        return f"{failure.check.rule} (observed: {failure.observed})"
    columns = [name for name in dict.fromkeys((*shown, *failure.check.columns)) if name in rows.column_names]
    example = ", ".join(f"{name} = {str(rows[name][failure.rows[0]].as_py())[:80]}" for name in columns)
    return f"{failure.check.rule} (found {example})"


def _refuse_vacuous(subject: str, rows: pa.Table, checks: Sequence[Check], may_be_null: bool) -> None:
    """Range checks pass on an empty table and on a column of nulls."""
    if not len(rows):
        raise ValidationError(f"{subject} has no rows, so nothing was published. Check the sources and the config.")
    for check in checks:
        for name in check.columns:
            if name not in rows.column_names:
                raise ValidationError(
                    f"The check {check.name} names the column '{name}', which {subject} does not have. "
                    f"Its columns are: {', '.join(rows.column_names)}."
                )
            if rows[name].null_count == len(rows) and not may_be_null:
                raise ValidationError(f"Every value of '{name}' in {subject} is missing, so {check.name} fails.")


def _widened(rows: pa.Table) -> pa.Table:
    """Range checks are vectorised for int64 and float64 alone."""
    import pyarrow as pa

    return rows.cast(pa.schema([(f.name, pa.int64() if pa.types.is_integer(f.type) else f.type) for f in rows.schema]))


def _suite(checks: Sequence[Check]) -> Any:
    import great_expectations as gx
    from great_expectations.exceptions.exceptions import GreatExpectationsError
    from great_expectations.expectations.registry import get_expectation_impl

    expectations = []
    for position, check in enumerate(checks):
        try:
            kind = get_expectation_impl(check.expectation)
            expectations.append(kind(**{**check.kwargs, "meta": {"position": position}}))
        except (GreatExpectationsError, ValueError, TypeError) as error:
            problem = " ".join(str(error).split())
            raise ConfigError(
                f"Cannot build the expectation {check.name}: {problem}. Correct it in the config."
            ) from None
    suite = gx.ExpectationSuite(name="eigenscout")
    suite.expectations = expectations
    return suite


def _failure(subject: str, check: Check, result: Any) -> Failure:
    """An expectation that errors is reported as failed with no rows, which would quarantine nothing."""
    reports = result.exception_info or {}
    for report in [reports] if "raised_exception" in reports else reports.values():
        if report["raised_exception"]:
            raise ValidationError(
                f"The check {check.name} could not run on {subject}: {report['exception_message']}. "
                "Nothing was published. Correct the expectation in the config."
            )
    return Failure(check, result.result.get("unexpected_index_list") or (), result.result.get("observed_value"))
