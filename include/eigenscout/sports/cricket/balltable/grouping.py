"""Cut a stream of rows into pieces that hold whole matches, in bounded memory however the rows are ordered."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.feather

from eigenscout.core.files import SourceFile
from eigenscout.errors import InputError
from eigenscout.sports.cricket.balltable.batch import Part
from eigenscout.sports.cricket.balltable.cells import Coded, Indices, label_of, parts_of
from eigenscout.sports.cricket.balltable.opening import IrregularTextError, OpenTable
from eigenscout.sports.cricket.balltable.presets import Layout

MAX_ROWS = 100_000_000
PIECE_ROWS = 400_000
HELD_ROWS = 1_200_000  # more than a spreadsheet holds, so that what one has saved is read before any of it is used


@dataclass(frozen=True)
class _Survey:
    sizes: Counter[str]  # the rows of each match, in order of appearance
    spans: dict[str, range]  # row numbers among which each match's lie
    first_over: int


def whole_matches(file: SourceFile, table: OpenTable, layout: Layout) -> Iterator[Part]:
    """A short table is one piece. A long one is cut into the same pieces however many shares there are."""
    share, shares = file.share
    if table.length <= HELD_ROWS and (rows := _if_short(table, layout)) is not None:
        if share == 0:
            yield Part(file, layout, rows)
        return
    try:
        survey = _survey(table, layout)
        counts = np.array(list(survey.sizes.values()))
        groups = (np.cumsum(counts) - counts) // PIECE_ROWS
        is_own = groups * shares // (groups[-1] + 1) == share
        if group_of := dict(compress(zip(survey.sizes, groups.tolist(), strict=True), is_own)):
            spans = [survey.spans[match] for match in group_of]
            stream = table.rows(layout.headers, range(min(one.start for one in spans), max(one.stop for one in spans)))
            for rows in _regrouped(stream, group_of, np.bincount(groups, counts * is_own)):
                yield Part(file, layout, rows, survey.first_over)
    except IrregularTextError as error:  # too long to be read in any other way
        raise InputError(str(error)) from None


def _if_short(table: OpenTable, layout: Layout) -> pa.Table | None:
    held, count = [], 0
    for rows in table.rows(layout.headers):
        held.append(rows)
        if (count := count + len(rows)) > HELD_ROWS:
            return None
    if not count:
        raise InputError("it has a header and no deliveries. Export it again, or remove it")
    return pa.concat_tables(held)


def _survey(table: OpenTable, layout: Layout) -> _Survey:
    """A first pass, over two columns."""
    headers = {"match": layout.headers["match"], "over": layout.headers.get("over") or layout.headers["ball"]}
    sizes, spans, first_over = Counter[str](), dict[str, range](), 1
    for rows in table.rows(headers):
        match, over, numbers = Coded.of(rows["match"]), Coded.of(rows["over"]), rows["row"].to_numpy()
        if numbers[-1] > MAX_ROWS:
            raise InputError(f"it has more than the limit of {MAX_ROWS:,} rows. Split it by season")
        counts = np.bincount(match.codes)
        for code in np.flatnonzero(counts).tolist():
            sizes[label := label_of(match.texts[code])] += int(counts[code])
            spans[label] = range(spans[label].start if label in spans else numbers[0], numbers[-1] + 1)
        if "" in sizes and (strays := ~match.map(bool, bool) & over.map(bool, bool)).any():
            raise InputError(no_match(numbers[strays][0], layout))
        if first_over and over.map(lambda text: parts_of(text)[0] == 0, bool).any():
            first_over = 0
    if max(sizes.values()) > HELD_ROWS:
        raise InputError(f"over {HELD_ROWS:,} rows have the same '{headers['match']}'. Map `match` to the match's id")
    return _Survey(sizes, spans, first_over)


def no_match(row: int, layout: Layout) -> str:
    place = f"row {row}, column '{layout.headers['match'].strip()}'"
    return f"{place}: a delivery has no match, so any match may be short of one. Fill it in"


def _regrouped(stream: Iterable[pa.Table], group_of: dict[str, int], awaited: Indices) -> Iterator[pa.Table]:
    """Give each group of matches as soon as its last row has come. Where many wait at once, they wait on disk."""
    waiting: dict[int, list[pa.Table | Path]] = defaultdict(list)
    with TemporaryDirectory() as scratch:
        for number, rows in enumerate(stream):
            row_groups = Coded.of(rows["match"]).map(lambda text: group_of.get(label_of(text), len(awaited)), np.int32)
            for group in np.flatnonzero((found := np.bincount(row_groups))[: len(awaited)]).tolist():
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
    if awaited.any():
        raise InputError("it changed while it was read. Run again")


def _rows_at(rows: pa.Table, positions: Indices) -> pa.Table:
    is_one_run = positions[-1] - positions[0] == len(positions) - 1
    return rows.slice(positions[0], len(positions)) if is_one_run else rows.take(positions)
