"""Have Great Expectations judge every value of many columns, and of many days, with few expectations.

It takes milliseconds for an expectation however few the rows, and a release has two hundred. So columns that must meet
the same expectations are stacked into one, which is judged a batch at a time. It is far quicker on numbers than on
text, so text is given as dictionary codes, and a key as one integer for each row.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from eigenscout.core.check import UNIQUE, UNIQUE_TOGETHER, Check, Suite
from eigenscout.pca.blocks import row_slices
from eigenscout.validation.gate import passes

BATCH_ROWS = 2**19  # more would take more memory, and fewer more time
PIECE_ROWS = 2**17  # by which a batch may overrun

Subject = tuple[Suite, tuple[str, ...]]  # the columns that a check judges
_Pieces = Iterator[tuple[Subject, NDArray[Any]]]
_Expectation = tuple[str, tuple[tuple[str, Any], ...]]  # its type and its arguments, in a form that can be hashed


def in_failed_batches(suites: Iterable[Suite]) -> Iterator[Subject]:
    """Every other check has passed. Each must be of a key's uniqueness, or judge a column's values one by one."""
    keys: list[Subject] = []
    stacks: dict[tuple[_Expectation, ...], list[Subject]] = defaultdict(list)
    for suite in suites:
        expected: dict[tuple[str, ...], list[_Expectation]] = defaultdict(list)
        for check in suite.checks:
            if check.expectation in (UNIQUE, UNIQUE_TOGETHER):
                keys.append((suite, check.subjects))
            else:
                expected[check.subjects].append((check.expectation, tuple({**check.kwargs, "column": "stack"}.items())))
        for column, expectations in expected.items():
            stacks[tuple(expectations)].append((suite, column))
    yield from _judge([(UNIQUE, (("column", "stack"),))], _keys(keys))
    for shared, columns in stacks.items():
        yield from _judge(shared, _values(columns))


def encoded(column: pa.ChunkedArray) -> tuple[pa.Array, NDArray[np.int32]]:
    """A column's distinct values, null included, and the position of each row's among them."""
    # A long table's chunks may each have a dictionary already, and its text would be large if decoded.
    chunks = [pc.dictionary_encode(chunk, "encode") for chunk in column.chunks or [column.combine_chunks()]]
    merged = pc.dictionary_encode(pa.concat_arrays([chunk.dictionary for chunk in chunks]), "encode")
    recodings = np.split(merged.indices.to_numpy(), np.cumsum([len(chunk.dictionary) for chunk in chunks[:-1]], 0, int))
    codes = [recoding[chunk.indices.to_numpy()] for recoding, chunk in zip(recodings, chunks, strict=True)]
    return merged.dictionary, np.concatenate(codes)


def _judge(expectations: Sequence[_Expectation], pieces: _Pieces) -> Iterator[Subject]:
    checks = [Check(kind, kind, dict(arguments), "") for kind, arguments in expectations]
    for first in pieces:
        batch, rows = [first], len(first[1])
        while rows < BATCH_ROWS and (piece := next(pieces, None)):
            batch.append(piece)
            rows += len(piece[1])
        subjects, values = zip(*batch, strict=True)
        if not all(passes("the tables", pa.table({"stack": np.concatenate(values)}), checks)):
            yield from subjects


def _values(columns: Sequence[Subject]) -> _Pieces:
    """A null becomes NaN, which is pandas' null."""
    for suite, names in columns:
        for chunk in suite.rows[names[0]].chunks:
            is_numeric = pa.types.is_floating(chunk.type) or pa.types.is_integer(chunk.type)
            numbers = chunk if is_numeric else pc.dictionary_encode(chunk).indices
            for rows in row_slices(len(chunk), PIECE_ROWS):
                yield (suite, names), numbers[rows].to_numpy(zero_copy_only=False)


def _keys(keys: Sequence[Subject]) -> _Pieces:
    """The codes of a key's columns are the digits of its number. A last digit keeps the tables apart."""
    for digit, (suite, names) in enumerate(keys):
        numbers = np.zeros(len(suite.rows), np.int64)
        for distinct, codes in (encoded(suite.rows[name]) for name in names):
            numbers *= len(distinct)
            numbers += codes
        numbers = numbers * len(keys) + digit
        numbers.sort()  # so that the cuts can keep equal keys in one batch
        for piece in np.split(numbers, numbers.searchsorted(numbers[PIECE_ROWS::PIECE_ROWS])):
            yield (suite, names), piece
