"""One file of match statistics, parted into its matches."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eigenscout.core.matches import Finding, Match, Rejection
from eigenscout.errors import InputError
from eigenscout.sheets.cells import Mask, Positions, as_mask, each_distinct, if_blank
from eigenscout.sheets.keys import identical_rows
from eigenscout.sheets.names import is_placeholder_id
from eigenscout.sheets.sheet import Sheet, SheetColumn, listing
from eigenscout.sports.matchtable import dating
from eigenscout.sports.matchtable.appearances import SCHEMA, TEXT, identity, player_keys
from eigenscout.sports.matchtable.dating import NO_DAY, Fixtures
from eigenscout.sports.matchtable.deriving import took_part
from eigenscout.sports.matchtable.settings import MatchTable, UsedColumns
from eigenscout.sports.matchtable.statistics import FileStatistics

_PLACEHOLDER = "only zeros on another date of the same match, as when it is postponed"


class MatchTableFile:
    """Raises InputError for a fault that cannot be pinned on one match. A match is known here by its number."""

    def __init__(self, sheet: Sheet, settings: MatchTable, used: UsedColumns, fixtures: Fixtures | None) -> None:
        self._sheet = sheet
        self._player, named, key = map(sheet.select, (settings.player, settings.name, settings.match))
        self._ids = _joined(self._player)
        self._names = if_blank(_joined(named), self._ids) if named else self._ids
        self._teams = sheet.column(settings.team).strings if settings.team else pa.repeat("", len(sheet.rows))
        dated = sheet.column(settings.date) if settings.date and not fixtures else None
        if settings.rounds:
            self._days = dating.days_of_rounds(sheet, settings.rounds)
        elif fixtures:
            self._days = dating.days_of_fixtures(sheet, dating.match_ids(key), fixtures)
        elif dated:
            self._days = dating.days_in_column(sheet, dated, settings)
        matches = dating.match_ids(key, dated, self._days).dictionary_encode()
        self._match_ids, self._match = matches.dictionary.to_pylist(), matches.indices.to_numpy().astype(np.int64)
        self._keys = player_keys(self._ids, self._names, by_name=settings.by_name)
        players = each_distinct(self._keys, identity).dictionary_encode().indices.to_numpy()
        self._appearance = self._match * len(sheet.rows) + players  # one number for each match and player
        self._statistics = FileStatistics(sheet, settings, used, {*self._player, *named, *key, *filter(None, [dated])})

        self._faults: dict[int, Finding] = {}
        self._notes: dict[int, list[Finding]] = defaultdict(list)
        self._kept = np.ones(len(sheet.rows), bool)
        _refuse_lost_ids(sheet, key, self._player)
        if not settings.pad_rows:
            self._check_short_rows(key, dated)
        if self._repeats().any():
            self._leave_out(identical_rows(sheet, self._appearance.tolist()), "the same cells as an earlier row")
            played = took_part(self._statistics.used, used, len(sheet.rows))
            self._leave_out(self._placeholder_rows(played), _PLACEHOLDER)
        self._check_days()  # first, since two matches under one id also repeat their players
        self._check_players(by_name=settings.by_name)
        self._reject(sorted(self._statistics.faults), "number", self._statistics.faults.__getitem__)
        self._note(self._statistics.ignored, "number", "{}; stored as missing, since no model uses it")

    def matches(self, first_position: int) -> tuple[list[Match], pa.Table]:
        """The matches without faults, by day and id and as yet without digests, and their rows in `SCHEMA`."""
        rows = np.flatnonzero(self._kept & ~np.isin(self._match, list(self._faults)))
        days = dict(zip(self._match[rows].tolist(), self._days.ordinals[rows].tolist(), strict=True))
        numbers = sorted(days, key=lambda number: (days[number], self._match_ids[number]))
        matches: list[Match] = []
        for number in numbers:
            notes = (*(() if matches else self._sheet.skipped), *self._notes.get(number, ()))
            day = date.fromordinal(days[number])
            matches.append(Match(self._match_ids[number], "", self._sheet.name, day, day, notes=notes))
        positions = np.zeros(len(self._match_ids), np.int32)
        positions[numbers] = first_position + np.arange(len(numbers))
        rows = rows[np.argsort(positions[self._match[rows]], kind="stable")]
        values = self._statistics.values[rows]
        texts = (self._ids, self._names, if_blank(self._teams, None))
        columns = [
            positions[self._match[rows]],
            *(text.take(rows).cast(TEXT) for text in texts),
            pa.DictionaryArray.from_arrays(np.zeros(len(rows), np.int32), ["\n".join(self._statistics.headers)]),
            pa.ListArray.from_arrays(np.arange(len(rows) + 1, dtype=np.int32) * values.shape[1], values.ravel()),
        ]
        return matches, pa.table(columns, schema=SCHEMA)

    def rejections(self) -> list[Rejection]:
        days = self._days.ordinals
        dated = np.flatnonzero((days != NO_DAY) & np.isin(self._match, list(self._faults)))
        latest_first = dated[np.argsort(-days[dated])].tolist()
        earliest = {int(self._match[at]): date.fromordinal(days[at]) for at in latest_first}
        return [
            Rejection(self._sheet.name, self._match_ids[number], earliest.get(number), fault.check, fault.detail)
            for number, fault in sorted(self._faults.items())
        ]

    def _check_short_rows(self, key: Sequence[SheetColumn], dated: SheetColumn | None) -> None:
        """The id in a short row may itself have moved, unless a date after it or a whole row bears it out."""
        is_short = np.isin(np.arange(len(self._kept)), list(self._sheet.short_rows))
        short = np.flatnonzero(is_short & ~np.isnan(self._statistics.values).all(axis=1))
        ids_come_first = bool(dated and all(column.position <= dated.position for column in key))
        is_borne_out = ids_come_first | np.isin(self._match[short], self._match[~is_short])
        if len(astray := short[~is_borne_out | (self._days.ordinals[short] == NO_DAY)]):
            raise InputError(self._sheet.shortfall(astray[0]))
        self._reject(short, "short_row", self._sheet.shortfall)

    def _placeholder_rows(self, played: Mask) -> Positions:
        """The rows of a day on which nobody played, where the same match has some of those players on another."""
        _, match_day = np.unique(self._days.ordinals * len(self._match_ids) + self._match, return_inverse=True)
        is_idle = ~np.isin(match_day, match_day[played])
        plays_later = np.isin(self._appearance, self._appearance[~is_idle])
        return np.flatnonzero(self._kept & np.isin(match_day, match_day[is_idle & plays_later]))

    def _check_players(self, *, by_name: bool) -> None:
        sheet, column = self._sheet, self._player[0]
        has_no_id = as_mask(each_distinct(self._ids, is_placeholder_id, pa.bool_()))
        is_nameless = as_mask(pc.equal(self._keys, ""))
        self._reject(
            np.flatnonzero(is_nameless), "player", lambda at: f"{sheet.place(column, at)}: the player is missing"
        )
        # Going by the name here and by the id elsewhere would make two players of one.
        has_id_elsewhere = as_mask(pc.is_in(self._names, self._names.filter(~has_no_id)))
        self._reject(
            np.flatnonzero(has_no_id & has_id_elsewhere & (not by_name)),
            "player",
            lambda at: f"{sheet.place(column, at)}: {self._names[at]} has an id in other rows. Fill it in here too",
        )

        def twice(at: int) -> str:
            first = int(np.argmax(self._kept & (self._appearance == self._appearance[at])))
            return (
                f"rows {sheet.rows[first]} and {sheet.rows[at]}, column '{column.label}': "
                f"{self._keys[first].as_py()!r} is in the match twice, with different cells. "
                "Delete one row or, for namesakes, make `player` a column of ids"
            )

        self._reject(np.flatnonzero(self._repeats()), "repeated_player", twice)

    def _check_days(self) -> None:
        days, rows = self._days.ordinals, self._sheet.rows
        self._reject(np.flatnonzero(days == NO_DAY), "date", self._days.complaint)
        first = np.full(len(self._match_ids), len(days) - 1)
        np.minimum.at(first, self._match[self._kept], np.flatnonzero(self._kept))
        first = first[self._match]
        self._reject(
            np.flatnonzero(days != days[first]),
            "date",
            lambda at: (
                f"row {rows[at]}: the date {date.fromordinal(days[at])} differs from "
                f"{date.fromordinal(days[first[at]])} in row {rows[first[at]]} of the same match. "
                "If they are two matches, add the date or the season to `match`, in a new store"
            ),
        )

    def _repeats(self) -> Mask:
        """The rows whose player is in an earlier row of the same match."""
        kept = np.flatnonzero(self._kept)
        repeats = self._kept.copy()
        repeats[kept[np.unique(self._appearance[kept], return_index=True)[1]]] = False
        return repeats

    def _reject(self, rows: Iterable[int], check: str, describe: Callable[[int], str]) -> None:
        """Keep out the match of each of these rows. A match is reported by its first fault."""
        for at in map(int, rows):
            if self._kept[at] and (number := int(self._match[at])) not in self._faults:
                self._faults[number] = Finding(check, describe(at))

    def _leave_out(self, rows: list[int] | Positions, reason: str) -> None:
        self._kept[rows] = False
        numbered = ((at, self._sheet.rows[at]) for at in rows)
        self._note(numbered, "row_left_out", f"Left out row {{}}: {reason}.")

    def _note(self, items: Iterable[tuple[int, object]], check: str, template: str) -> None:
        """Give each match one note, which lists the items of its rows."""
        by_match = defaultdict(list)
        for at, item in items:
            by_match[int(self._match[at])].append(item)
        for number, listed in by_match.items():
            self._notes[number].append(Finding(check, template.format(listing(listed))))


def _refuse_lost_ids(sheet: Sheet, key: Sequence[SheetColumn], player: Sequence[SheetColumn]) -> None:
    for column in key:
        if len(empty := np.flatnonzero(~column.cells.filled)):
            raise InputError(
                f"{sheet.place(column, empty[0])} is empty, so any match in the file may be short of a row. "
                "Fill it in, or delete the row."
            )
    for column in (*key, *player):
        if len(rounded := np.flatnonzero(pc.match_substring_regex(column.cells.text, r"^\d([.,]\d+)?E\+\d+$"))):
            raise InputError(
                f"{sheet.place(column, rounded[0])}: a spreadsheet has rounded the id to "
                f"{column.text(rounded[0])}. Export the file again, with that column formatted as text."
            )


def _joined(columns: Sequence[SheetColumn]) -> pa.Array:
    """pandas writes 101 as 101.0 once its column has had a gap."""
    parts = (pc.replace_substring_regex(column.strings, r"^(\d+)\.0$", r"\1") for column in columns)
    return pc.utf8_trim_whitespace(pc.binary_join_element_wise(*parts, " "))
