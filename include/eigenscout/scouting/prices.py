"""Prices as people type them: 2,00,00,000, 2 cr, 75 L, Rs. 20 lakh, $1.5m."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from eigenscout.errors import InputError
from eigenscout.sheets.spellings import is_missing

_UNITS = {
    **dict.fromkeys(("k", "thousand"), 10**3),
    **dict.fromkeys(("l", "lac", "lakh"), 10**5),
    **dict.fromkeys(("m", "mn", "million"), 10**6),
    **dict.fromkeys(("c", "cr", "crore"), 10**7),
}
_UNIT = rf"(?P<unit>{'|'.join(_UNITS)})s?\.?"
_CURRENCY = r"(?:[₹$£€]|rs\.?|inr|usd|gbp|eur|aud|zar|rupees)"
_PRICE = re.compile(
    rf"""'?{_CURRENCY}?\s*
    (?P<whole>\d{{1,3}}(?P<group>[,.'’\s])(?:\d{{2,3}}(?P=group))*\d{{3}}|\d*)
    (?:[.,](?P<fraction>\d+))?(?P<exponent>e\+?\d\d?)?
    \s*(?:{_UNIT})?\s*{_CURRENCY}?\s*(?:/-)?""",
    re.VERBOSE,
)
_HEADER_UNIT = re.compile(rf"(?<![a-z]){_UNIT}(?![a-z])")
_PRICE_WORDS = (re.compile("price"), re.compile(r"(?<![a-z])(cost|salary|fee|bid|amount|reserve)"))
_SMALL = 10_000  # under which a bare number is a count of some unit, such as lakhs
_WAY_OUT = 1000  # times the dearest price, or parts of the cheapest, from which a limit must be in another unit
_EXAMPLES = "such as 2,00,00,000, 2 cr or 75 L"


class _Amount(NamedTuple):
    number: Decimal
    unit: int | None
    doubtful: bool  # as 750.000 is: thousands, or a decimal


@dataclass(frozen=True)
class Prices:
    column: str
    amounts: dict[str, float]  # by player. "Unsold" or an empty cell is no price.
    unreadable: tuple[str, ...]  # cells that have digits, but no clear amount

    def limit(self, typed: str) -> float:
        """The amount that a typed limit means beside these prices."""
        if self.unreadable:
            raise InputError(
                f"'{self.unreadable[0]}' under '{self.column}' is not a clear price. Write it with its unit or "
                f"in full, {_EXAMPLES}."
            )
        amount = _read(typed)
        limit = _in_full(amount, _header_unit(self.column)) if amount else None
        if limit is None:
            raise InputError(f"'{typed}' is not a price {_EXAMPLES}.")
        paid = [price for price in self.amounts.values() if price] or [limit]
        if limit and not min(paid) / _WAY_OUT < limit < max(paid) * _WAY_OUT:
            raise InputError(
                f"'{typed}' seems to be in another unit than '{self.column}', which runs from {min(paid):,.10g} to "
                f"{max(paid):,.12g}. Give the limit's unit, as in '2 cr', or put the column's in its header, as in "
                "'Price (lakh)'."
            )
        return limit


def price_columns(headers: Sequence[str]) -> list[str]:
    """The headers that say "price" or, failing those, "cost" and the like."""
    found = ([header for header in headers if word.search(header.casefold())] for word in _PRICE_WORDS)
    return next(filter(None, found), [])


def read_prices(column: str, cells: Mapping[str, str]) -> Prices:
    """`cells` is by player. A unit in the header, as in "Price (lakh)", applies to the cells that have none."""
    read = {player: _read(cell) for player, cell in cells.items() if re.search(r"\d", cell) and not is_missing(cell)}
    unit = _header_unit(column)
    has_units = any(amount and amount.unit for amount in read.values())
    groups_by_dots = any(re.search(r"\d\.\d{3}\.\d{3}", cell) for cell in cells.values())
    amounts = {}
    for player, amount in read.items():
        if amount and amount.doubtful and groups_by_dots:
            amount = _Amount(amount.number * 1000, amount.unit, False)
        lacks_unit = amount and has_units and not (amount.unit or unit) and 0 < amount.number < _SMALL
        if amount and not lacks_unit and (price := _in_full(amount, unit)) is not None:
            amounts[player] = price
    return Prices(column, amounts, tuple(cells[player] for player in read if player not in amounts))


def _read(text: str) -> _Amount | None:
    parts = _PRICE.fullmatch(unicodedata.normalize("NFKC", text).strip().casefold())
    if not parts or not (parts["whole"] or parts["fraction"]):
        return None
    whole, fraction = parts["whole"], parts["fraction"] or ""
    has_one_dot = whole.count(".") == 1 and not fraction
    if has_one_dot:
        whole, fraction = whole.split(".")
    digits = "".join(filter(str.isdigit, whole))
    number = Decimal(f"0{digits}.{fraction}{parts['exponent'] or ''}")
    return _Amount(number, _UNITS.get(parts["unit"]), has_one_dot and number >= 1)


def _in_full(amount: _Amount, header_unit: int | None) -> float | None:
    unit = amount.unit or (header_unit if amount.number < _SMALL else None)
    return None if amount.doubtful and not unit else float(amount.number * (unit or 1))


def _header_unit(header: str) -> int | None:
    return _UNITS[found["unit"]] if (found := _HEADER_UNIT.search(header.casefold())) else None
