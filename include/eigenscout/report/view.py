"""Gather one model's part of the report."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date

import numpy as np
import pyarrow as pa

from eigenscout.report import players as dots
from eigenscout.report.history import find_moves, paths
from eigenscout.report.shapes import Axis, FeatureView, ModelView, RankingView
from eigenscout.scouting.explain import AXES
from eigenscout.scouting.export import wide_columns
from eigenscout.scouting.model import Model, Rows, decimals
from eigenscout.scouting.players import Player
from eigenscout.scouting.rank import measures, order
from eigenscout.scouting.shortlist import Shortlist
from eigenscout.scouting.similar import likeness_line

MAX_AXES = 8
MAX_FEATURES = 30
SCREE_TAIL = 12  # components drawn beyond the k retained


def view_model(
    model: Model,
    rows: Rows,
    players: Sequence[Player],
    fields: dots.Fields,
    history: Mapping[date, pa.Table],
    shortlist: Shortlist | None,
) -> ModelView:
    """`players` are those in `rows`, and `fields` what is known of them from beyond this model."""
    summary, axes, features, roles = model.summary, _axes(model), _leading_features(model), dots.colour_roles(players)
    earlier = {day: own for day, table in history.items() if (own := model.own_rows(table))}
    shown = dots.make_dots(
        players,
        {
            **fields,
            **dots.word_fields(model, rows, players, roles),
            **dots.score_fields(model, rows, axes),
            **dots.figure_fields(model, rows, features),
            "path": paths(model.table["player_id"].take(rows), earlier).round(decimals(axes[0].spread, 4)).tolist(),
        },
    )
    counts = {
        "players": (len(rows), summary.players),
        "features": (len(features), len(model.statistics)),
        "retained axes": (len(axes), summary.k),
    }
    columns = wide_columns(model, shortlist, features.tolist(), len(shown[0].scores))
    return ModelView(
        name=model.name,
        title=_title(model.name, summary.scope),
        heading=f"{_title(model.kind or model.name, summary.scope)} map",
        last_match_day=summary.last_match_day or model.release.manifest.as_of,
        summary=summary,
        axes=axes,
        components=model.components[: summary.k + SCREE_TAIL],
        statistics=[_feature(model, at, len(axes)) for at in features],
        roles=roles,
        players=shown,
        rankings=_rankings(model, rows, features.tolist()),
        likeness_line=likeness_line(model),
        columns=[(column.name, *column.source) for column in columns],
        days=list(earlier),
        moves=find_moves(shown, earlier[max(earlier)], axes, summary.sample_unit) if earlier else [],
        left_out=[f"{kept:,} of {total:,} {what}" for what, (kept, total) in counts.items() if kept < total],
    )


def _title(name: str, scope: str) -> str:
    """A model called "wpl_attack" is "WPL attack", since those are the initials of its competition."""
    if name == "sheet":  # what `eigenscout fit` calls every model
        return "Player"
    initials = "".join(word[0] for word in scope.split() if word[0].isupper())
    words = [word.upper() if len(word) > 1 and word.upper() in initials else word for word in name.split("_")]
    title = " ".join(words)
    return title[:1].upper() + title[1:]


def _axes(model: Model) -> list[Axis]:
    axes = [
        Axis(f"PC{one.component}", one.low_label, one.high_label, one.ratio, one.spread, decimals(one.spread, 2))
        for one in model.components[: np.clip(model.summary.k, 2, MAX_AXES)]
        if one.eigenvalue > 0
    ]
    return axes if len(axes) > 1 else [*axes, Axis("", "", "", np.nan, axes[0].spread, axes[0].decimals)]


def _leading_features(model: Model) -> Rows:
    """The features that the map shows best, in their own order."""
    shown = np.sum(model.loadings[1][:AXES] ** 2, axis=0)
    return np.sort(np.argsort(-shown, kind="stable")[:MAX_FEATURES])


def _feature(model: Model, at: int, axes: int) -> FeatureView:
    one, (weights, correlations) = model.statistics[at], model.loadings
    slopes = (weights[:AXES, at] / one.scale).tolist()
    by_axis = [*correlations[:axes, at].round(4).tolist(), 0.0][:axes]  # a stand-in axis has none
    return FeatureView(one.title, one.unit, one.description, model.decimals[at], one.mean, slopes, by_axis)


def _rankings(model: Model, rows: Rows, features: list[int]) -> list[RankingView]:
    places = {None: None} | {feature: place for place, feature in enumerate(features)}
    return [
        RankingView(replace(measure, feature=places[measure.feature]), order(model, measure, rows).tolist())
        for measure in measures(model)
        if measure.feature in places
    ]
