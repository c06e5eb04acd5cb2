"""All that follows from the stored rows and the settings: the figures in use, and what tells versions apart."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
from msgspec import structs
from numpy.typing import NDArray

from eigenscout.core.digest import digest
from eigenscout.core.matches import Reading
from eigenscout.sheets.cells import Mask
from eigenscout.sheets.names import fold
from eigenscout.sheets.overs import is_overs, not_overs, true_overs
from eigenscout.sports.matchtable.appearances import (
    APPEARANCES,
    FIGURES,
    SCHEMA,
    TEXT,
    Floats,
    codes_of,
    each_distinct,
    identity,
    player_keys,
    statistics_of,
)
from eigenscout.sports.matchtable.corrections import outline_of
from eigenscout.sports.matchtable.settings import MatchTable, UsedColumns, bare_match_id

_TELLING_FIGURES = 5  # with fewer different numbers, the same players could repeat them in another match that day


def derive(reading: Reading, settings: MatchTable, used: UsedColumns) -> Reading:
    """Needs only the table of appearances, as any version of eigenscout stored it, and each match's id and day."""
    rows = reading.tables[APPEARANCES].cast(SCHEMA)
    keys = player_keys(*(rows[name].cast(pa.string()).combine_chunks() for name in ("player_id", "player")))
    identities = each_distinct(keys, identity)
    order = np.lexsort((codes_of(identities), rows["match"].to_numpy()))
    rows, keys, identities = rows.take(order).combine_chunks(), keys.take(order), identities.take(order)

    columns = statistics_of(rows, sorted(set(map(fold, used.all))))
    for name, written in columns.items():
        if is_overs(name, settings):
            columns[name] = np.where(not_overs(written, settings), written, true_overs(written, settings))
    figures = {"match": rows["match"], "player_id": keys.cast(TEXT), "player": rows["player"], "team": rows["team"]}
    figures |= {figure_column(name): values for name, values in columns.items()}

    # Seven digits, so that a figure which a spreadsheet has shortened in saving is the same figure.
    with np.errstate(over="ignore"):
        in_use = np.array(list(columns.values()), np.float32).reshape(len(columns), len(rows)).T.copy()
    played = took_part(columns, used, len(rows))
    stored = _Stored(rows)
    bounds = np.searchsorted(rows["match"].to_numpy(), np.arange(len(reading.matches) + 1)).tolist()
    matches = []
    for match, (start, end) in zip(reading.matches, pairwise(bounds), strict=True):
        match_id, day, players = bare_match_id(match.id), match.day.isoformat(), identities[start:end].to_pylist()
        values, (headers, everything) = in_use[start:end], stored.statistics(start, end)
        play, whole_play = digest(players, values.tobytes()), digest(players, headers, everything.tobytes())
        lines = [zlib.crc32(line) if did else None for line, did in zip(values, played[start:end], strict=True)]
        matches.append(
            structs.replace(
                match,
                id=match_id,
                digest=digest(match_id, day, stored.texts(start, end), whole_play),
                figures_digest=digest(day, play),
                play_digests=(play,) if _is_telling(values) else (whole_play,) if _is_telling(everything) else (),
                outline=outline_of(players, lines),
                placeholder=not played[start:end].any(),
            )
        )
    return replace(reading, matches=matches, tables={APPEARANCES: rows, FIGURES: pa.table(figures)})


def figure_column(header: str) -> str:
    """A statistic's name in the table of figures, where it cannot be taken for `player` or `team`."""
    return f"figure {fold(header)}"


def took_part(columns: dict[str, Floats], used: UsedColumns, rows: int) -> Mask:
    """A postponed match's rows have nothing but zeros, though a price or a rating may stand beside no minutes."""
    has_figure = np.zeros(rows, bool)
    for values in columns.values():
        has_figure |= np.nan_to_num(values) != 0
    if used.samples:
        has_figure &= np.any([columns[fold(name)] != 0 for name in used.samples], axis=0)
    return has_figure if columns else ~has_figure


class _Stored:
    """The rows of one match at a time, in Python's and numpy's terms."""

    def __init__(self, rows: pa.Table) -> None:
        lists, headers = rows["statistics"].combine_chunks(), rows["headers"].combine_chunks()
        self._offsets, self._flat = lists.offsets.to_numpy(), lists.values.to_numpy()
        self._headers = [list(map(fold, lines.split("\n"))) for lines in headers.dictionary.to_pylist()]
        self._header_codes = headers.indices.to_numpy()
        texts = (rows[name].combine_chunks() for name in ("player_id", "player", "team"))
        self._texts = [
            (np.array([*text.dictionary.to_pylist(), None], object), text.indices.fill_null(-1).to_numpy())
            for text in texts
        ]

    def texts(self, start: int, end: int) -> list[list[str | None]]:
        return [spellings[codes[start:end]].tolist() for spellings, codes in self._texts]

    def statistics(self, start: int, end: int) -> tuple[Sequence[str], Floats]:
        """Columns that only the file's other matches fill are no part of this one."""
        values = self._flat[self._offsets[start] : self._offsets[end]].reshape(end - start, -1)
        filled = np.flatnonzero(~np.isnan(values).all(axis=0))
        headers = self._headers[self._header_codes[start]]
        return [headers[at] for at in filled.tolist()], values[:, filled]


def _is_telling(values: NDArray[np.floating[Any]]) -> bool:
    return len(set(values[values > 0].tolist())) >= _TELLING_FIGURES
