"""The best players by impact, or by any feature."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from eigenscout.core.section import suggestion
from eigenscout.errors import InputError
from eigenscout.scouting.conditions import Condition, passes
from eigenscout.scouting.model import MARGIN, Floats, Model, Rows, optional
from eigenscout.scouting.players import Player
from eigenscout.sheets.names import fold
from eigenscout.sports.registry import IMPACT_UNIT


@dataclass(frozen=True)
class Measure:
    """Something to rank a model's players by."""

    name: str
    title: str
    unit: str
    decimals: int
    lowest_first: bool
    feature: int | None = None  # its place among the model's features, or None for impact


@dataclass(frozen=True)
class Placing:
    rank: int
    player: Player
    value: float
    low: float | None  # the ends of the 90% interval
    high: float | None
    scorecard: float | None
    sample: float | None  # behind this one figure


@dataclass(frozen=True)
class Ranking:
    model: str
    by: Measure
    players: list[Placing]


def measures(model: Model) -> list[Measure]:
    """Impact, where the model has one, and then its features."""
    return ([Measure("impact", "Impact", IMPACT_UNIT, 1, False)] if model.has("impact") else []) + [
        Measure(one.feature, one.title, one.unit, decimals, one.better == "low", at)
        for at, (one, decimals) in enumerate(zip(model.statistics, model.decimals, strict=True))
    ]


def order(model: Model, measure: Measure, rows: Rows, *, reverse: bool = False) -> Rows:
    """Positions in `rows`, best first, without the players who have no play behind the figure."""
    values = _values(model, measure)[0][rows]
    known = np.isfinite(values) if measure.feature is None else model.is_evidenced[rows, measure.feature]
    places = np.argsort(values if measure.lowest_first != reverse else -values, kind="stable")
    return places[known[places]]


def rank(
    models: Sequence[Model], by: str, conditions: Sequence[Condition], count: int, *, reverse: bool = False
) -> list[Ranking]:
    """A ranking for each model that has the measure `by`, which is a name or a title."""
    rankings = []
    for model in models:
        measure = next((one for one in measures(model) if fold(by) in (fold(one.name), fold(one.title))), None)
        if not measure:
            continue
        values, errors, scorecard = _values(model, measure)
        ordered = order(model, measure, np.arange(len(values)), reverse=reverse)
        best = islice((row for row in ordered if passes(model.players[row], conditions)), count)
        placings = [
            Placing(
                place,
                model.players[row],
                float(values[row]),
                optional(values[row] - MARGIN * errors[row]),
                optional(values[row] + MARGIN * errors[row]),
                optional(scorecard[row]),
                None if measure.feature is None else optional(model.figures.sample[row, measure.feature]),
            )
            for place, row in enumerate(best, 1)
        ]
        rankings.append(Ranking(model.name, measure, placings))
    if not rankings:
        names = list(dict.fromkeys(one.name for model in models for one in measures(model)))
        # The default is no misspelling.
        advice = f"Choose from: {', '.join(names)}." if by == "impact" else suggestion(by, names)
        raise InputError(f"There is no '{by}' to rank these players by. Name a feature with --by. {advice}")
    return rankings


def _values(model: Model, measure: Measure) -> tuple[Floats, Floats, Floats]:
    """Each player's value, its standard error, and the scorecard figure if that is another thing."""
    nothing = np.full(len(model.table), np.nan)
    if (at := measure.feature) is None:
        return model.column("impact"), model.column("impact_se"), nothing
    figures = model.figures
    return figures.value[:, at], figures.value_se[:, at], figures.raw[:, at] if model.is_estimated else nothing
