"""Cut a stream of rows into pieces that hold whole matches, in bounded memory however the rows are ordered."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.feather

from eigenscout.errors import InputError
from eigenscout.sports.cricket.balltable.cells import Coded, Indices, label_of, parts_of
from eigenscout.sports.cricket.balltable.opening import OpenTable
from eigenscout.sports.cricket.balltable.presets import Layout

MAX_ROWS = 100_000_000
PIECE_ROWS = 400_000
HELD_ROWS = 1_200_000  # more than a spreadsheet holds, so that what one has saved is read before any of it is used


@dataclass(frozen=True)
class Piece:
    rows: pa.Table
    first_over: int | None  # of the whole file, where this is only a part of it


def whole_matches(table: OpenTable, layout: Layout) -> Iterator[Piece]:
    stream, opening, count = table.rows(layout.headers), [], 0
    while max(count, table.length) <= HELD_ROWS:
        if (rows := next(stream, None)) is None:
            if not count:
                raise InputError("it has a header and no deliveries. Export it again, or remove it")
            yield Piece(pa.concat_tables(opening), None)
            return
        opening.append(rows)
        count += len(rows)
    sizes, first_over = _survey(table, layout)
    held = (opening.pop(0) for _ in range(len(opening)))
    for rows in _regrouped(chain(held, stream), sizes):
        yield Piece(rows, first_over)


def _survey(table: OpenTable, layout: Layout) -> tuple[Counter[str], int]:
    """A first pass over two columns, for the rows of each match and the number of the first over."""
    headers = {"match": layout.headers["match"], "over": layout.headers.get("over") or layout.headers["ball"]}
    sizes, first_over = Counter[str](), 1
    for rows in table.rows(headers):
        match = Coded.of(rows["match"])
        counts = np.bincount(match.codes)
        for code in np.flatnonzero(counts).tolist():
            sizes[label_of(match.texts[code])] += int(counts[code])
        if first_over and Coded.of(rows["over"]).map(lambda text: parts_of(text)[0] == 0, bool).any():
            first_over = 0
        if rows["row"][-1].as_py() > MAX_ROWS:
            raise InputError(f"it has more than the limit of {MAX_ROWS:,} rows. Split it by season")
    if max(sizes.values()) > HELD_ROWS:
        raise InputError(f"over {HELD_ROWS:,} rows have the same '{headers['match']}'. Map `match` to the match's id")
    return sizes, first_over


def _regrouped(stream: Iterable[pa.Table], sizes: Counter[str]) -> Iterator[pa.Table]:
    """Give each group of matches as soon as its last row has come. Groups that wait too long wait on disk."""
    counts = np.array(list(sizes.values()))
    groups = (np.cumsum(counts) - counts) // PIECE_ROWS
    group_of, awaited = dict(zip(sizes, groups.tolist(), strict=True)), np.bincount(groups, counts)
    waiting: dict[int, list[pa.Table | Path]] = defaultdict(list)
    with TemporaryDirectory() as scratch:
        for number, rows in enumerate(stream):
            row_groups = Coded.of(rows["match"]).map(lambda text: group_of.get(label_of(text), -1), np.int32)
            if row_groups.min(initial=0) < 0:
                raise InputError("it changed while it was read. Run again")
            for group in np.flatnonzero(found := np.bincount(row_groups)).tolist():
                own = _rows_at(rows, np.flatnonzero(row_groups == group))
                if len(waiting) * PIECE_ROWS > HELD_ROWS:
                    pyarrow.feather.write_feather(own, path := Path(scratch, f"{number}-{group}"))
                    own = path
                waiting[group].append(own)
                awaited[group] -= found[group]
                if not awaited[group]:
                    parts = waiting.pop(group)
                    yield pa.concat_tables(
                        pyarrow.feather.read_table(part) if isinstance(part, Path) else part for part in parts
                    )
    if waiting:
        raise InputError("it changed while it was read. Run again")


def _rows_at(rows: pa.Table, positions: Indices) -> pa.Table:
    is_one_run = positions[-1] - positions[0] == len(positions) - 1
    return rows.slice(positions[0], len(positions)) if is_one_run else rows.take(positions)
