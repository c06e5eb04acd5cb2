from datetime import date, datetime

import pytest

from eigenscout.sheets.cells import Cells
from eigenscout.sheets.dates import read_dates
from eigenscout.sheets.sheet import AmbiguityError, Sheet, SheetColumn


def read(*cells, order=None):
    column = SheetColumn("Date", 0, Cells.of_values(cells))
    return read_dates(Sheet("file", (column,), range(2, len(cells) + 2)), column, order)


@pytest.mark.parametrize(
    "cell",
    [
        "2025-08-16",
        "2025/8/16",
        "20250816",
        "2025-08-16T23:30:00-05:00",
        "2025-08-16 19:45",
        "16/08/2025",
        "8/16/2025",
        "8/16/25 7:45 PM",
        "16.08.2025",
        "16-08-25",
        "Sat 16/08/2025",
        "16 Aug 2025",
        "16-Aug-25",
        "August 16, 2025",
        "Saturday, 16th August 2025",
        "45885",
        45885.0,
        date(2025, 8, 16),
        datetime.fromisoformat("2025-08-16T19:45"),
    ],
)
def test_spellings(cell):
    assert read(cell) == [date(2025, 8, 16)]


@pytest.mark.parametrize("cell", ["", "TBC", "2025", "Aug 2025", "16 Aug", "Saturday", "2025-02-30", "31/31/2025", "7"])
def test_what_is_no_whole_date(cell):
    assert read(cell) == [None]


@pytest.mark.parametrize(
    ("cells", "order", "first"),
    [
        (["03/04/2025", "13/04/2025"], None, date(2025, 4, 3)),
        (["03/04/2025", "03/14/2025"], None, date(2025, 3, 4)),
        (["03.04.2025"], None, date(2025, 4, 3)),
        (["04/04/2025"], None, date(2025, 4, 4)),
        (["03/04/2025"], "day-first", date(2025, 4, 3)),
        (["03/04/2025"], "month-first", date(2025, 3, 4)),
        (["13/04/2025"], "month-first", None),
    ],
)
def test_what_settles_day_and_month(cells, order, first):
    assert read(*cells, order=order)[0] == first


@pytest.mark.parametrize("others", [[], ["13/04/2025", "04/13/2025"]])
def test_day_and_month_are_never_guessed(others):
    with pytest.raises(AmbiguityError, match=r"row 2, column 'Date'.*03/04/2025.*date_order"):
        read("03/04/2025", *others)
