"""A check is plain data, so that declaring one does not import Great Expectations."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from eigenscout.core.conditions import condition_columns

_ROW_WISE = re.compile(
    r"expect_(column_values|column_value_lengths|column_pair_values|multicolumn|select_column_values)_"
    r"(?!to_be_(unique|increasing|decreasing)$).*"
)


@dataclass(frozen=True)
class Check:
    """An expectation, with the words in which its failure is reported."""

    name: str
    expectation: str
    kwargs: Mapping[str, Any]
    rule: str

    @property
    def columns(self) -> tuple[str, ...]:
        named = (self.kwargs[key] for key in ("column", "column_A", "column_B") if key in self.kwargs)
        return (*named, *self.kwargs.get("column_list", ()), *condition_columns(self.kwargs.get("row_condition")))

    @property
    def is_row_wise(self) -> bool:
        """Whether a row's verdict is the same whatever other rows it is judged with."""
        return bool(_ROW_WISE.fullmatch(self.expectation)) and self.kwargs.get("mostly", 1) == 1


def between(column: str, low: float | None, high: float | None, *, name: str = "", rule: str = "") -> Check:
    limits = f"at least {low}" if high is None else f"at most {high}" if low is None else f"from {low} to {high}"
    return Check(
        name or f"{column}_range",
        "expect_column_values_to_be_between",
        {"column": column, "min_value": low, "max_value": high},
        rule or f"{column} must be {limits}",
    )


def one_of(column: str, choices: Iterable[object], *, name: str = "", rule: str = "") -> Check:
    allowed = list(choices)
    return Check(
        name or f"{column}_known",
        "expect_column_values_to_be_in_set",
        {"column": column, "value_set": allowed},
        rule or f"{column} must be one of: {', '.join(map(str, allowed))}",
    )


def equal(left: str, right: str, *, name: str, rule: str) -> Check:
    return Check(name, "expect_column_pair_values_to_be_equal", {"column_A": left, "column_B": right}, rule)
