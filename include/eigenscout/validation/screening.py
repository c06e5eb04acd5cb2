"""Let Great Expectations judge the built-in checks of many columns, and of many days, in one small batch.

It takes milliseconds for an expectation, and a release has over a hundred. But two values decide each of these
checks, such as a column's least and greatest, and checks with the same arguments can share one expectation.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from eigenscout.core.check import BETWEEN, NOT_NULL, UNIQUE, Check
from eigenscout.validation.gate import passes, quote, verdicts

_Expectation = tuple[str, tuple[tuple[str, float | None], ...]]  # its type, and its arguments other than the column


@dataclass(frozen=True)
class _Evidence:
    expectation: _Expectation
    values: Sequence[float | None]
    observed: str


def screen(checks: Sequence[tuple[Check, pa.Table]]) -> list[str | None]:
    """For each check on some rows, what was observed if it passed, and None if it failed."""
    evidence = [_evidence(check, rows, position) for position, (check, rows) in enumerate(checks)]
    pooled: dict[_Expectation, list[float | None]] = defaultdict(list)
    for one in evidence:
        pooled[one.expectation] += one.values
    unexpected = dict(zip(pooled, _unexpected_values(pooled), strict=True))
    return [one.observed if unexpected[one.expectation].isdisjoint(one.values) else None for one in evidence]


def _unexpected_values(pooled: Mapping[_Expectation, list[float | None]]) -> list[set[float | None]]:
    height = max(map(len, pooled.values()))
    columns, shared = {}, []
    for position, ((expectation, arguments), values) in enumerate(pooled.items()):
        name, padding = f"values_{position}", 0.0 if expectation == NOT_NULL else None  # the others skip nulls
        columns[name] = values + [padding] * (height - len(values))
        shared.append(Check(name, expectation, {"column": name, **dict(arguments)}, ""))
    batch = pa.table(columns, pa.schema(dict.fromkeys(columns, pa.float64())))
    if all(passes("the tables", batch, shared)):
        return [set() for _ in shared]
    judged = verdicts("the tables", batch, shared, may_be_null=True)
    return [{columns[verdict.check.name][row] for row in verdict.rows} for verdict in judged]


def _evidence(check: Check, rows: pa.Table, position: int) -> _Evidence:
    if check.expectation == BETWEEN:
        extremes = pc.min_max(rows[check.kwargs["column"]]).as_py()
        low, high = extremes["min"], extremes["max"]
        bounds = tuple((key, check.kwargs[key]) for key in ("min_value", "max_value"))
        observed = "no values" if low is None else quote(low) if low == high else f"{quote(low)} to {quote(high)}"
        return _Evidence((BETWEEN, bounds), [low, high], observed)
    if check.expectation == NOT_NULL:
        column = rows[check.kwargs["column"]]
        has_gap = column.null_count or (pa.types.is_floating(column.type) and pc.any(pc.is_nan(column)).as_py())
        return _Evidence((NOT_NULL, ()), [None if has_gap else 0.0], f"0 of {len(rows):,} rows unexpected")
    # Each check has its own two numbers, so that its keys cannot clash with another table's.
    pair = [2.0 * position, 2.0 * position + (0 if _has_repeat(rows.select(check.subjects)) else 1)]
    return _Evidence((UNIQUE, ()), pair, f"0 of {len(rows):,} rows unexpected")


def _has_repeat(keys: pa.Table) -> bool:
    """Sorting one number a row is quicker than grouping by text, and takes far less memory."""
    numbers = np.zeros(len(keys), np.int64)
    for column in keys.columns:
        distinct, codes = encoded(column)
        numbers *= len(distinct)
        numbers += codes
    numbers.sort()
    return bool(np.any(numbers[1:] == numbers[:-1]))


def encoded(column: pa.ChunkedArray) -> tuple[pa.Array, NDArray[np.int32]]:
    """A column's distinct values, null included, and the position of each row's among them."""
    # Each chunk is encoded alone, so that only the distinct values are ever held whole.
    chunks = (pc.dictionary_encode(chunk, "encode") for chunk in column.chunks)
    codes, dictionaries, start, offset = np.empty(len(column), np.int32), [], 0, 0
    for chunk in chunks:
        codes[start : start + len(chunk)] = chunk.indices.to_numpy() + offset
        dictionaries.append(chunk.dictionary)
        start, offset = start + len(chunk), offset + len(chunk.dictionary)
    if not dictionaries:
        return pa.array([]), codes
    merged = pc.dictionary_encode(pa.concat_arrays(dictionaries), "encode")
    return merged.dictionary, merged.indices.to_numpy()[codes]
