"""The page's filters. Each option is a condition of the commands', already applied to every player."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache

import numpy as np

from eigenscout.report.shapes import Control, Option
from eigenscout.scouting.conditions import OWN_LEAGUE, Condition, on_list, priced, with_cell, words_of
from eigenscout.scouting.filters import Pool
from eigenscout.scouting.model import Rows
from eigenscout.scouting.shortlist import Shortlist
from eigenscout.sports.registry import ATTRIBUTES

MAX_OPTIONS = 100
MAX_COLUMN_VALUES = 30  # beyond which a column of the shortlist is no list of kinds
AGES = (21, 23, 25, 28, 30, 33)
YEARS = 4
TICK_BOXES = ("shortlist", "leagues", *(one.option for one in ATTRIBUTES if one.is_job))

Choices = Sequence[tuple[str, Condition | None]]  # each with its label


def make_controls(pool: Pool, shortlist: Shortlist | None, opening: Sequence[Condition]) -> list[Control]:
    """`opening` are the conditions to start with. Any that is not among the usual options is added to them."""

    @cache
    def coded(field: str) -> tuple[list[object], Rows]:
        """The field's distinct values, and each player's place among them. A condition is tried once on each."""
        places: dict[object, int] = {}
        codes = np.array([places.setdefault(getattr(player, field), len(places)) for player in pool.players])
        return list(places), codes

    def option(label: str, *conditions: Condition) -> Option:
        passing = np.ones(len(pool.players), bool)
        for one in conditions:
            distinct, codes = coded(one.field)
            passing &= np.array([value in one.values for value in distinct])[codes]
        return Option(label, words_of(conditions), np.packbits(passing, bitorder="little").tobytes())

    offered = {name: (label, choices) for name, label, choices in (*_of_players(pool), *_of_list(shortlist))}
    for one in opening:
        if one.name != "role":  # which the page's key offers
            offered.setdefault(one.name, (one.name.removeprefix("column "), []))
    controls = []
    for name, (label, choices) in offered.items():
        options = [Option("Any"), *(option(text, one) for text, one in choices if one)]
        asked = [one for one in opening if one.name == name]
        if (words := words_of(asked)) not in (one.words for one in options):
            options.append(option(words, *asked))
        if len(options) > 1:
            controls.append(
                Control(name, label, options, [one.words for one in options].index(words), name in TICK_BOXES)
            )
    return controls


def _of_players(pool: Pool) -> Iterator[tuple[str, str, Choices]]:
    # Teams and countries are those of the league itself: other leagues bring hundreds.
    teams = sorted(pool.own_teams) if len(pool.own_teams) <= MAX_OPTIONS else []
    countries = Counter(one.country for one in pool.players if one.country and not one.projected_from)
    abroad = [(f"Not {home}", pool.not_country(home)) for home, _ in countries.most_common(1)]
    years = sorted({day.year for day in pool.values("last_played")}, reverse=True)[:YEARS]
    recent = [(f"Since {year}", pool.played_since(date(year, 1, 1))) for year in years]
    ages = [*((f"{age} or under", (None, age)) for age in AGES), ("30 or over", (30, None))]

    yield "team", "Team", [(team, pool.team(team)) for team in teams]
    for one in ATTRIBUTES:
        if not one.is_job:
            yield (
                one.option,
                one.label,
                [(value, pool.attribute(one, value)) for value in sorted(pool.values(one.name))],
            )
    yield "country", "Country", [*abroad, *((one, pool.country(one)) for one in sorted(countries)[:MAX_OPTIONS])]
    yield "age", "Age", [(label, pool.age(*limits)) for label, limits in ages if pool.values("age")]
    yield "sample", "Sample", [("Established", pool.sample(None)), *((f"{n:,}+", pool.sample(n)) for n in _steps(pool))]
    yield "played", "Played", [("In the last year", pool.played_since(None)), *recent]
    for one in ATTRIBUTES:
        if one.is_job and any(pool.values(one.name)):
            yield one.option, one.label, [(one.label, pool.attribute(one, True))]
    yield "leagues", "Leagues", [("No other leagues", OWN_LEAGUE)] if pool.values("projected_from") else []


def _steps(pool: Pool) -> list[int]:
    """The six largest round numbers that a sample reaches."""
    largest = max(pool.values("whole_sample"))
    return [step for power in range(10) for digit in (1, 2, 5) if (step := digit * 10**power) <= largest][-6:]


def _of_list(shortlist: Shortlist | None) -> Iterator[tuple[str, str, Choices]]:
    if not shortlist:
        return
    yield "shortlist", "Shortlist", [("Shortlist", on_list(shortlist))]
    prices = shortlist.prices
    if prices and not prices.unreadable:
        typed = sorted({amount: shortlist.price_cells[player] for player, amount in prices.amounts.items()}.items())
        steps = typed[:: len(typed) // MAX_OPTIONS + 1]
        yield "price", prices.column, [(f"Up to {text}", priced(prices, most, text)) for most, text in steps]
    for column in shortlist.columns:
        values = sorted(set(shortlist.cells(column).values()) - {""})
        if 1 < len(values) <= MAX_COLUMN_VALUES and not (prices and column == prices.column):
            yield f"column {column}", column, [(value, with_cell(shortlist, column, [value])) for value in values]
