"""From a player's scorecard to the estimates, and from those to the scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec import Struct, field

from eigenscout.core.table import SAMPLE, SAMPLE_ELSEWHERE
from eigenscout.scouting.model import MARGIN, Floats, Model, Rows, decimals, optional
from eigenscout.scouting.players import Player
from eigenscout.scouting.wording import figure, joined
from eigenscout.sports.registry import IMPACT_UNIT

AXES = 2  # those of the map
UNRELIABLE = 0.3
NEAR_THE_MIDDLE = 0.3  # in standard deviations of the axis
REASONS_SHOWN = 2

# How an estimate stands to the scorecard. The first that fits is given: see `bases`.
BASES = (
    "Taken as given",
    "Missing, and so filled in",
    "Next to no play behind it, so estimated from the player's other figures",
    "Estimated mostly from other leagues",
    "Close to the scorecard",
    "Mostly luck, so little of it is kept",
    "Drawn toward the average, since such figures seldom last",
    "Raised, since the rest of the player's record points higher",
    "Lowered, since the rest of the player's record points lower",
)


class Step(Struct, frozen=True):
    """One feature's way from the scorecard to the map."""

    feature: str
    title: str
    unit: str
    decimals: int
    scorecard: float | None
    scorecard_elsewhere: float | None
    sample: float | None = field(name=SAMPLE)
    estimate: float
    margin: float | None  # of the 90% interval
    above_par: float | None
    average: float  # of the fitted players
    basis: str
    pulls: list[float]  # its part of PC1 and of PC2. Over all features, these add up to the scores.


@dataclass(frozen=True)
class Explanation:
    player: Player
    summary: list[str]
    steps: list[Step]


def explain(model: Model, player: Player) -> Explanation:
    rows = np.array([model.rows[player.player_id]])
    figures, [row], [pulled], [based] = model.figures, rows, pulls(model, rows), bases(model, rows)
    steps = [
        Step(
            statistic.feature,
            statistic.title,
            statistic.unit,
            model.decimals[at],
            optional(figures.raw[row, at]),
            optional(figures.raw_elsewhere[row, at]),
            optional(figures.sample[row, at]),
            float(figures.value[row, at]),
            optional(MARGIN * figures.value_se[row, at]),
            optional(figures.above_par[row, at]),
            statistic.mean,
            BASES[based[at]],
            pulled[:, at].tolist(),
        )
        for at, statistic in enumerate(model.statistics)
    ]
    return Explanation(player, summarize(model, rows, [player])[0], steps)


def pulls(model: Model, rows: Rows) -> Floats:
    """(players, axes, features): each feature's term in the score, which is its z times its weight."""
    mean, scale = np.array([(one.mean, one.scale) for one in model.statistics]).T
    axes = sum(component.eigenvalue > 0 for component in model.components[:AXES])
    return np.asarray(((model.figures.value[rows] - mean) / scale)[:, None] * model.loadings[0][:axes])


def bases(model: Model, rows: Rows) -> Rows:
    """(players, features): positions in BASES."""
    figures = model.figures
    raw, value = figures.raw[rows], figures.value[rows]
    if not model.is_estimated:
        return np.isnan(raw).astype(np.intp)
    mean = np.array([one.mean for one in model.statistics])
    unreliable = np.array([one.reliability is not None and one.reliability < UNRELIABLE for one in model.statistics])
    fits = (
        ~model.is_evidenced[rows],
        (model.column(SAMPLE_ELSEWHERE)[rows] > 2 * model.column(SAMPLE)[rows])[:, None],
        np.abs(raw - value) <= np.fmax(figures.value_se[rows] / 2, model.spreads / 4),
        unreliable,
        np.isnan(raw) | ((raw - value) * (value - mean) >= 0),  # between the scorecard and the average
        value > raw,
    )
    return np.select(np.broadcast_arrays(*fits), range(2, 2 + len(fits)), len(BASES) - 1)


def summarize(model: Model, rows: Rows, players: Sequence[Player]) -> list[list[str]]:
    """Sentences on each of `players`, who are those in `rows`. A figure with no play behind it is never a reason."""
    summaries = [[] if one.impact is None else [_impact(one.impact, one.impact_se)] for one in players]
    titles, pulled = [one.title for one in model.statistics], pulls(model, rows)
    is_high = model.figures.value[rows] > [one.mean for one in model.statistics]
    for component, terms in zip(model.components, pulled.transpose(1, 0, 2), strict=False):
        scores, spread = terms.sum(axis=1), component.spread
        toward, places = terms * scores[:, None] * model.is_evidenced[rows], decimals(spread, 2)
        strongest = np.argsort(-toward, axis=1)[:, :REASONS_SHOWN].tolist()
        for at, score in enumerate(scores.tolist()):
            reasons = [
                f"{'high' if is_high[at, one] else 'low'} {titles[one]}" for one in strongest[at] if toward[at, one] > 0
            ]
            because = f", above all because of {joined(reasons)}" if reasons else ""
            end = component.high_label if score > 0 else component.low_label
            place = "near the middle" if abs(score) < NEAR_THE_MIDDLE * spread else f"toward “{end}”{because}"
            summaries[at].append(f"PC{component.component} is {figure(score, places, '+')}, {place}.")
    return summaries


def _impact(impact: float, error: float | None) -> str:
    sentence = f"Impact is {impact:+z.1f} {IMPACT_UNIT}"
    if not error:
        return f"{sentence}."
    low, high = impact - MARGIN * error, impact + MARGIN * error
    verdict = "clearly above par" if low > 0 else "clearly below par" if high < 0 else "not clearly different from par"
    return f"{sentence}. It probably lies between {low:+z.1f} and {high:+z.1f}, so it is {verdict}."
