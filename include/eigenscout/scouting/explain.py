"""From a player's scorecard to the estimates, and from those to the scores."""

from dataclasses import dataclass

import numpy as np

from eigenscout.scouting.model import MARGIN, Floats, Model, Rows, decimals, optional
from eigenscout.scouting.players import Player
from eigenscout.scouting.wording import IMPACT_UNIT, figure, joined

AXES = 2  # those of the map
UNRELIABLE = 0.3
NEAR_THE_MIDDLE = 0.3  # in standard deviations of the axis
REASONS_SHOWN = 2

# How an estimate stands to the scorecard. The first that fits is given: see `bases`.
BASES = (
    "The figure is taken as it stands.",
    "The figure is missing, so it is filled in.",
    "With next to no play behind it, the estimate rests on the player's other figures.",
    "Most of the evidence is from other leagues.",
    "The estimate is close to the scorecard.",
    "This figure is mostly luck, so little of it is kept.",
    "Such a figure seldom lasts, so it is drawn toward the average.",
    "The rest of the player's record points higher.",
    "The rest of the player's record points lower.",
)


@dataclass(frozen=True)
class Step:
    """One feature's way from the scorecard to the map."""

    feature: str
    title: str
    unit: str
    decimals: int
    scorecard: float | None
    scorecard_elsewhere: float | None
    balls: float | None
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
            optional(figures.balls[row, at]),
            float(figures.value[row, at]),
            optional(MARGIN * figures.value_se[row, at]),
            optional(figures.above_par[row, at]),
            statistic.mean,
            BASES[based[at]],
            pulled[:, at].tolist(),
        )
        for at, statistic in enumerate(model.statistics)
    ]
    return Explanation(player, summarize(model, player, row, pulled), steps)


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
        (model.column("balls_elsewhere")[rows] > 2 * model.column("balls")[rows])[:, None],
        np.abs(raw - value) <= np.fmax(figures.value_se[rows] / 2, model.spreads / 4),
        unreliable,
        np.isnan(raw) | ((raw - value) * (value - mean) >= 0),  # between the scorecard and the average
        value > raw,
    )
    return np.select(np.broadcast_arrays(*fits), range(2, 2 + len(fits)), len(BASES) - 1)


def summarize(model: Model, player: Player, row: int, pulled: Floats) -> list[str]:
    """`pulled` is the player's part of `pulls`. A figure with no play behind it is not given as a reason."""
    sentences = [] if player.impact is None else [_impact(player.impact, player.impact_se)]
    for component, terms in zip(model.components, pulled, strict=False):
        score, spread = terms.sum(), component.eigenvalue**0.5
        opening = f"PC{component.component} is {figure(score, decimals(spread, 2), '+')}"
        if abs(score) < NEAR_THE_MIDDLE * spread:
            sentences.append(f"{opening}, near the middle.")
            continue
        toward = terms * score * model.is_evidenced[row]
        reasons = [model.statistics[at].title for at in np.argsort(-toward)[:REASONS_SHOWN] if toward[at] > 0]
        end = component.high_label if score > 0 else component.low_label
        because = f", above all because of {joined(reasons)}" if reasons else ""
        sentences.append(f"{opening}, toward “{end}”{because}.")
    return sentences


def _impact(impact: float, error: float | None) -> str:
    sentence = f"Impact is {impact:+z.1f} {IMPACT_UNIT}"
    if not error:
        return f"{sentence}."
    low, high = impact - MARGIN * error, impact + MARGIN * error
    verdict = "clearly above par" if low > 0 else "clearly below par" if high < 0 else "not clearly different from par"
    return f"{sentence}. It probably lies between {low:+z.1f} and {high:+z.1f}, so it is {verdict}."
