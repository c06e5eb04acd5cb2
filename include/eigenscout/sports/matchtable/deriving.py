"""All that follows from the stored rows and the settings: the figures in use, and what tells versions apart."""

import base64
import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import compress, pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import structs
from numpy.typing import NDArray

from eigenscout.core.digest import digest
from eigenscout.core.matches import Match, Reading
from eigenscout.sheets.cells import Floats, Mask, Positions, each_distinct
from eigenscout.sheets.names import fold
from eigenscout.sports.matchtable.appearances import (
    APPEARANCES,
    FIGURES,
    SCHEMA,
    TEXT,
    identity,
    player_keys,
    statistics_of,
)
from eigenscout.sports.matchtable.settings import MatchTable, UsedColumns, bare_match_id

# With fewer different numbers, the same players could repeat them in another match that day.
_DISTINCT_IN_WHOLE, _DISTINCT_IN_HALF = 5, 8
_ORDER = [("match", "ascending"), ("player", "ascending")]
_PLAY_DIGEST_LENGTH = 10  # they are compared only within a day


def derive(reading: Reading, settings: MatchTable, used: UsedColumns) -> Reading:
    """Needs only the table of appearances, as any version of eigenscout stored it, and each match's id and day."""
    rows = reading.tables[APPEARANCES].cast(SCHEMA)
    ids, names = (rows[name].cast(pa.string()).combine_chunks() for name in ("player_id", "player"))
    keys = player_keys(ids, names, by_name=settings.by_name)
    identities = each_distinct(keys, identity)
    order = pc.sort_indices(pa.record_batch([rows["match"].combine_chunks(), identities], ["match", "player"]), _ORDER)
    rows, keys, identities = rows.take(order).combine_chunks(), keys.take(order), identities.take(order)

    columns = statistics_of(rows, sorted(set(map(fold, used.all))))
    for name, written in columns.items():
        if unit := settings.vocabulary.unit_of(name):
            columns[name] = np.where(unit.are_invalid(written), written, unit.as_decimals(written))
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
        self._players, self._played = _as_objects(identities), played
        self._texts = [_as_objects(rows[name].combine_chunks()) for name in ("player_id", "player", "team")]
        # Seven digits, so that a figure which a spreadsheet has shortened in saving is the same figure.
        with np.errstate(over="ignore"):
            self._in_use = np.array(list(columns.values()), np.float32).reshape(len(columns), len(rows)).T.copy()
        who = each_distinct(identities, lambda one: zlib.crc32(one.encode()), pa.int64()).to_numpy()
        figures = np.array([zlib.crc32(line.data) for line in self._in_use], np.int64) % 255 + 1
        self._outline = (who & ~0xFF | figures * played).astype(">u4")  # as `corrections` reads it
        self._halves = [played & (who % 2 == half) for half in (0, 1)]
        lists, headers = rows["statistics"].combine_chunks(), rows["headers"].combine_chunks()
        self._offsets, self._flat = lists.offsets.to_numpy(), lists.values.to_numpy()
        self._headers = [list(map(fold, lines.split("\n"))) for lines in headers.dictionary.to_pylist()]
        self._header_codes = headers.indices.to_numpy()

    def complete(self, match: Match, rows: slice) -> Match:
        match_id, day, players = bare_match_id(match.id), match.day.isoformat(), self._players[rows].tolist()
        in_use, (headers, stored) = self._in_use[rows], self._statistics(rows)
        play, whole_play = digest(players, in_use.tobytes()), digest(players, headers, stored.tobytes())
        plays = list(self._digests_of_halves(rows))
        if not plays and _has_distinct(stored, _DISTINCT_IN_WHOLE):
            plays = [play if _has_distinct(in_use, _DISTINCT_IN_WHOLE) else whole_play]
        return structs.replace(
            match,
            id=match_id,
            digest=digest(match_id, day, [texts[rows].tolist() for texts in self._texts], whole_play),
            figures_digest=digest(day, play),
            play_digests=tuple(one[:_PLAY_DIGEST_LENGTH] for one in plays),
            outline=base64.b64encode(self._outline[rows]).decode(),
            placeholder=not self._played[rows].any(),
        )

    def _digests_of_halves(self, rows: slice) -> Iterator[str]:
        """A copy with one row corrected still shares the half of the players that the row is not in."""
        for half in self._halves:
            if _has_distinct(figures := self._in_use[rows][half[rows]], _DISTINCT_IN_HALF):
                yield digest(self._players[rows][half[rows]].tolist(), figures.tobytes())

    def _statistics(self, rows: slice) -> tuple[list[str], Floats]:
        """Columns that only the file's other matches fill are no part of this one."""
        values = self._flat[self._offsets[rows.start] : self._offsets[rows.stop]].reshape(rows.stop - rows.start, -1)
        filled = ~np.isnan(values).all(axis=0)
        return list(compress(self._headers[self._header_codes[rows.start]], filled.tolist())), values[:, filled]


def _as_objects(texts: pa.Array) -> NDArray[np.object_]:
    """Rows with the same text share one string."""
    encoded = texts.dictionary_encode()
    codes: Positions = encoded.indices.fill_null(-1).to_numpy()
    return np.array([*encoded.dictionary.to_pylist(), None], object)[codes]


def _has_distinct(values: NDArray[np.floating[Any]], least: int) -> bool:
    return len(set(values[values > 0].tolist())) >= least
