"""A condition on players, and those that a shortlist's columns give."""

import operator
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from eigenscout.core.section import suggestion
from eigenscout.errors import InputError
from eigenscout.scouting.players import Player
from eigenscout.scouting.prices import Prices, price_columns, read_prices
from eigenscout.scouting.shortlist import Shortlist
from eigenscout.scouting.wording import joined

_WHERE = re.compile(r"(?P<column>.+?)\s*(?P<sign><=|>=|!=|=|<|>)\s*(?P<value>.*)", re.DOTALL)
_COMPARISONS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}


@dataclass(frozen=True)
class Condition:
    """A player passes whose `field` has one of `values`."""

    name: str  # of the filter
    words: str
    field: str
    values: Collection[object]

    def passes(self, player: Player) -> bool:
        return getattr(player, self.field) in self.values


def passes(player: Player, conditions: Sequence[Condition]) -> bool:
    return all(condition.passes(player) for condition in conditions)


def words_of(conditions: Sequence[Condition]) -> str:
    return "; ".join(condition.words for condition in conditions)


OWN_LEAGUE = Condition("leagues", "no other leagues", "projected_from", {None})


def on_list(shortlist: Shortlist) -> Condition:
    return Condition("shortlist", "on the shortlist", "player_id", shortlist.players)


def priced(prices: Prices, most: float, typed: str) -> Condition:
    within = {player for player, price in prices.amounts.items() if price <= most}
    return Condition("price", f"{prices.column} at most {typed}", "player_id", within)


def with_cell(shortlist: Shortlist, column: str, values: Collection[str]) -> Condition:
    having = {player for player, cell in shortlist.cells(column).items() if cell in values}
    return Condition(f"column {column}", f"{column}: {joined(sorted(values), 'or')}", "player_id", having)


def list_conditions(shortlist: Shortlist | None, max_price: str | None, where: Sequence[str]) -> list[Condition]:
    if not shortlist:
        if max_price or where:
            raise InputError("--max-price and --where read the columns of your own list. Give it with --shortlist.")
        return []
    conditions = [on_list(shortlist), *_where(shortlist, where)]
    if max_price:
        candidates = price_columns(shortlist.columns)
        if not shortlist.prices or (len(candidates) > 1 and not shortlist.price_column):
            raise InputError(
                f"Which column of {shortlist.name} is the price? Name it with --price-column. "
                f"Its columns are: {', '.join(candidates or shortlist.columns) or 'only the players'}."
            )
        conditions.append(priced(shortlist.prices, shortlist.prices.limit(max_price), max_price))
    return conditions


def _where(shortlist: Shortlist, clauses: Sequence[str]) -> list[Condition]:
    """Several values given for one column with = are alternatives."""
    conditions = []
    wanted: dict[str, set[str]] = {}
    for clause in clauses:
        if not (parts := _WHERE.fullmatch(clause.strip())):
            raise InputError(f"--where '{clause}' is not of the form COLUMN=VALUE, such as Set=A or 'Caps>=10'.")
        column, sign, value = shortlist.column(parts["column"]), parts["sign"], parts["value"]
        cells = shortlist.cells(column)
        if compare := _COMPARISONS.get(sign):
            numbers = read_prices(column, cells)
            bound = numbers.limit(value)
            having = {player for player, number in numbers.amounts.items() if compare(number, bound)}
        else:
            known = set(cells.values())
            if not (meant := {cell for cell in known if letters(cell) == letters(value)}):
                raise InputError(f"No listed player has '{value}' under '{column}'. {suggestion(value, sorted(known))}")
            if sign == "=":
                wanted.setdefault(column, set()).update(meant)
                continue
            having = {player for player, cell in cells.items() if cell not in meant}
        conditions.append(Condition(f"column {column}", f"{column} {sign} {value}", "player_id", having))
    return [*(with_cell(shortlist, column, values) for column, values in wanted.items()), *conditions]


def letters(text: str) -> str:
    """So that "all rounder" is "All-Rounder"."""
    return re.sub(r"(?<=.)[\s_-]", "", text.strip().casefold())
