"""Checks and their results are plain data, so that using them does not import Great Expectations."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from msgspec import Struct

from eigenscout.core.conditions import condition_columns, reads_one_row
from eigenscout.errors import ValidationError

if TYPE_CHECKING:
    import pyarrow as pa

Severity = Literal["critical", "warning", "info"]
Gate = Literal["matches", "features", "outputs"]

BETWEEN = "expect_column_values_to_be_between"
NOT_NULL = "expect_column_values_to_not_be_null"
UNIQUE = "expect_column_values_to_be_unique"
UNIQUE_TOGETHER = "expect_compound_columns_to_be_unique"

# Any other expectation may look at other rows, as one for outliers does, and so must always see them all.
_ROW_WISE = {
    BETWEEN,
    NOT_NULL,
    "expect_column_pair_values_a_to_be_greater_than_b",
    "expect_column_pair_values_to_be_equal",
    "expect_column_pair_values_to_be_in_set",
    "expect_column_value_lengths_to_be_between",
    "expect_column_value_lengths_to_equal",
    "expect_column_values_to_be_dateutil_parseable",
    "expect_column_values_to_be_in_set",
    "expect_column_values_to_be_json_parseable",
    "expect_column_values_to_be_null",
    "expect_column_values_to_match_json_schema",
    "expect_column_values_to_match_regex",
    "expect_column_values_to_match_regex_list",
    "expect_column_values_to_match_strftime_format",
    "expect_column_values_to_not_be_in_set",
    "expect_column_values_to_not_match_regex",
    "expect_column_values_to_not_match_regex_list",
    "expect_multicolumn_sum_to_equal",
    "expect_multicolumn_values_to_be_equal",
    "expect_select_column_values_to_be_unique_within_record",
}


@dataclass(frozen=True)
class Check:
    """An expectation, with the words in which its failure is reported."""

    name: str
    expectation: str
    kwargs: Mapping[str, Any]
    rule: str
    remedy: str = ""  # a sentence; without one, the gate gives its own
    severity: Severity = "critical"

    @property
    def subjects(self) -> tuple[str, ...]:
        """The columns that it judges."""
        named = (self.kwargs[key] for key in ("column", "column_A", "column_B") if key in self.kwargs)
        return (*named, *self.kwargs.get("column_list", ()))

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that it reads."""
        return (*self.subjects, *condition_columns(self.kwargs.get("row_condition")))

    @property
    def is_row_wise(self) -> bool:
        """Whether a row's verdict is the same whatever other rows it is judged with."""
        return (
            self.expectation in _ROW_WISE
            and self.kwargs.get("mostly", 1) == 1
            and reads_one_row(self.kwargs.get("row_condition"))
        )

    def result(self, gate: Gate, table: str, model: str | None, observed: str, *, success: bool) -> "CheckResult":
        column = ", ".join(self.subjects) or None
        return CheckResult(gate, table, model, column, self.expectation, self.rule, self.severity, observed, success)


@dataclass(frozen=True, eq=False)
class Suite:
    """Some checks, and the rows that they judge."""

    table: str
    rows: "pa.Table"
    checks: Sequence[Check]
    remedy: str
    key: Sequence[str] = ()  # the columns by which a message names a row
    model: str | None = None
    built_in: bool = True  # if so, its checks are of the kinds that can be stacked
    may_be_null: bool = False  # whether a user's check may meet a column that has no values


class CheckResult(Struct, frozen=True, gc=False):
    """A row of the `checks` table."""

    gate: Gate
    table: str
    model: str | None
    column: str | None
    expectation: str
    rule: str
    severity: Severity
    observed: str
    success: bool

    def __str__(self) -> str:
        return f"{self.table}{f' of {self.model}' if self.model else ''}: {self.rule} (observed: {self.observed})"


class FailedChecksError(ValidationError):
    """A gate stopped the run. `results` holds all that the gate checked, passed or failed."""

    def __init__(self, message: str, results: Sequence[CheckResult] = ()) -> None:
        super().__init__(message)
        self.results = tuple(results)


def between(
    column: str, low: float | None, high: float | None, *, name: str = "", rule: str = "", remedy: str = ""
) -> Check:
    limits = f"at least {low}" if high is None else f"at most {high}" if low is None else f"from {low} to {high}"
    kwargs = {"column": column, "min_value": low, "max_value": high}
    return Check(name or f"{column}_range", BETWEEN, kwargs, rule or f"{column} must be {limits}", remedy)


def one_of(column: str, choices: Iterable[object], *, name: str = "", rule: str = "", remedy: str = "") -> Check:
    allowed = list(choices)
    return Check(
        name or f"{column}_known",
        "expect_column_values_to_be_in_set",
        {"column": column, "value_set": allowed},
        rule or f"{column} must be one of: {', '.join(map(str, allowed))}",
        remedy,
    )


def equal(left: str, right: str, *, name: str, rule: str, remedy: str = "") -> Check:
    return Check(name, "expect_column_pair_values_to_be_equal", {"column_A": left, "column_B": right}, rule, remedy)
