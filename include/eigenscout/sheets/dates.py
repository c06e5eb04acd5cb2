"""Dates in their usual spellings."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Literal

from eigenscout.sheets.sheet import AmbiguityError, Sheet, SheetColumn

Order = Literal["day-first", "month-first"]

_WEEKDAY, _TIME = r"(?:[^\W\d]+\.?,? )?", r"(?:(?:[ T]|, )\d\d?:\d\d.*)?"
_YEAR_FIRST = re.compile(rf"{_WEEKDAY}(\d{{4}})(?:[-/.](\d\d?)[-/.](\d\d?)|(\d\d)(\d\d)){_TIME}")
_YEAR_LAST = re.compile(rf"{_WEEKDAY}(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{{4}}|\d\d){_TIME}")
_SERIAL = re.compile(r"([2-7]\d{4})([.,]\d+)?")  # a spreadsheet's date that has lost its format: 1954 to 2119
_SERIAL_ZERO = date(1899, 12, 30)
_YEARS = range(1800, 2200)


def read_dates(sheet: Sheet, column: SheetColumn, order: Order | None) -> list[date | None]:
    """None for a cell that is no date. A time of day and its zone are ignored."""
    spellings = dict.fromkeys(column.texts)
    order = order or _order(sheet, column, {text: parts for text in spellings if (parts := _YEAR_LAST.fullmatch(text))})
    days = {text: _day(text, order) for text in spellings}
    return [days[text] for text in column.texts]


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
                f"{sheet.name}, row {sheet.rows[column.texts.index(text)]}, column '{column.label}': cannot tell day "
                f'from month in {text}, and {cause}. Set `date_order` to "day-first" or "month-first".'
            )
    return "day-first"


def _day(text: str, order: Order) -> date | None:
    with suppress(ValueError, OverflowError):
        if (day := _parse(text, order)) and day.year in _YEARS:
            return day
    return None


def _parse(text: str, order: Order) -> date | None:
    if parts := _YEAR_FIRST.fullmatch(text):
        return date(*(int(part) for part in parts.groups() if part))
    if parts := _YEAR_LAST.fullmatch(text):
        day, month = (parts[1], parts[3]) if order == "day-first" else (parts[3], parts[1])
        return date(_year(int(parts[4])), int(month), int(day))
    if parts := _SERIAL.fullmatch(text):
        return _SERIAL_ZERO + timedelta(int(parts[1]))
    return _with_month_name(text) if re.search(r"[A-Za-z]{3}", text) else None


def _year(written: int) -> int:
    return written if written > 99 else written + (2000 if written < 69 else 1900)


def _with_month_name(text: str) -> date | None:
    from dateutil.parser import parse

    # dateutil takes whatever the text lacks from a default, so two defaults agree only on a whole date.
    one, other = (parse(text, default=datetime(n, n, n), ignoretz=True).date() for n in (4, 8))  # noqa: DTZ001
    return one if one == other else None
