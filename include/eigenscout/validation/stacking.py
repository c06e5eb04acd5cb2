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

from eigenscout.core.check import UNIQUE, UNIQUE_TOGETHER, Check
from eigenscout.pca.blocks import row_slices
from eigenscout.validation.gate import passes

BATCH_ROWS = 2**19  # more would take more memory, and fewer more time
PIECE_ROWS = 2**17  # by which a batch may overrun
_STACK = "stack"  # the name of a batch's one column

Place = tuple[int, tuple[str, ...]]  # a table's position, and the columns that a check judges
_Piece = tuple[Place, NDArray[Any]]
_Expectation = tuple[str, tuple[tuple[str, Any], ...]]  # its type and its arguments, in a form that can be hashed


def places_in_failed_batches(tables: Sequence[tuple[pa.Table, Sequence[Check]]]) -> set[Place]:
    """Every check elsewhere has passed. Each must be of a key's uniqueness, or judge a column's values one by one."""
    keys: dict[Place, pa.Table] = {}
    columns: dict[Place, list[_Expectation]] = defaultdict(list)
    for position, (rows, checks) in enumerate(tables):
        for check in checks:
            if check.expectation in (UNIQUE, UNIQUE_TOGETHER):
                keys[position, check.subjects] = rows.select(check.subjects)
            else:
                arguments = {**check.kwargs, "column": _STACK}
                columns[position, check.subjects].append((check.expectation, tuple(arguments.items())))
    stacks: dict[tuple[_Expectation, ...], list[Place]] = defaultdict(list)
    for place, expectations in columns.items():
        stacks[tuple(expectations)].append(place)

    failed = set(_judge([(UNIQUE, (("column", _STACK),))], _key_pieces(keys)))
    for shared, places in stacks.items():
        pieces = (((at, (name,)), piece) for at, (name,) in places for piece in _numbers(tables[at][0][name]))
        failed.update(_judge(shared, pieces))
    return failed


def encoded(column: pa.ChunkedArray) -> tuple[pa.Array, NDArray[np.int32]]:
    """A column's distinct values, null included, and the position of each row's among them."""
    # A long table's chunks may each have a dictionary already, and its text would be large if decoded.
    chunks = [pc.dictionary_encode(chunk, "encode") for chunk in column.chunks or [column.combine_chunks()]]
    merged = pc.dictionary_encode(pa.concat_arrays([chunk.dictionary for chunk in chunks]), "encode")
    recodings = np.split(merged.indices.to_numpy(), np.cumsum([len(chunk.dictionary) for chunk in chunks[:-1]], 0, int))
    codes = [recoding[chunk.indices.to_numpy()] for recoding, chunk in zip(recodings, chunks, strict=True)]
    return merged.dictionary, np.concatenate(codes)


def _judge(expectations: Sequence[_Expectation], pieces: Iterable[_Piece]) -> Iterator[Place]:
    checks = [Check(kind, kind, dict(arguments), "") for kind, arguments in expectations]
    for batch in _batches(pieces):
        places, values = zip(*batch, strict=True)
        if not all(passes("the tables", pa.table({_STACK: np.concatenate(values)}), checks)):
            yield from places


def _batches(pieces: Iterable[_Piece]) -> Iterator[list[_Piece]]:
    batch, rows = [], 0
    for place, values in pieces:
        batch.append((place, values))
        if (rows := rows + len(values)) >= BATCH_ROWS:
            yield batch
            batch, rows = [], 0
    if rows:
        yield batch


def _numbers(column: pa.ChunkedArray) -> Iterator[NDArray[Any]]:
    """A piece at a time. A null becomes NaN, which is pandas' null."""
    is_numeric = pa.types.is_floating(column.type) or pa.types.is_integer(column.type)
    for chunk in column.chunks:
        for piece in (chunk[rows] for rows in row_slices(len(chunk), PIECE_ROWS)):
            yield (piece if is_numeric else pc.dictionary_encode(piece).indices).to_numpy(zero_copy_only=False)


def _key_pieces(keys: dict[Place, pa.Table]) -> Iterator[_Piece]:
    """The codes of a key's columns are the digits of its number. A last digit keeps the tables apart."""
    for digit, (place, rows) in enumerate(keys.items()):
        numbers = np.zeros(len(rows), np.int64)
        for distinct, codes in map(encoded, rows.columns):
            numbers *= len(distinct)
            numbers += codes
        numbers *= len(keys)
        numbers += digit
        numbers.sort()  # so that the cuts can keep equal keys in one batch
        for piece in np.split(numbers, numbers.searchsorted(numbers[PIECE_ROWS::PIECE_ROWS])):
            yield place, piece
