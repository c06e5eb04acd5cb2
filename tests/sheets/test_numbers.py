from datetime import date
from math import nan

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from eigenscout.sheets.cells import Cells
from eigenscout.sheets.numbers import NumberReader
from eigenscout.sheets.settings import Notation
from eigenscout.sheets.sheet import AmbiguityError, Sheet, SheetColumn


def read(cells, *others, delimiter=";", **notation):
    columns = tuple(SheetColumn(f"c{at}", at, Cells.of_values(cells)) for at, cells in enumerate([cells, *others]))
    sheet = Sheet("file", columns, range(2, len(cells) + 2), delimiter)
    return NumberReader(sheet, Notation(**notation)).read(columns[0])


@pytest.mark.parametrize(
    ("text", "number"),
    {
        "12": 12,
        "-3.5": -3.5,
        "−3.5": -3.5,
        "+7": 7,
        ".5": 0.5,
        "0.439": 0.439,
        "0,439": 0.439,
        "45,2": 45.2,
        "1,234.5": 1234.5,
        "1.234,5": 1234.5,
        "1,234,567": 1234567,
        "1.234.567": 1234567,
        "2,00,00,000": 20_000_000,
        "1 234": 1234,
        "1'234.5": 1234.5,
        "45.2%": 45.2,
        "45,2 %": 45.2,
        "175*": 175,
        "9800+": 9800,
        "₹ 20,00,000": 2_000_000,
        "1.5E+3": 1500,
        "2e-2": 0.02,
        "34:12": 34.2,
        "0:45": 0.75,
        "1:04:30": 64.5,
        "1:30:00": 90,
        "34:12:00": 34.2,
        "1:52,5": 1.875,
        "100": 100,
        "1,000,000": 1_000_000,
    }.items(),
)
def test_spellings(text, number):
    assert read([text]).values.tolist() == [number]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "-",
        "–",
        "DNB",
        "dnb",
        "N/A",
        "NA",
        "NaN",
        "#DIV/0!",
        "No stats",
        "Inf",
        "-inf",
        "Inactive",
        "sub",
        "DNP - Rest",
    ],
)
def test_missing_spellings(text):
    numbers = read(["1", text])
    assert_array_equal(numbers.values, [1, nan])
    assert not numbers.bad


@pytest.mark.parametrize(
    "text", ["12a", "1O", "1,2,3", "1.2.3", "3/24", "1_000", "34:75", "1e999", "12 34", "<5", "--1"]
)
def test_anything_else_is_a_bad_cell(text):
    numbers = read(["1", text, "3"])
    assert_array_equal(numbers.values, [1, nan, 3])
    assert numbers.bad == [1]


def test_the_odd_decimal_mark_in_a_column_is_a_bad_cell():
    assert read(["1.5", "2,5", "3.5"]).bad == [1]


@pytest.mark.parametrize(
    ("columns", "options", "first"),
    [
        ([["1,234", "2,5"]], {}, 1.234),
        ([["1,234", "1,234,567"]], {}, 1234),
        ([["1,234", "7"], ["45.2", "1"]], {}, 1234),
        ([["1,234", "7"], ["45,2", "1"]], {}, 1.234),
        ([["1.234", "7"], ["45,2", "1"]], {}, 1234),
        ([["1.234", "2.345"]], {"delimiter": ","}, 1.234),
        ([["1,234", "987"]], {"delimiter": ","}, 1234),
        ([["1,234"]], {"decimal": ","}, 1.234),
        ([["1,234"]], {"decimal": "."}, 1234),
    ],
)
def test_what_settles_a_doubtful_cell(columns, options, first):
    assert read(*columns, **options).values[0] == first


@pytest.mark.parametrize(
    ("columns", "delimiter"),
    [
        ([["7", "1,234"]], ";"),
        ([["7", "1.234"]], ";"),
        ([["", "1,234", "2,345"]], ","),
        ([["7", "1,234", "12,34"], ["45.2", "1.5", "2"]], ","),  # one slip must not turn thousands into decimals
        ([["7", "1,234", "8"], ["see", "note", "2.5"]], ";"),
    ],
)
def test_with_nothing_to_settle_it_the_message_names_the_cell_and_the_option(columns, delimiter):
    with pytest.raises(AmbiguityError, match=r"row 3, column 'c0': 1[,.]234 may be.*--decimal"):
        read(*columns, delimiter=delimiter)


def test_typed_cells_are_never_respelt():
    numbers = read([1.234, "45,2", "7,5", 7, nan, date(2020, 1, 1), float("inf")], delimiter="")
    assert_array_equal(numbers.values, [1.234, 45.2, 7.5, 7, nan, nan, nan])
    assert numbers.bad == [5]


def test_a_user_may_name_missing_numbers_and_zeros():
    numbers = read(["-999", "injured", "-", "2"], missing=[-999, "Injured"], zero="-")
    assert_array_equal(numbers.values, [nan, nan, 0, 2])
    assert not numbers.bad


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=6), st.sampled_from([",.", ".,", " ,", "'."]))
def test_any_locale_gives_the_number_back(hundredths, marks):
    texts = [f"{n / 100:,.2f}".translate(str.maketrans(",.", marks)) for n in hundredths]
    assert read(texts).values.tolist() == [n / 100 for n in hundredths]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.floats(-1e99, 1e99), min_size=1, max_size=6))
def test_floats_are_read_to_the_last_bit(numbers):
    assert read(list(map(repr, numbers)), delimiter=",").values.tolist() == numbers
