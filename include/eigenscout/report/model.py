"""Gather one model's part of the report."""

from collections.abc import Mapping
from datetime import date

import msgspec
import numpy as np
import pyarrow as pa

from eigenscout.models.summary import ModelSummary
from eigenscout.report import players as roster
from eigenscout.report.grid import Floats, Rows, Tables, decimals, floats, pivot
from eigenscout.report.history import find_moves
from eigenscout.report.shapes import Axis, Component, Figures, Model, Player, Statistic

MAX_AXES = 8
MAX_FEATURES = 30
SCREE_TAIL = 12  # components drawn beyond the k retained


def read_model(
    name: str,
    summary: ModelSummary,
    tables: Tables,
    history: Mapping[date, pa.Table],
    listed: Mapping[str, tuple[str, ...]],
) -> Model:
    everyone, variance, scaling = (tables.of(name, table) for table in ("players", "variance", "scaling"))
    chosen = roster.choose_players(everyone, listed)
    players = everyone.take(chosen) if len(chosen) < len(everyone) else everyone
    ids = players["player_id"]
    axes = _axes(variance.sort_by("component"), summary)
    precision = decimals(axes[0].spread, 4)
    scores, errors, reach = _scores(players, tables.of(name, "scores"), axes, summary.k)

    scaling, correlations = _leading_features(scaling, tables.of(name, "loadings"), len(axes))
    keys = {"player_id": everyone["player_id"], "feature": scaling["feature"]}
    raw, value = pivot(tables.of(name, "features"), "raw", "value", **keys)
    fitted = np.flatnonzero(floats(everyone["fitted"]))
    statistics = [
        Statistic(row["title"], row["unit"], row["description"], _shown_decimals(figures, spread), weights)
        for row, figures, spread, weights in zip(
            scaling.to_pylist(), raw.T, value[fitted].std(axis=0), correlations.round(4).tolist(), strict=True
        )
    ]
    paths = np.empty((len(ids), len(history), 2))
    for at, table in enumerate(history.values()):
        paths[:, at] = np.transpose(pivot(table, "pc1", "pc2", player_id=ids))

    roles = roster.colour_roles(everyone)
    colours = {role.name: role.colour for role in roles}
    renamed = {
        "id": "player_id",
        "name": "player",
        "sample": "balls",
        "elsewhere": "balls_elsewhere",
        "league": "projected_from",
    }
    kept = {field: field for field in ("team", "role", "fitted", "established")}
    fields = {field: players[column].to_pylist() for field, column in (renamed | kept).items()}
    fields |= {
        "colour": [roster.colour_of(role, colours) for role in fields["role"]],
        "reach": reach.round(precision).tolist(),
        "t2": floats(players["t2"]).round(1).tolist(),
        "residual": floats(players["residual"]).round(precision).tolist(),
        "scores": scores.round(precision).tolist(),
        "errors": errors.round(precision).tolist() if np.isfinite(errors).any() else [[]] * len(ids),
        "raw": _figures(raw, chosen, fitted, statistics),
        "value": [None] * len(ids)
        if np.all((raw == value) | np.isnan(raw))
        else _figures(value, chosen, fitted, statistics),
        "neighbours": roster.nearest(tables.of(name, "neighbours"), ids, precision),
        "path": paths.round(precision).tolist(),
        "listed": [listed.get(player) for player in fields["id"]],
    }
    dots = [Player(*row) for row in zip(*(fields[field] for field in Player.__struct_fields__), strict=True)]

    min_sample = roster.opening_sample(everyone)
    visitors = sum(1 for dot in dots if dot.league and dot.whole_sample >= min_sample)
    counts = {
        "players": (len(ids), len(everyone)),
        "features": (len(statistics), len(tables.of(name, "scaling"))),
        "retained axes": (len(axes), summary.k),
    }
    return Model(
        name=name,
        summary=summary,
        axes=axes,
        components=msgspec.convert(
            variance.sort_by("component")[: summary.k + SCREE_TAIL].to_pylist(), list[Component]
        ),
        statistics=statistics,
        roles=roles,
        players=dots,
        min_sample=min_sample,
        other_leagues=visitors <= summary.fitted,
        days=list(history),
        moves=find_moves(dots, history[max(history)], axes, summary.sample_unit) if history else [],
        left_out=[f"{shown:,} of {total:,} {what}" for what, (shown, total) in counts.items() if shown < total],
    )


def _axes(variance: pa.Table, summary: ModelSummary) -> list[Axis]:
    axes = [
        Axis(
            f"PC{row['component']}",
            row["low_label"],
            row["high_label"],
            row["ratio"],
            row["eigenvalue"] ** 0.5,
        )
        for row in variance[: np.clip(summary.k, 2, MAX_AXES)].to_pylist()
        if row["eigenvalue"] > 0
    ]
    return axes if len(axes) > 1 else [*axes, Axis("", "", "", np.nan, axes[0].spread)]


def _scores(players: pa.Table, scores: pa.Table, axes: list[Axis], k: int) -> tuple[Floats, Floats, Floats]:
    """Scores and their errors by axis, and each player's distance from the centre."""
    score, error = pivot(scores, "score", "score_se", player_id=players["player_id"], component=max(k, 2))
    reach = np.sqrt(np.nansum(score**2, axis=1) + floats(players["residual"]) ** 2)
    if axes[1].name:
        score[:, 1] = floats(players["pc2"])  # which is in `scores` only if it is retained
    else:
        golden_ratio = (5**0.5 - 1) / 2  # steps of it set players with like scores far apart
        score[np.argsort(score[:, 0]), 1] = (np.arange(len(score)) * golden_ratio % 1 - 0.5) * axes[1].spread
    return score[:, : len(axes)], error[:, : len(axes)], reach


def _leading_features(scaling: pa.Table, loadings: pa.Table, axes: int) -> tuple[pa.Table, Floats]:
    """The features that the map shows best, in their own order, and their correlations with each axis."""
    correlations = np.nan_to_num(pivot(loadings, "correlation", feature=scaling["feature"], component=axes)[0])
    if len(scaling) <= MAX_FEATURES:
        return scaling, correlations
    leading = np.sort(np.argsort(-np.sum(correlations[:, :2] ** 2, axis=1), kind="stable")[:MAX_FEATURES])
    return scaling.take(leading), correlations[leading]


def _shown_decimals(figures: Floats, spread: float) -> int:
    known = figures[np.isfinite(figures)]
    return 0 if np.array_equal(known, known.round()) else max(decimals(spread, 2), 1)


def _figures(values: Floats, chosen: Rows, fitted: Rows, statistics: list[Statistic]) -> list[Figures]:
    figures = [column[chosen].round(one.decimals) for column, one in zip(values.T, statistics, strict=True)]
    percentiles = [roster.percentiles(column[chosen], column[fitted]).round() for column in values.T]
    return [Figures(*row) for row in zip(*np.transpose([figures, percentiles], (0, 2, 1)).tolist(), strict=True)]
