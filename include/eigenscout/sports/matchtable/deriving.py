"""All that follows from the stored rows and the settings: the figures in use, and what tells versions apart."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
from msgspec import structs
from numpy.typing import NDArray

from eigenscout.core.digest import digest
from eigenscout.core.matches import Match, Reading
from eigenscout.sheets.cells import Floats, Mask
from eigenscout.sheets.names import fold
from eigenscout.sheets.overs import is_overs, not_overs, true_overs
from eigenscout.sports.matchtable.appearances import (
    APPEARANCES,
    FIGURES,
    SCHEMA,
    TEXT,
    codes_of,
    each_distinct,
    identity,
    player_keys,
    statistics_of,
)
from eigenscout.sports.matchtable.corrections import outline_of
from eigenscout.sports.matchtable.settings import MatchTable, UsedColumns, bare_match_id

# With fewer different numbers, the same players could repeat them in another match that day.
_TELLING_WHOLE, _TELLING_HALF = 5, 8
_PLAY_DIGEST_LENGTH = 10  # they are compared only within a day


def derive(reading: Reading, settings: MatchTable, used: UsedColumns) -> Reading:
    """Needs only the table of appearances, as any version of eigenscout stored it, and each match's id and day."""
    rows = reading.tables[APPEARANCES].cast(SCHEMA)
    ids, names = (rows[name].cast(pa.string()).combine_chunks() for name in ("player_id", "player"))
    keys = player_keys(ids, names, by_name=settings.by_name)
    identities = each_distinct(keys, identity)
    order = np.lexsort((codes_of(identities), rows["match"].to_numpy()))
    rows, keys, identities = rows.take(order).combine_chunks(), keys.take(order), identities.take(order)

    columns = statistics_of(rows, sorted(set(map(fold, used.all))))
    for name, written in columns.items():
        if is_overs(name, settings):
            columns[name] = np.where(not_overs(written, settings), written, true_overs(written, settings))
    figures = {"match": rows["match"], "player_id": keys.cast(TEXT), "player": rows["player"], "team": rows["team"]}
    figures |= {figure_column(name): values for name, values in columns.items()}

    versions = _Versions(rows, identities, columns, took_part(columns, used, len(rows)))
    bounds = np.searchsorted(rows["match"].to_numpy(), np.arange(len(reading.matches) + 1)).tolist()
    matches = [
        versions.complete(one, slice(*span)) for one, span in zip(reading.matches, pairwise(bounds), strict=True)
    ]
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


class _Versions:
    """Gives each match the digests of its own rows."""

    def __init__(self, rows: pa.Table, identities: pa.Array, columns: dict[str, Floats], played: Mask) -> None:
        self._identities, self._played = identities, played
        # Seven digits, so that a figure which a spreadsheet has shortened in saving is the same figure.
        with np.errstate(over="ignore"):
            self._in_use = np.array(list(columns.values()), np.float32).reshape(len(columns), len(rows)).T.copy()
        self._half = np.where(
            played, each_distinct(identities, lambda one: zlib.crc32(one.encode()) % 2, pa.int8()), -1
        )
        lists, headers = rows["statistics"].combine_chunks(), rows["headers"].combine_chunks()
        self._offsets, self._flat = lists.offsets.to_numpy(), lists.values.to_numpy()
        self._headers = [list(map(fold, lines.split("\n"))) for lines in headers.dictionary.to_pylist()]
        self._header_codes = headers.indices.to_numpy()
        self._texts = [
            (np.array([*text.dictionary.to_pylist(), None], object), text.indices.fill_null(-1).to_numpy())
            for text in (rows[name].combine_chunks() for name in ("player_id", "player", "team"))
        ]

    def complete(self, match: Match, rows: slice) -> Match:
        match_id, day, players = bare_match_id(match.id), match.day.isoformat(), self._identities[rows].to_pylist()
        in_use, played, (headers, stored) = self._in_use[rows], self._played[rows], self._statistics(rows)
        texts = [spellings[codes[rows]].tolist() for spellings, codes in self._texts]
        play, whole_play = digest(players, in_use.tobytes()), digest(players, headers, stored.tobytes())
        plays = list(self._halves(players, rows))
        if not plays and _is_telling(stored, _TELLING_WHOLE):
            plays = [play if _is_telling(in_use, _TELLING_WHOLE) else whole_play]
        lines = [zlib.crc32(line) if did else None for line, did in zip(in_use, played, strict=True)]
        return structs.replace(
            match,
            id=match_id,
            digest=digest(match_id, day, texts, whole_play),
            figures_digest=digest(day, play),
            play_digests=tuple(one[:_PLAY_DIGEST_LENGTH] for one in plays),
            outline=outline_of(players, lines),
            placeholder=not played.any(),
        )

    def _halves(self, players: Sequence[str], rows: slice) -> Iterator[str]:
        """A copy with one row corrected still shares the half of the players that the row is not in."""
        for half in (0, 1):
            members = np.flatnonzero(self._half[rows] == half)
            if _is_telling(figures := self._in_use[rows][members], _TELLING_HALF):
                yield digest([players[at] for at in members.tolist()], figures.tobytes())

    def _statistics(self, rows: slice) -> tuple[Sequence[str], Floats]:
        """Columns that only the file's other matches fill are no part of this one."""
        values = self._flat[self._offsets[rows.start] : self._offsets[rows.stop]].reshape(rows.stop - rows.start, -1)
        filled = np.flatnonzero(~np.isnan(values).all(axis=0))
        headers = self._headers[self._header_codes[rows.start]]
        return [headers[at] for at in filled.tolist()], values[:, filled]


def _is_telling(values: NDArray[np.floating[Any]], least: int) -> bool:
    return len(set(values[values > 0].tolist())) >= least
