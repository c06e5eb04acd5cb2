"""Lay a PCA and its players out as the published tables."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from eigenscout.core.features import FeatureTable
from eigenscout.core.table import CHUNK_ROWS, SAMPLE, SAMPLE_ELSEWHERE, tile
from eigenscout.models.labels import Label
from eigenscout.models.neighbours import nearest
from eigenscout.pca.blocks import row_slices
from eigenscout.pca.model import PCA, Floats
from eigenscout.tables.models import FEATURES, LOADINGS, NEIGHBOURS, PLAYERS, SCALING, SCORES, VARIANCE

NEIGHBOUR_COUNT = 10
MOST_PLAYERS_WITH_NEIGHBOURS = 10_000  # the work grows with the square of the players

Columns = dict[str, Any]


@dataclass
class Tabulation:
    """Each table takes the columns that it declares from what the methods give.

    A long table has the same run of rows for each player, in the order of `players`. Readers rely on it.
    """

    table: FeatureTable
    pca: PCA
    fitted: NDArray[np.bool_]  # the players who defined the axes
    fitted_value: Floats  # (players, features): their values when they did, which are today's unless frozen
    labels: Sequence[Label]
    drift: Floats

    def __post_init__(self) -> None:
        self._used = list(compress(self.table.features, self.pca.varying))
        self._names = pa.array([feature.name for feature in self._used], pa.string())
        self._ids = self.table.players["player_id"].cast(pa.string()).combine_chunks()
        # Players are taken a block at a time, so that the temporary arrays of a large table stay small.
        self._blocks = row_slices(len(self._ids), max(CHUNK_ROWS // len(self.table.features), 1))
        self._established = _established(self.table.players)

    def tables(self) -> dict[str, pa.Table]:
        players, k = self.table.players, self.pca.k
        described = dict(zip(players.column_names, players.columns, strict=True))
        placed = self._by_block(self._placed)
        components = tile(pa.array(np.arange(k) + 1), len(players))
        contents = {
            PLAYERS: described | {"fitted": self.fitted, "established": self._established} | placed,
            SCORES: {"player_id": self._each_id(k), "component": components} | placed,
            LOADINGS: self._loadings(),
            VARIANCE: self._variance(),
            FEATURES: self._features(),
            SCALING: self._scaling(),
            NEIGHBOURS: self._neighbours(placed["score"]),
        }
        model = pa.array([self.table.model], pa.string())
        tables = {
            declared.name: declared.build({"model": tile(model, len(columns[declared.key[1]])), **columns})
            for declared, columns in contents.items()
        }
        for name, column in described.items():
            if name not in PLAYERS.schema.names:  # a sport's own attribute, which publishing puts in its place
                tables[PLAYERS.name] = tables[PLAYERS.name].append_column(name, column)
        return tables

    def _placed(self, block: slice) -> dict[str, Floats]:
        """The figures of `players` and of `scores`, for a block of players."""
        pca, k, value = self.pca, self.pca.k, self.table.value[block]
        scores, cos2 = pca.scores(value), pca.cos2(value)
        contributions = pca.contributions(self.fitted_value[block])[:, :k].clip(0, 1)
        return {
            **dict(zip(("pc1", "pc2"), scores[:, :2].T.copy(), strict=False)),
            "map_quality": cos2[:, :2].sum(axis=1).clip(0, 1),
            "t2": pca.t2(value),
            "residual": pca.residuals(value),
            "score": scores[:, :k],
            "cos2": cos2[:, :k].clip(0, 1),
            "contribution": np.where(self.fitted[block, None], contributions, np.nan),
            **({} if self.table.noise is None else {"score_se": self._standard_errors(self.table.noise[block])}),
        }

    def _standard_errors(self, noise: Floats) -> Floats:
        """A score is a weighted sum of values, so its error follows from theirs. The axes are taken as given."""
        pca = self.pca
        per_unit = np.zeros((len(pca.varying), pca.k))
        per_unit[pca.varying] = pca.weights[:, : pca.k] / pca.scale[:, None]
        return np.asarray(np.sqrt(np.sum(noise @ per_unit * per_unit, axis=1).clip(min=0)))

    def _loadings(self) -> Columns:
        features, components = self.pca.weights.shape
        weights, correlations = self.pca.weights.T.ravel().clip(-1, 1), self.pca.correlations.T.ravel()
        return {
            "component": np.repeat(np.arange(components) + 1, features),
            "feature": tile(self._names, components),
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
        table, used = self.table, slice(None) if self.pca.varying.all() else self.pca.varying  # a slice copies nothing
        given = {
            "raw": table.raw,
            "value": table.value,
            "above_par": table.above_par,
            "value_se": None if table.noise is None else np.sqrt(table.noise.diagonal(axis1=1, axis2=2).clip(min=0)),
            SAMPLE: None if table.samples is None else table.samples.astype(float).round(),
            "raw_elsewhere": table.raw_elsewhere,
        }

        def figures(block: slice) -> dict[str, Floats]:
            known = {name: matrix[block][:, used] for name, matrix in given.items() if matrix is not None}
            return known | {"z": self.pca.z(table.value[block])}

        keys = {"player_id": self._each_id(len(self._used)), "feature": tile(self._names, len(self._ids))}
        return keys | self._by_block(figures)

    def _scaling(self) -> Columns:
        reliability = self.table.reliability
        return {
            "feature": self._names,
            "mean": self.pca.mean,
            "scale": self.pca.scale,
            "title": [feature.title for feature in self._used],
            "unit": [feature.unit for feature in self._used],
            "description": [feature.description for feature in self._used],
            "reliability": None if reliability is None else reliability[self.pca.varying],
            "better": [feature.better for feature in self._used],
        }

    def _neighbours(self, scores: pa.ChunkedArray) -> Columns:
        if len(self._ids) > MOST_PLAYERS_WITH_NEIGHBOURS:
            return {column.name: [] for column in NEIGHBOURS.columns}
        found = nearest(scores.to_numpy().reshape(-1, self.pca.k), self._established, NEIGHBOUR_COUNT)
        return {
            "player_id": self._ids.take(found.player),
            "rank": found.rank,
            "neighbour_id": self._ids.take(found.neighbour),
            "distance": found.distance,
        }

    def _by_block(self, figures: Callable[[slice], dict[str, Floats]]) -> Columns:
        """Columns from arrays that have a row for each player of a block. NaN becomes null."""
        blocks = [
            {name: pa.array(array.ravel(), from_pandas=True) for name, array in figures(block).items()}
            for block in self._blocks
        ]
        return {name: pa.chunked_array([block[name] for block in blocks]) for name in blocks[0]}

    def _each_id(self, times: int) -> pa.ChunkedArray:
        """Dictionary-encoded over one shared array of positions, since the text would outweigh the figures."""
        blocks = [self._ids[block] for block in self._blocks]
        positions = pa.array(np.arange(len(blocks[0]), dtype=np.int32).repeat(times))
        return pa.chunked_array([pa.DictionaryArray.from_arrays(positions[: len(ids) * times], ids) for ids in blocks])


def _established(players: pa.Table) -> NDArray[np.bool_]:
    """Those who qualify today, and others with as large a sample. A small one says nothing of whom one resembles."""
    qualified: NDArray[np.bool_] = players["fitted"].to_numpy()
    if SAMPLE not in players.column_names or not qualified.any():
        return qualified
    sample: Floats = players[SAMPLE].to_numpy()
    elsewhere = players[SAMPLE_ELSEWHERE].to_numpy() if SAMPLE_ELSEWHERE in players.column_names else 0
    return np.asarray(qualified | (sample + elsewhere >= sample[qualified].min()))
