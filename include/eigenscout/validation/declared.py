"""The expectations that follow from a table's declaration."""

import sys
from collections.abc import Iterator, Sequence

from eigenscout.core.check import NOT_NULL, UNIQUE, UNIQUE_TOGETHER, Check, between
from eigenscout.core.table import Column

_LARGEST = sys.float_info.max  # an open end of a range would let infinity through


def declared_checks(key: Sequence[str], columns: Sequence[Column]) -> Iterator[Check]:
    if len(key) == 1:
        yield Check("unique_key", UNIQUE, {"column": key[0]}, "keys must be unique")
    elif key:
        yield Check("unique_key", UNIQUE_TOGETHER, {"column_list": list(key)}, "keys must be unique")
    for column in columns:
        name, (low, high) = column.name, column.bounds
        if not column.nullable:
            yield Check(f"{name}_present", NOT_NULL, {"column": name}, f"{name} must be present")
        if column.type == "double" or column.bounds != (None, None):
            rule = f"{name} must be finite" if column.bounds == (None, None) else between(name, low, high).rule
            yield between(name, -_LARGEST if low is None else low, _LARGEST if high is None else high, rule=rule)
