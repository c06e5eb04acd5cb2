"""Read files of match statistics. A fault keeps its own match out, and the file's other matches go on."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from eigenscout.core.digest import digest
from eigenscout.core.matches import Finding, Match, Reading, Rejection
from eigenscout.errors import InputError
from eigenscout.sheets.dates import read_dates
from eigenscout.sheets.headers import is_serial
from eigenscout.sheets.names import fold
from eigenscout.sheets.numbers import NumberReader, Numbers
from eigenscout.sheets.reading import parse_sheet
from eigenscout.sheets.sheet import AmbiguityError, Sheet, SheetColumn, listing
from eigenscout.sports.matchtable.appearances import SCHEMA, TABLE, identity
from eigenscout.sports.matchtable.settings import MatchTable

_TELLING_FIGURES = 8  # with fewer different numbers, the same players could repeat them in another match


def read_files(files: Iterable[tuple[str, bytes]], settings: MatchTable, used: Sequence[str]) -> Reading:
    """`used` names the columns that models need, in which a bad cell is a fault."""
    matches: list[Match] = []
    rejections: list[Rejection] = []
    rows: dict[str, list[object]] = {name: [] for name in SCHEMA.names}
    for name, content in files:
        try:
            expected = (settings.player, settings.date, *settings.match)
            file = _File(parse_sheet(content, name, worksheet=settings.worksheet, expected=expected), settings, used)
        except InputError as error:
            check = "ambiguous" if isinstance(error, AmbiguityError) else "unreadable"
            rejections.append(Rejection(name, None, None, check, str(error).removeprefix(name).lstrip(":, ")))
            continue
        for match_id, places in file.matches.items():
            if fault := next(file.faults(places), None):
                day = min(filter(None, (file.days[at] for at in places)), default=None)
                rejections.append(Rejection(name, match_id, day, fault.check, fault.detail))
                continue
            match, columns = file.match(match_id, places)
            for field, values in {"match": [len(matches)] * len(places), **columns}.items():
                rows[field] += values
            matches.append(match)
    return Reading(matches, {TABLE: pa.table(rows, SCHEMA)}, rejections)


def _ids_in(column: SheetColumn) -> list[str]:
    """pandas writes 101 as 101.0 once its column has had a gap."""
    return [text[:-2] if text.endswith(".0") and text[:-2].isdigit() else text for text in column.texts]


class _File:
    """One file's columns, parsed. Raises InputError for a fault that cannot be pinned on one match."""

    def __init__(self, sheet: Sheet, settings: MatchTable, used: Sequence[str]) -> None:
        self._sheet, self._reader = sheet, NumberReader(sheet, settings)
        self._player, self._date = sheet.column(settings.player), sheet.column(settings.date)
        self._name = sheet.column(settings.name) if settings.name else self._player
        self._names = _ids_in(self._name)
        self._teams = sheet.column(settings.team).texts if settings.team else [""] * len(sheet.rows)
        self.days = read_dates(sheet, self._date, settings.date_order)
        self._players = _ids_in(self._player)
        self._identities = list(map(identity, self._players))
        key = sheet.select(settings.match)
        self.matches = self._group(key)

        optional = set(map(fold, settings.optional))
        self._used = {sheet.column(name) for name in used if fold(name) not in optional or sheet.find(name)}
        statistics = self._statistics({self._player, self._name, self._date, *key})
        self._headers = [column.name for column in statistics]
        self._values: NDArray[np.float64] = np.array([numbers.values for numbers in statistics.values()]).T
        self._values = self._values.reshape(len(sheet.rows), len(statistics))
        self._bad: dict[int, list[SheetColumn]] = defaultdict(list)
        for column, numbers in statistics.items():
            for at in numbers.bad if column in self._used or not numbers.are_the_exception else ():
                self._bad[at].append(column)

    def faults(self, places: Sequence[int]) -> Iterator[Finding]:
        rows, players = self._sheet.rows, self._players
        for at in places:
            if not players[at]:
                yield Finding("player", f"row {rows[at]}, column '{self._player.label}': the player is missing")
            if self.days[at] is None:
                yield Finding("date", f"{self._date_cell(at)} is not a date")
            if self.days[at] != (first := self.days[places[0]]) and first:
                yield Finding(
                    "date",
                    f"{self._date_cell(at)} differs from {first} in row {rows[places[0]]} of the same match. "
                    "If they are two matches, add the date or the season to `match`",
                )
        for one, other in pairwise(places):
            if self._identities[one] == self._identities[other]:
                yield Finding(
                    "repeated_player",
                    f"rows {rows[one]} and {rows[other]}, column '{self._player.label}': {players[one]!r} is in the "
                    "match twice. Delete one row or, for namesakes, make `player` a column of ids",
                )
        yield from (Finding("number", complaint) for complaint in self._complaints(places, used=True))

    def match(self, match_id: str, places: Sequence[int]) -> tuple[Match, dict[str, Sequence[object]]]:
        """A match without faults, and its columns of `SCHEMA`."""
        day = self.days[places[0]]
        assert day
        ids = [self._players[at] for at in places]
        names = [self._names[at] or self._players[at] for at in places]
        teams = [self._teams[at] or None for at in places]
        values = self._values[places]
        # Columns that only the file's other matches fill are no part of this one.
        filled = np.flatnonzero(~np.isnan(values).all(axis=0))
        content = [fold(self._headers[at]) for at in filled], values[:, filled].astype("<f8").tobytes()
        notes = list(self._sheet.skipped) if 0 in places else []  # the file's own go with its first row
        if unused := self._complaints(places, used=False):
            notes.append(Finding("number", f"{listing(unused)}; stored as missing, since no model uses it"))
        players = tuple(self._identities[at] for at in places)
        match = Match(
            match_id,
            digest(match_id, day.isoformat(), ids, names, teams, content),
            self._sheet.name,
            day,
            day,
            notes=tuple(notes),
            players=players,
            play_digest=digest(players, content) if len(set(values[values > 0].tolist())) >= _TELLING_FIGURES else "",
        )
        headers = ["\n".join(self._headers)] * len(ids)
        return match, {"player_id": ids, "player": names, "team": teams, "headers": headers, "statistics": list(values)}

    def _group(self, key: Sequence[SheetColumn]) -> dict[str, list[int]]:
        """Each match's rows, in order of player."""
        # A date within the id is respelt, so that saving a file in another locale does not double its matches.
        dates = [str(day or text) for day, text in zip(self.days, self._date.texts, strict=True)]
        ids = list(zip(*(dates if column is self._date else _ids_in(column) for column in key), strict=True))
        matches: dict[str, list[int]] = defaultdict(list)
        for at in sorted(range(len(ids)), key=self._identities.__getitem__):
            if "" in ids[at]:
                raise InputError(
                    f"row {self._sheet.rows[at]}, column '{key[ids[at].index('')].label}' is empty, "
                    "so any match in the file may be short of a row. Fill it in, or delete the row."
                )
            matches[" / ".join(ids[at])].append(at)
        return matches

    def _statistics(self, keys: set[SheetColumn]) -> dict[SheetColumn, Numbers]:
        """Every column with numbers, used or not, so that a new formula does not need the files again."""
        statistics = {}
        for column in sorted(self._sheet.columns, key=lambda column: fold(column.name)):
            if column in self._used:
                statistics[column] = self._reader.read_chosen(column)
            elif column.name and column not in keys and not is_serial(column):
                with suppress(InputError):  # what is ambiguous is not stored, and a model that wants it is told so
                    if self._sheet.find(column.name) and len((numbers := self._reader.read(column)).known):
                        statistics[column] = numbers
        return statistics

    def _complaints(self, places: Sequence[int], *, used: bool) -> list[str]:
        return [
            self._reader.complaint(column, at)
            for at in sorted(self._bad.keys() & places)
            for column in self._bad[at]
            if (column in self._used) == used
        ]

    def _date_cell(self, at: int) -> str:
        return f"row {self._sheet.rows[at]}, column '{self._date.label}': {self._date.texts[at]!r:.60}"
