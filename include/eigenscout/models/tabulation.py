"""Lay a PCA and its players out as the published tables."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from eigenscout.models.neighbours import nearest
from eigenscout.tables.models import FEATURES, LOADINGS, NEIGHBOURS, PLAYERS, SCALING, SCORES, VARIANCE

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from eigenscout.core.features import FeatureTable
    from eigenscout.models.labels import Label
    from eigenscout.pca.model import PCA, Floats

NEIGHBOUR_COUNT = 10

Columns = dict[str, Any]


@dataclass
class Tabulation:
    """A method per table, giving every column but `model`."""

    table: FeatureTable
    pca: PCA
    fitted: NDArray[np.bool_]  # the players who defined the axes
    fitted_value: Floats  # their values when they did: today's, unless the model is frozen
    labels: Sequence[Label]
    drift: Floats

    def __post_init__(self) -> None:
        self._used = list(compress(self.table.features, self.pca.varying))
        self._names = pa.array([feature.name for feature in self._used], pa.string())
        self._ids = self.table.players["player_id"].combine_chunks()
        self._coordinates = self.pca.scores(self.table.value)
        self._cos2 = self.pca.cos2(self.table.value)
        self._established = _established(self.table.players)

    def tables(self) -> dict[str, pa.Table]:
        contents = (
            (PLAYERS, self._players()),
            (SCORES, self._scores()),
            (LOADINGS, self._loadings()),
            (VARIANCE, self._variance()),
            (FEATURES, self._features()),
            (SCALING, self._scaling()),
            (NEIGHBOURS, self._neighbours()),
        )
        model = pa.scalar(self.table.model, pa.string())
        return {
            declared.name: declared.build({"model": pa.repeat(model, len(columns[declared.key[1]])), **columns})
            for declared, columns in contents
        }

    def _players(self) -> Columns:
        players, value = self.table.players, self.table.value
        return {
            **{name: players[name].combine_chunks() for name in players.column_names},
            **dict(zip(("pc1", "pc2"), self._coordinates.T, strict=False)),
            "fitted": self.fitted,
            "established": self._established,
            "map_quality": self._cos2[:, :2].sum(axis=1).clip(0, 1),
            "t2": self.pca.t2(value),
            "residual": self.pca.residuals(value),
        }

    def _scores(self) -> Columns:
        k = self.pca.k
        player, component = _grid(len(self._ids), k)
        contributions = np.full((len(self._ids), k), np.nan)
        contributions[self.fitted] = self.pca.contributions(self.fitted_value)[:, :k]
        return {
            "player_id": self._ids.take(player),
            "component": component + 1,
            "score": self._coordinates[:, :k].ravel(),
            "score_se": self._standard_errors().ravel(),
            "cos2": self._cos2[:, :k].ravel().clip(0, 1),
            "contribution": contributions.ravel().clip(0, 1),
        }

    def _standard_errors(self) -> Floats:
        """A score is a weighted sum of values, so its error follows from theirs. The axes are taken as given."""
        pca, noise = self.pca, self.table.noise
        if noise is None:
            return np.full((len(self._ids), pca.k), np.nan)
        per_unit = np.zeros((len(pca.varying), pca.k))
        per_unit[pca.varying] = pca.weights[:, : pca.k] / pca.scale[:, None]
        return np.asarray(np.sqrt(np.sum(noise @ per_unit * per_unit, axis=1).clip(min=0)))

    def _loadings(self) -> Columns:
        component, feature = _grid(*self.pca.weights.T.shape)
        weights, correlations = self.pca.weights.T.ravel().clip(-1, 1), self.pca.correlations.T.ravel()
        return {
            "component": component + 1,
            "feature": self._names.take(feature),
            "weight": weights,
            "correlation": correlations,
            "contribution": weights**2,
            "cos2": correlations**2,
        }

    def _variance(self) -> Columns:
        pca, labels = self.pca, self.labels
        component = np.arange(len(pca.eigenvalues)) + 1
        return {
            "component": component,
            "eigenvalue": pca.eigenvalues,
            "ratio": pca.ratios,
            "cumulative": pca.cumulative,
            "retained": component <= pca.k,
            "label": [str(label) for label in labels],
            "low_label": [label.low for label in labels],
            "high_label": [label.high for label in labels],
            "drift": self.drift,
            "near_tie": pca.near_ties,
        }

    def _features(self) -> Columns:
        table, varying = self.table, self.pca.varying
        player, feature = _grid(len(self._ids), len(self._used))
        return {
            "player_id": self._ids.take(player),
            "feature": self._names.take(feature),
            "raw": table.raw.compress(varying, axis=1).ravel(),
            "value": table.value.compress(varying, axis=1).ravel(),
            "z": self.pca.z(table.value).ravel(),
        }

    def _scaling(self) -> Columns:
        return {
            "feature": self._names,
            "mean": self.pca.mean,
            "scale": self.pca.scale,
            "title": [feature.title for feature in self._used],
            "unit": [feature.unit for feature in self._used],
            "description": [feature.description for feature in self._used],
        }

    def _neighbours(self) -> Columns:
        found = nearest(self._coordinates[:, : self.pca.k], self._established, NEIGHBOUR_COUNT)
        return {
            "player_id": self._ids.take(found.player),
            "rank": found.rank,
            "neighbour_id": self._ids.take(found.neighbour),
            "distance": found.distance,
        }


def _established(players: pa.Table) -> NDArray[np.bool_]:
    """Those who qualify today, and others with as large a sample. A few balls say nothing of whom one resembles."""
    qualified: NDArray[np.bool_] = players["fitted"].to_numpy()
    if "balls" not in players.column_names or not qualified.any():
        return qualified
    balls: Floats = players["balls"].to_numpy()
    elsewhere = players["balls_elsewhere"].to_numpy() if "balls_elsewhere" in players.column_names else 0
    return np.asarray(qualified | (balls + elsewhere >= balls[qualified].min()))


def _grid(rows: int, columns: int) -> NDArray[np.intp]:
    """The row and the column of each cell of a flattened matrix."""
    return np.indices((rows, columns)).reshape(2, -1)
