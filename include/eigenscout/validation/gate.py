"""Run checks through Great Expectations, closing the ways in which it can pass without having looked."""

from __future__ import annotations

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from eigenscout.errors import ConfigError, ValidationError

if TYPE_CHECKING:
    import pyarrow as pa

    from eigenscout.core.check import Check

LONGEST_VALUE = 80  # characters of a value that a message quotes

# A context keeps its current batch, so it serves one caller at a time.
_one_at_a_time = threading.Lock()


@dataclass(frozen=True)
class Verdict:
    check: Check
    success: bool
    rows: Sequence[int] = ()  # the positions of the unexpected rows, where the check judges rows
    observed: object = None  # where it judges the table as a whole


def load_great_expectations() -> None:
    """Import it, which takes seconds that a caller may have to spare."""
    with _own_context():
        pass


def verdicts(subject: str, rows: pa.Table, checks: Sequence[Check], *, may_be_null: bool = False) -> list[Verdict]:
    """One for each check. Raises ValidationError where a check could not do its work, which is never a pass."""
    if not checks:
        return []
    _refuse_vacuous(subject, rows, checks, may_be_null)
    return _validate(subject, rows, checks, "COMPLETE")


def passes(subject: str, rows: pa.Table, checks: Sequence[Check]) -> list[bool]:
    """Three times as quick as `verdicts`, since it lists no rows."""
    return [verdict.success for verdict in _validate(subject, rows, checks, "BOOLEAN_ONLY")]


def quote_row(rows: pa.Table, row: int, columns: Sequence[str]) -> str:
    present = (name for name in dict.fromkeys(columns) if name in rows.column_names)
    return ", ".join(f"{name} = {quote(rows[name][row].as_py())}" for name in present)


def quote(value: object) -> str:
    return (f"{value:.8g}" if isinstance(value, float) else "null" if value is None else str(value))[:LONGEST_VALUE]


def _validate(subject: str, rows: pa.Table, checks: Sequence[Check], detail: str) -> list[Verdict]:
    read = {name for check in checks for name in check.columns}
    if all(check.subjects for check in checks) and read <= set(rows.column_names):
        rows = rows.select(sorted(read))  # Great Expectations hashes every column that it is given
    with _own_context() as batches:
        batch = batches.get_batch({"dataframe": _widened(rows).to_pandas()})
        results = batch.validate(_suite(checks), result_format=detail).results
    by_position = {result.expectation_config.meta["position"]: result for result in results}
    return [_verdict(subject, check, by_position[position]) for position, check in enumerate(checks)]


@contextmanager
def _own_context() -> Iterator[Any]:
    """Great Expectations has one current context in a process. A caller's own is put back afterwards."""
    logging.getLogger("great_expectations").setLevel(logging.WARNING)  # or each task logs 200 lines of its imports
    from great_expectations.data_context.data_context.context_factory import project_manager, set_context
    from great_expectations.exceptions.exceptions import DataContextRequiredError

    with _one_at_a_time:
        try:
            callers = project_manager.get_current_project()
        except DataContextRequiredError:
            callers = None
        try:
            context, batches = _context_and_batches()
            set_context(context)
            yield batches
        finally:
            set_context(callers)


@cache
def _context_and_batches() -> tuple[Any, Any]:
    import great_expectations as gx
    from great_expectations.data_context.types import base

    settings = base.DataContextConfig(
        store_backend_defaults=base.InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        progress_bars=base.ProgressBarsConfig(globally=False),
        analytics_enabled=False,
    )
    context = gx.get_context(project_config=settings, mode="ephemeral")
    asset = context.data_sources.add_pandas("eigenscout").add_dataframe_asset("rows")
    return context, asset.add_batch_definition_whole_dataframe("all")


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
            is_vacuous = rows[name].null_count == len(rows) and not check.expectation.endswith("_be_null")
            if is_vacuous and check.severity == "critical" and not may_be_null:
                raise ValidationError(f"Every value of '{name}' in {subject} is missing, so {check.name} fails.")


def _widened(rows: pa.Table) -> pa.Table:
    """Range checks are vectorised for int64 and float64 alone, and some checks cannot read a categorical."""
    import pyarrow as pa

    def wide(kind: pa.DataType) -> pa.DataType:
        return pa.int64() if pa.types.is_integer(kind) else kind.value_type if pa.types.is_dictionary(kind) else kind

    return rows.cast(pa.schema([(field.name, wide(field.type)) for field in rows.schema]))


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


def _verdict(subject: str, check: Check, result: Any) -> Verdict:
    """An expectation that errors is reported as failed with no rows, which would quarantine nothing."""
    reports = result.exception_info or {}
    for report in [reports] if "raised_exception" in reports else reports.values():
        if report["raised_exception"]:
            raise ValidationError(
                f"The check {check.name} could not run on {subject}: {report['exception_message']}. "
                "Nothing was published. Correct the expectation in the config."
            )
    found = result.result
    return Verdict(check, bool(result.success), found.get("unexpected_index_list") or (), found.get("observed_value"))
