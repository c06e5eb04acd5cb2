"""The day of each row's match: from a column of dates, from a table of matches, or from the number of its round."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from eigenscout.errors import InputError
from eigenscout.sheets.cells import each_distinct
from eigenscout.sheets.dates import read_dates
from eigenscout.sheets.names import bare_id
from eigenscout.sheets.sheet import Sheet, SheetColumn
from eigenscout.sports.matchtable.settings import ID_SEPARATOR, MatchTable, Rounds

NO_DAY = 0


@dataclass(frozen=True)
class Days:
    ordinals: NDArray[np.int64]  # NO_DAY where a row has none
    complaint: Callable[[int], str]  # why the row at a position has none


@dataclass(frozen=True)
class Fixtures:
    name: str
    days: Mapping[str, int]  # by match id


def match_ids(key: Sequence[SheetColumn], dated: SheetColumn | None = None, days: Days | None = None) -> pa.Array:
    """A date within the id is respelt, so that saving a file in another locale does not double its matches."""
    parts = [each_distinct(column.strings, bare_id) for column in key]
    if dated in key and dated and days:
        spelt = each_distinct(pa.array(days.ordinals), lambda day: str(date.fromordinal(int(day))) if day else None)
        parts[key.index(dated)] = pc.coalesce(spelt, dated.strings)
    return pc.binary_join_element_wise(*parts, ID_SEPARATOR)


def days_in_column(sheet: Sheet, column: SheetColumn, settings: MatchTable) -> Days:
    ordinals = [day.toordinal() if day else NO_DAY for day in read_dates(sheet, column, settings.date_order)]
    return Days(np.array(ordinals, np.int64), lambda at: f"{sheet.quote(column, at)} is not a date")


def read_fixtures(sheet: Sheet, settings: MatchTable) -> Fixtures:
    """A table of matches often calls their id just `id`. A match may have a row for each team."""
    assert settings.date
    alone = sheet.find(settings.match[0], "match_id", "id") if len(settings.match) == 1 else None
    ids = match_ids([alone] if alone else sheet.select(settings.match)).to_pylist()
    days: dict[str, int] = {}
    for at, day in enumerate(days_in_column(sheet, sheet.column(settings.date), settings).ordinals.tolist()):
        if day != NO_DAY and ids[at] and days.setdefault(ids[at], day) != day:
            raise InputError(f"{sheet.name}, row {sheet.rows[at]}: match {ids[at]} has a second date. Delete one row.")
    return Fixtures(sheet.name, days)


def days_of_fixtures(sheet: Sheet, ids: pa.Array, fixtures: Fixtures) -> Days:
    ordinals = each_distinct(ids, lambda match: fixtures.days.get(match, NO_DAY), pa.int64()).to_numpy()
    return Days(ordinals, lambda at: f"row {sheet.rows[at]}: {fixtures.name} has no date for match {ids[at]}")


def days_of_rounds(sheet: Sheet, rounds: Rounds) -> Days:
    columns = sheet.select([rounds.round, *filter(None, [rounds.season])])
    cells = pc.binary_join_element_wise(*(column.strings for column in columns), "\0")
    ordinals = each_distinct(cells, lambda text: _day_of_round(rounds, *text.split("\0")), pa.int64()).to_numpy()

    def complaint(at: int) -> str:
        found = " with ".join(sheet.quote(column, at) for column in columns)
        return f"{found} gives no date. A round needs a number, and a season a year of four digits"

    return Days(ordinals, complaint)


def number_in(text: str) -> int | None:
    """The 3 of "Week 3", or the 2024 of "2024/25"."""
    return int(found[1]) if (found := re.fullmatch(r"\D*(\d{1,4})(?:\D.*)?", bare_id(text))) else None


def _day_of_round(rounds: Rounds, number: str, season: str | None = None) -> int:
    count, year = number_in(number), rounds.first.year if season is None else number_in(season)
    if count is not None and year and 1800 <= year < 2200:
        with suppress(OverflowError):
            # Counted from the month's first day, since not every year has a 29 February.
            start = date(year, rounds.first.month, 1) + timedelta(rounds.first.day - 1)
            return (start + timedelta(rounds.days * (count - 1))).toordinal()
    return NO_DAY
