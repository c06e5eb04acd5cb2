"""Choose a model's players for the page, and gather each one's figures."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import msgspec
import numpy as np

from eigenscout.core.table import SAMPLE
from eigenscout.models.neighbours import nearest
from eigenscout.report.shapes import Axis, Dot, Role
from eigenscout.scouting import explain
from eigenscout.scouting.model import MARGIN, Floats, Model, Rows, decimals, floats
from eigenscout.scouting.players import Player
from eigenscout.scouting.wording import impact_of, last_match_of, profile_of, sample_of

MAX_PLAYERS = 10_000
OUTLIERS = 500  # kept ahead of the rest, since they give the map its outline
MAX_SCORES = 32  # a player's. Past that, the page gets each one's nearest instead, and filters those.
NEIGHBOURS = 10

# Okabe and Ito's palette for colour-blind readers, with black for its yellow, which white paper swallows, and two
# of Paul Tol's.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#222222", "#882255", "#999933")
GREY = "#8a94a0"

Fields = dict[str, Sequence[Any]]  # fields of Dot, each with an entry per player


def choose_rows(model: Model, wanted: Collection[str]) -> Rows:
    """Past the limit: the wanted ids, the outliers, then the largest samples, with ties drawn by lot."""
    count = len(model.table)
    if count <= MAX_PLAYERS:
        return np.arange(count)
    established = model.column("established")
    outlying = np.zeros(count, bool)
    outlying[np.argsort(-model.column("t2") * established)[:OUTLIERS]] = True
    asked = [player in wanted for player in model.table["player_id"].to_pylist()] if wanted else np.zeros(count)
    lot = np.random.default_rng(0).random(count)
    order = np.lexsort((lot, np.nan_to_num(model.column(SAMPLE)), established, outlying, np.asarray(asked)))
    return np.sort(order[-MAX_PLAYERS:])


def colour_roles(players: Sequence[Player]) -> list[Role]:
    """Alphabetical, so that a role keeps its colour from night to night. Roles of projected players alone come last."""
    main = {player.role for player in players if player.fitted}
    names = sorted({player.role for player in players if player.role}, key=lambda role: (role not in main, role))
    return [Role(name, PALETTE[at] if at < len(PALETTE) else GREY) for at, name in enumerate(names)]


def make_dots(players: Sequence[Player], fields: Fields) -> list[Dot]:
    entries = (dict(zip(fields, values, strict=True)) for values in zip(*fields.values(), strict=True))
    return [Dot(**msgspec.structs.asdict(player) | entry) for player, entry in zip(players, entries, strict=True)]


def word_fields(model: Model, rows: Rows, players: Sequence[Player], roles: Sequence[Role]) -> Fields:
    colours: Mapping[str | None, str] = {role.name: role.colour for role in roles}
    unit = model.summary.sample_unit
    return {
        "colour": [colours.get(player.role, GREY) if colours else PALETTE[0] for player in players],
        "facts": [
            " · ".join(
                filter(None, (one.role, one.team, *sample_of(one, unit), one.projected_from, last_match_of(one)))
            )
            for one in players
        ],
        "profile": [" · ".join(profile_of(player)) for player in players],
        "impact_words": [impact_of(player).replace("-", "−") for player in players],
        "summary": explain.summarize(model, rows, players),
    }


def score_fields(model: Model, rows: Rows, axes: Sequence[Axis]) -> Fields:
    precision = decimals(axes[0].spread, 6)
    (scores, errors), residuals = (matrix[rows] for matrix in model.scores), model.column("residual")[rows]
    shown = scores[:, : MAX_SCORES if model.summary.k <= MAX_SCORES else len(axes)]
    if model.summary.k == 1:
        shown = np.column_stack([shown, model.column("pc2")[rows] if axes[1].name else _spread_out(scores, axes[1])])
    fields: Fields = {
        "reach": np.sqrt(np.sum(scores**2, axis=1) + residuals**2).round(precision).tolist(),
        "t2": model.column("t2")[rows].round(1).tolist(),
        "residual": residuals.round(precision).tolist(),
        "scores": shown.round(precision).tolist(),
    }
    if np.isfinite(errors).any():
        fields["margins"] = (MARGIN * errors[:, : shown.shape[1]]).round(precision).tolist()
    if model.summary.k > MAX_SCORES:
        fields["neighbours"] = _neighbours(model, rows, precision)
    return fields


def figure_fields(model: Model, rows: Rows, features: Rows) -> Fields:
    """The scorecard is given in full, for the CSV. The other figures get two more decimals than are shown."""
    figures, cells = model.figures, np.ix_(rows, features)
    fields: Fields = {"raw": figures.raw[cells].tolist()}
    kinds = {"raw": figures.raw}
    if model.is_estimated or np.isnan(figures.raw[cells]).any():
        fields["bases"] = explain.bases(model, rows)[:, features].tolist()
        scale = 10.0 ** (np.array(model.decimals)[features] + 2)
        for kind in ("raw_elsewhere", "value", "value_se", "above_par"):
            fields[kind] = _unless_empty((getattr(figures, kind)[cells] * scale).round() / scale)
        fields["samples"] = _unless_empty(figures.sample[cells].round())
    if model.is_estimated:
        kinds |= {"value": figures.value, "raw_elsewhere": figures.raw}  # each with the figures to rank it among
    fitted = model.column("fitted") > 0
    ranks = {
        kind: _unless_empty(
            np.transpose([percentiles(getattr(figures, kind)[rows, at], peers[fitted, at]).round() for at in features])
        )
        for kind, peers in kinds.items()
    }
    fields["percentiles"] = [dict(zip(ranks, own, strict=True)) for own in zip(*ranks.values(), strict=True)]
    return fields


def percentiles(values: Floats, peers: Floats) -> Floats:
    """The percentage of `peers` below each value, with ties counted as half. NaN is neither ranked nor counted."""
    ordered = np.sort(peers[np.isfinite(peers)])
    twice_below = np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")
    return np.where(np.isfinite(values) & (len(ordered) > 0), 50 * twice_below / max(len(ordered), 1), np.nan)


def _neighbours(model: Model, rows: Rows, precision: int) -> list[list[tuple[int, float]]]:
    """The published ones if the page has room for everyone, which spares a search among many axes."""
    if len(rows) == model.summary.players and len(table := model.own_rows(model.release.table("neighbours"))):
        players, others = ([model.rows[one] for one in table[key].to_pylist()] for key in ("player_id", "neighbour_id"))
        distances = floats(table["distance"])
    else:
        found = nearest(model.scores[0][rows], model.column("established")[rows] > 0, NEIGHBOURS)
        players, others, distances = found.player.tolist(), found.neighbour.tolist(), found.distance
    neighbours: list[list[tuple[int, float]]] = [[] for _ in rows]
    for player, other, distance in zip(players, others, distances.round(precision).tolist(), strict=True):
        neighbours[player].append((other, distance))
    return neighbours


def _unless_empty(matrix: Floats) -> list[list[float]]:
    rows: list[list[float]] = matrix.tolist()
    for at in np.flatnonzero(np.isnan(matrix).all(axis=1)):
        rows[at] = []
    return rows


def _spread_out(scores: Floats, axis: Axis) -> Floats:
    golden_ratio = (5**0.5 - 1) / 2  # steps of it set players with like scores far apart
    heights = np.empty(len(scores))
    heights[np.argsort(scores[:, 0])] = (np.arange(len(scores)) * golden_ratio % 1 - 0.5) * axis.spread
    return heights
