"""The page's filters. Each option is a condition of the commands', already applied to every player."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date

import numpy as np

from eigenscout.report.shapes import Control, Option
from eigenscout.scouting.conditions import OWN_LEAGUE, Condition, on_list, priced, with_cell
from eigenscout.scouting.filters import Pool
from eigenscout.scouting.shortlist import Shortlist

MAX_OPTIONS = 100
MAX_COLUMN_VALUES = 30  # beyond which a column of the shortlist is no list of kinds
AGES = (21, 23, 25, 28, 30, 33)
YEARS = 4

Choices = Sequence[tuple[str, Condition | None]]  # each with its label


def make_controls(pool: Pool, shortlist: Shortlist | None, opening: Sequence[Condition]) -> list[Control]:
    """`opening` are the conditions to start with. Any that is not among the usual options is added to them."""
    offered = {name: (label, choices) for name, label, choices in (*_of_players(pool), *_of_list(shortlist))}
    for one in opening:
        if one.name != "role":  # which the page's key offers
            offered.setdefault(one.name, (one.name.removeprefix("column "), []))
    controls = []
    for name, (label, choices) in offered.items():
        options = [Option("Any"), *(_option(text, [one], pool) for text, one in choices if one)]
        asked = [one for one in opening if one.name == name]
        words = "; ".join(one.words for one in asked)
        if words not in (option.words for option in options):
            options.append(_option(words, asked, pool))
        if len(options) > 1:
            controls.append(Control(name, label, options, [option.words for option in options].index(words)))
    return controls


def _option(label: str, conditions: Sequence[Condition], pool: Pool) -> Option:
    passing = np.all([np.fromiter(map(one.passes, pool.players), bool) for one in conditions], axis=0)
    return Option(label, "; ".join(one.words for one in conditions), np.packbits(passing, bitorder="little").tobytes())


def _of_players(pool: Pool) -> Iterator[tuple[str, str, Choices]]:
    def each(column: str) -> list[str]:
        return sorted(pool.values(column))

    # Teams and countries are those of the league itself: other leagues bring hundreds.
    teams = sorted(pool.own_teams) if len(pool.own_teams) <= MAX_OPTIONS else []
    countries = Counter(one.country for one in pool.players if one.country and not one.projected_from)
    abroad = [(f"Not {home}", pool.not_country(home)) for home, _ in countries.most_common(1)]
    years = sorted({one.last_played.year for one in pool.players if one.last_played}, reverse=True)[:YEARS]
    recent = [(f"Since {year}", pool.played_since(date(year, 1, 1))) for year in years]
    ages = [*((f"{age} or under", (None, age)) for age in AGES), ("30 or over", (30, None))] if each("age") else []

    yield "team", "Team", [(team, pool.team(team)) for team in teams]
    yield "hand", "Bats", [(hand, pool.hand(hand)) for hand in each("batting_hand")]
    yield "bowling-type", "Bowls", [(kind, pool.bowling_type(kind)) for kind in each("bowling_type")]
    yield "country", "Country", [*abroad, *((one, pool.country(one)) for one in sorted(countries)[:MAX_OPTIONS])]
    yield "age", "Age", [(label, pool.age(*limits)) for label, limits in ages]
    yield "sample", "Sample", [("Established", pool.sample(None)), *((f"{n:,}+", pool.sample(n)) for n in _steps(pool))]
    yield "played", "Played", [("In the last year", pool.played_since(None)), *recent]
    yield "keeper", "Keepers", [("Keepers", pool.keeper())] if any(pool.values("keeper")) else []
    yield "leagues", "Leagues", [("No other leagues", OWN_LEAGUE)] if pool.values("projected_from") else []


def _steps(pool: Pool) -> list[int]:
    """The six largest round numbers that a sample reaches."""
    largest = max(player.whole_sample for player in pool.players)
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
