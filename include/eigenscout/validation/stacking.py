"""Have Great Expectations judge every value of many columns, and of many days, with few expectations.

It takes milliseconds for an expectation however few the rows, and a release has two hundred. So the columns that must
meet the same expectation are stacked into one, which is judged a batch at a time.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from eigenscout.core.check import UNIQUE, UNIQUE_TOGETHER, Check, Suite
from eigenscout.pca.blocks import row_slices
from eigenscout.validation.gate import passes, verdicts

BATCH_ROWS = 2**19  # more would take more memory, and fewer more time
PIECE_ROWS = 2**17  # by which a batch may overrun

Subject = tuple[Suite, tuple[str, ...]]  # the columns that a check judges
_Pieces = Iterator[tuple[Subject, pa.Array]]


def failing_columns(suites: Iterable[Suite]) -> Iterator[Subject]:
    """Those with an unexpected value. Each check must be of a key's uniqueness, or judge values one by one."""
    keys, stacks = [], defaultdict(list)
    for suite in suites:
        for check in suite.checks:
            if check.expectation in (UNIQUE, UNIQUE_TOGETHER):
                keys.append((suite, check.subjects))
            else:
                kind = suite.rows.field(check.kwargs["column"]).type
                is_number = pa.types.is_floating(kind) or pa.types.is_integer(kind)
                arguments = tuple({**check.kwargs, "column": "stack"}.items())
                stacks[check.expectation, arguments, is_number].append((suite, check.subjects))
    yield from _judge(Check("keys", UNIQUE, {"column": "stack"}, ""), _keys(keys))
    for (expectation, arguments, is_number), columns in stacks.items():
        pieces = _values(columns, pa.float64() if is_number else pa.string())
        yield from _judge(Check("values", expectation, dict(arguments), ""), pieces)


def encoded(column: pa.ChunkedArray) -> tuple[pa.Array, NDArray[np.int32]]:
    """A column's distinct values, null included, and the position of each row's among them."""
    # A long table's chunks may each have a dictionary already, and its text would be large if decoded.
    chunks = [pc.dictionary_encode(chunk, "encode") for chunk in column.chunks or [column.combine_chunks()]]
    merged = pc.dictionary_encode(pa.concat_arrays([chunk.dictionary for chunk in chunks]), "encode")
    recodings = np.split(merged.indices.to_numpy(), np.cumsum([len(chunk.dictionary) for chunk in chunks[:-1]], 0, int))
    codes = [recoding[chunk.indices.to_numpy()] for recoding, chunk in zip(recodings, chunks, strict=True)]
    return merged.dictionary, np.concatenate(codes)


def _judge(check: Check, pieces: _Pieces) -> Iterator[Subject]:
    for first in pieces:
        batch, rows = [first], len(first[1])
        while rows < BATCH_ROWS and (piece := next(pieces, None)):
            batch.append(piece)
            rows += len(piece[1])
        subjects, values = zip(*batch, strict=True)
        stack = pa.table({"stack": pa.chunked_array(values)})
        if not all(passes("the tables", stack, [check])):
            [verdict] = verdicts("the tables", stack, [check], may_be_null=True)
            owners = np.repeat(np.arange(len(values)), list(map(len, values)))
            yield from (subjects[at] for at in np.unique(owners[verdict.rows] if verdict.rows else owners))


def _values(columns: Sequence[Subject], kind: pa.DataType) -> _Pieces:
    """Names and counts recur, and a value that passes once passes every time. A null is a value like any other."""
    for suite, names in columns:
        for chunk in suite.rows[names[0]].chunks:
            values = (chunk if chunk.type == pa.float64() else chunk.unique()).cast(kind, safe=False)
            for rows in row_slices(len(values), PIECE_ROWS):
                yield (suite, names), values[rows]


def _keys(keys: Sequence[Subject]) -> _Pieces:
    """An integer for each row. The codes of the key's columns are its digits, and a last one keeps the tables apart."""
    for digit, (suite, names) in enumerate(keys):
        numbers = np.zeros(len(suite.rows), np.int64)
        for distinct, codes in (encoded(suite.rows[name]) for name in names):
            numbers *= len(distinct)
            numbers += codes
        numbers = numbers * len(keys) + digit
        numbers.sort()  # so that the cuts can keep equal keys in one batch
        for piece in np.split(numbers, numbers.searchsorted(numbers[PIECE_ROWS::PIECE_ROWS])):
            yield (suite, names), pa.array(piece)
