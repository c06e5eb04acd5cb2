import random

import pytest

from eigenscout.errors import InputError
from eigenscout.scouting.prices import price_columns, read_prices

CRORE, LAKH = 10**7, 10**5


@pytest.mark.parametrize(
    ("cell", "amount"),
    [
        ("2,00,00,000", 2 * CRORE),
        ("20,000,000.00", 2 * CRORE),
        ("20 000 000", 2 * CRORE),
        ("20.000.000", 2 * CRORE),
        ("2.00E+07", 2 * CRORE),
        ("2 cr", 2 * CRORE),
        ("₹ 2.4 Crores", 24 * 10**6),
        ("1.250 Cr.", 125 * LAKH),
        ("2,5 cr", 25 * 10**6),
        (".5cr", 50 * LAKH),
        ("75 L", 75 * LAKH),
        ("Rs. 20 Lakhs", 20 * LAKH),
        ("Rs 20,00,000/-", 20 * LAKH),
        ("$1.1m", 1_100_000),
        ("£500k", 500_000),
        ("5.5", 5.5),
        ("\uff17\uff15 L", 75 * LAKH),  # full-width digits
    ],
)
def test_a_price_as_people_type_it(cell, amount):
    assert read_prices("Price", {"a": cell}).amounts == {"a": amount}


def test_one_amount_is_equal_in_every_notation():
    draw = random.Random(0)
    for lakhs in (draw.randrange(1, 3000) for _ in range(200)):
        cells = dict(enumerate([f"{lakhs} L", f"{lakhs / 100} cr", f"{lakhs * LAKH:,}", str(lakhs * LAKH)]))
        assert set(read_prices("Price", cells).amounts.values()) == {lakhs * LAKH}


def test_a_unit_in_the_header_serves_the_cells_and_the_limit():
    prices = read_prices(
        "Reserve Price (Rs Lakh)", {"a": "200", "b": "1 cr", "c": "7500000", "d": "TBC", "e": "#DIV/0!"}
    )
    assert prices.amounts == {"a": 2 * CRORE, "b": CRORE, "c": 75 * LAKH}
    assert prices.limit("150") == prices.limit("1.5 cr") == 150 * LAKH


@pytest.mark.parametrize("cells", [["2 cr", "50"], ["750.000"], ["1-2 cr"]])
def test_a_doubtful_price_stops_a_limit(cells):
    with pytest.raises(InputError, match=f"'{cells[-1]}' under 'Price' is not a clear price"):
        read_prices("Price", dict(enumerate(cells))).limit("1 cr")


def test_a_column_in_unnamed_lakhs_is_not_all_under_two_crore():
    with pytest.raises(InputError, match="another unit"):
        read_prices("Price", {"a": "200", "b": "1500"}).limit("2 cr")


def test_the_column_of_prices():
    assert price_columns(["Cost centre", "PRICE PAID"]) == ["PRICE PAID"]
    assert price_columns(["Coffee", "Winning bid"]) == ["Winning bid"]
