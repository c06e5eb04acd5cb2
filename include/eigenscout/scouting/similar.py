"""The players most like a given one, and how."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from eigenscout.core.section import suggestion
from eigenscout.errors import InputError
from eigenscout.models.neighbours import nearest
from eigenscout.publish.release import Release
from eigenscout.scouting.conditions import Condition
from eigenscout.scouting.filters import Filters, Pool
from eigenscout.scouting.model import Flags, Floats, Model, read_models
from eigenscout.scouting.names import Directory
from eigenscout.scouting.players import Player, main_rows, read_players

__all__ = ["Filters", "Likeness", "Trait", "find_similar", "identify", "read_players"]

CLOSE = 0.5  # in standard deviations: nearer than this two players agree on a feature, and otherwise they differ
TRAITS_SHOWN = 2
ALL_ROUND = 1 / 4  # the least share that an all-rounder's smaller sample is of the larger
CANDIDATES_SHOWN = 25
LOGISTIC_SLOPE = 0.851  # with which tanh is within 0.01 of the normal curve, which the page's scripts lack

# Two players are alike if, in truth, they are closer than the median pair. These words need so much chance of that.
VERDICTS = (("probably alike", 2 / 3), ("possibly alike", 1 / 3), ("probably different", 0.0))
# For a list in which someone is probably alike, and for one in which nobody is.
ADVICE = (
    "Where the chances are close, the data cannot say who is more alike: choose by impact and price.",
    "Nobody here is clearly like for like. Widen the filters, or choose by impact within the role.",
)


@dataclass(frozen=True)
class Trait:
    """One feature's `value` for two players."""

    feature: str
    title: str
    theirs: float
    target: float
    model: str
    decimals: int  # to show


@dataclass(frozen=True)
class Likeness:
    player: Player
    distance: float  # between their retained scores
    agree: tuple[Trait, ...]  # where both stand out most
    differ: tuple[Trait, ...]  # widest gap first
    chance: float | None  # that they are alike. None where the scores have no errors.
    verdict: str | None  # the same in words
    also: tuple[Player, ...]  # the player in an all-rounder's other disciplines


def identify(query: str, players: Sequence[Player], directory: Directory, model: str | None = None) -> Player:
    """The one player whom `query` means: in `model`, or else in the model with the largest sample."""
    models = list(dict.fromkeys(player.model for player in players))
    if model is not None and model not in models:
        raise InputError(f"This release has no model '{model}'. {suggestion(model, models)}")
    meant = set(directory.search(query))
    if not meant:
        near = _listed(players, directory.resembling(query) or directory.misspelt(query))
        advice = f"Did you mean:{near}" if near else "Try the surname alone."
        raise InputError(f"No player in this release is called '{query}'. {advice}")
    rows = [player for player in players if player.player_id in meant and model in (None, player.model)]
    if not rows:
        raise InputError(f"'{query}' is not in the model '{model}'. Leave out --model to search them all.")
    if len(ids := {player.player_id for player in rows}) > 1:
        raise InputError(f"'{query}' could be {len(ids)} players. Give one of these ids or names:{_listed(rows, ids)}")
    return main_rows(rows)[ids.pop()]


def find_similar(
    release: Release, everyone: Sequence[Player], target: Player, filters: Filters, count: int = 10
) -> list[Likeness]:
    """The nearest players who pass the filters. `everyone` is from `read_players`."""
    models = disciplines(read_models(release), target)
    return most_like(target, models, Pool(everyone).conditions(filters), count)


def disciplines(models: Sequence[Model], target: Player) -> list[Model]:
    """The target's model and, for an all-rounder, each other discipline that is a real part of the player's game."""
    chosen = [model for model in models if model.name == target.model]
    for model in models:
        if target.established and all(map(model.pairs_with, chosen)) and target.player_id in model.rows:
            other = model.players[model.rows[target.player_id]]
            smaller, larger = sorted((target.whole_sample, other.whole_sample))
            if other.established and smaller >= ALL_ROUND * larger:
                chosen.append(model)
    return chosen


def most_like(target: Player, models: Sequence[Model], conditions: Sequence[Condition], count: int) -> list[Likeness]:
    """Over the retained scores of all of `models` together. scripts/alternatives.js measures in the same way."""
    ids = [player for player in models[0].rows if all(player in model.rows for model in models)]
    rows = [[model.rows[player] for player in ids] for model in models]
    scores, errors = (
        np.hstack([model.scores[part][own] for model, own in zip(models, rows, strict=True)]) for part in (0, 1)
    )
    entries = [[model.players[model.rows[player]] for model in models] for player in ids]
    at = ids.index(target.player_id)
    found = nearest(scores, [_is_offered(entry, conditions) for entry in entries], count, of=[at])

    line = sum(map(likeness_line, models))
    likenesses = []
    for row, distance in zip(found.neighbour.tolist(), found.distance.tolist(), strict=True):
        traits = [_traits(model, own[row], own[at]) for model, own in zip(models, rows, strict=True)]
        agree, differ = (tuple(trait for pair in traits for trait in pair[side]) for side in (0, 1))
        chance = chance_alike(scores[row] - scores[at], errors[row] ** 2 + errors[at] ** 2, line)
        verdict = None if chance is None else next(words for words, least in VERDICTS if chance >= least)
        first, *also = entries[row]
        likenesses.append(Likeness(first, distance, agree, differ, chance, verdict, tuple(also)))
    return likenesses


def advise(likenesses: Sequence[Likeness]) -> str:
    verdicts = {one.verdict for one in likenesses if one.verdict}
    return ADVICE[VERDICTS[0][0] not in verdicts] if verdicts else ""


def likeness_line(model: Model) -> float:
    """The median pair's squared distance. True scores vary as the estimates and their errors do."""
    if np.isnan(model.scores[1][0, 0]):
        return np.nan
    eigenvalues = np.array([component.eigenvalue for component in model.components[: model.summary.k]])
    errors = np.mean(model.scores[1] ** 2, axis=0, where=model.column("fitted")[:, None] > 0)
    mean, width = _squared_distance(np.zeros(model.summary.k), 2 * (eigenvalues + errors))
    return float(mean * (1 - width) ** 3)


def chance_alike(gaps: Floats, variances: Floats, line: float) -> float | None:
    """The chance that two players are within `line`, from the gaps between their scores and each gap's variance."""
    if not variances.sum() > 0:
        return None
    mean, width = _squared_distance(gaps, variances)
    z = ((line / mean) ** (1 / 3) - 1 + width) / width**0.5
    return float(1 + np.tanh(LOGISTIC_SLOPE * z)) / 2


def _squared_distance(gaps: Floats, variances: Floats) -> tuple[float, float]:
    """The mean of the true squared distance D, and a width w.

    By Wilson and Hilferty's approximation, the cube root of D / mean is normal, with mean 1 - w and variance w.
    """
    mean = np.sum(gaps**2 + variances)
    return mean, np.sum(4 * gaps**2 * variances + 2 * variances**2) / (9 * mean**2)


def _is_offered(rows: Sequence[Player], conditions: Sequence[Condition]) -> bool:
    """A role belongs to one discipline. Every other condition must hold in each."""
    return all((any if one.name == "role" else all)(map(one.passes, rows)) for one in conditions)


def _traits(model: Model, row: int, target: int) -> tuple[list[Trait], list[Trait]]:
    values = model.figures.value[[row, target]]
    z = (values - [one.mean for one in model.statistics]) / np.where(model.spreads > 0, model.spreads, np.inf)
    gaps, evidenced = np.abs(z[0] - z[1]), model.is_evidenced[row] & model.is_evidenced[target]

    def trait(at: int) -> Trait:
        one = model.statistics[at]
        return Trait(one.feature, one.title, float(values[0, at]), float(values[1, at]), model.name, model.decimals[at])

    def best(merit: Floats, among: Flags) -> list[Trait]:
        order = np.argsort(-merit, kind="stable")
        return [trait(at) for at in order[(evidenced & among)[order]][:TRAITS_SHOWN]]

    return best(z[0] * z[1], gaps < CLOSE), best(gaps, gaps >= CLOSE)


def _listed(players: Sequence[Player], ids: Collection[str]) -> str:
    """A line for each of `ids`, those with the largest samples first."""
    lines: dict[str, str] = {}
    for player in sorted((one for one in players if one.player_id in ids), key=lambda one: -one.whole_sample):
        details = ", ".join(dict.fromkeys(filter(None, (player.player, player.team, player.role))))
        lines.setdefault(player.player_id, f"\n  {player.player_id}  {details}")
    more = f"\n  and {len(lines) - CANDIDATES_SHOWN} more" if len(lines) > CANDIDATES_SHOWN else ""
    return "".join(list(lines.values())[:CANDIDATES_SHOWN]) + more
