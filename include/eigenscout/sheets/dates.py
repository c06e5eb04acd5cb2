"""Dates in their usual spellings."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Literal

from dateutil import parser

from eigenscout.sheets.sheet import AmbiguityError, Sheet, SheetColumn

Order = Literal["day-first", "month-first"]

_DAY_AND_MONTH = re.compile(r"\D*(\d\d?)([-/.]) ?(\d\d?)\2")  # in either order, before the year
_SERIAL = re.compile(r"([2-7]\d{4})([.,]\d+)?")  # a spreadsheet's date that has lost its format: 1954 to 2119
_SERIAL_ZERO = date(1899, 12, 30)
_YEARS = range(1800, 2200)


class _FixedCentury(parser.parserinfo):
    """dateutil would choose the century of a two-digit year by today's date."""

    def convertyear(self, year: int, century_specified: bool = False) -> int:
        return year if century_specified or year > 99 else year + (2000 if year < 69 else 1900)


def read_dates(sheet: Sheet, column: SheetColumn, order: Order | None) -> list[date | None]:
    """None for a cell that is no date. A time of day and its zone are ignored."""
    encoded = column.strings.dictionary_encode()
    spellings = encoded.dictionary.to_pylist()
    order = order or _order(sheet, column, {text: parts for text in spellings if (parts := _DAY_AND_MONTH.match(text))})
    days = [_day(text, order) for text in spellings]
    return [days[code] for code in encoded.indices.to_numpy().tolist()]


def _order(sheet: Sheet, column: SheetColumn, year_last: dict[str, re.Match[str]]) -> Order:
    """A 13 or more settles which comes first, and so do dots, which nobody writes month first."""
    readings = {text: (_day(text, "day-first"), _day(text, "month-first")) for text in year_last}
    day_first = any(by_day and not by_month for by_day, by_month in readings.values())
    month_first = any(by_month and not by_day for by_day, by_month in readings.values())
    if day_first != month_first:
        return "day-first" if day_first else "month-first"
    for text, (by_day, by_month) in readings.items():
        if by_day != by_month and (month_first or year_last[text][2] != "."):
            cause = "other rows put them the other way round" if month_first else "no other row settles it"
            raise AmbiguityError(
                f"{sheet.name}, {sheet.place(column, column.texts.index(text))}: cannot tell day "
                f'from month in {text}, and {cause}. Set `date_order` to "day-first" or "month-first".'
            )
    return "day-first"


def _day(text: str, order: Order) -> date | None:
    if serial := _SERIAL.fullmatch(text):
        return _SERIAL_ZERO + timedelta(int(serial[1]))
    with suppress(ValueError):
        if (day := date.fromisoformat(re.split("[ T]", text)[0])).year in _YEARS:
            return day  # the usual case, at a hundredth of the cost
    parts = _DAY_AND_MONTH.match(text)
    grammar = _FixedCentury(dayfirst=bool(parts) and order == "day-first")
    with suppress(ValueError, OverflowError):
        # dateutil takes whatever the text lacks from a default, so two defaults agree only on a whole date.
        one, other = (parser.parse(text, grammar, default=datetime(n, n, n), ignoretz=True).date() for n in (4, 8))  # noqa: DTZ001
        # It also swaps day and month where the order that it was given is impossible.
        in_order = not parts or int(parts[1]) == (one.day if order == "day-first" else one.month)
        if one == other and in_order and one.year in _YEARS and not (text.isdigit() and len(text) != len("20250816")):
            return one
    return None
