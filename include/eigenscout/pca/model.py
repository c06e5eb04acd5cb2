"""A fitted PCA, and what it says of any rows."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace
from itertools import compress
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eigenscout.errors import InputError
from eigenscout.pca.blocks import block_height, map_runs, row_slices

if TYPE_CHECKING:
    import pandas as pd

Floats = NDArray[np.float64]

ROUNDING = 16 * float(np.finfo(np.float64).eps)


@dataclass(frozen=True, eq=False)
class PCA:
    """The axes of a table. Variances divide by n.

    Methods take rows, old or new, with every column that `fit_pca` was given. Results have a row per
    row and cover every component: slice `[:, :pca.k]` for the retained ones. If the columns had
    labels, a DataFrame's columns are found by label.
    """

    n: int  # the number of rows that were fitted
    k: int  # the number of components retained
    varying: NDArray[np.bool_]  # (columns,): False for a constant column, which is not among the features
    mean: Floats  # (features,)
    mean_remainder: Floats  # (features,): what rounding took from `mean`, which tells when it dwarfs the spread
    scale: Floats  # (features,): the standard deviation, or 1 if not standardized
    eigenvalues: Floats  # (components,), falling
    weights: Floats  # (features, components): a unit eigenvector in each column
    columns: tuple[Hashable, ...] | None = None  # the labels of all the columns, if they had any

    @property
    def features(self) -> tuple[Hashable, ...]:
        """The labels of the columns that vary, or else their positions."""
        return tuple(compress(self.columns or range(len(self.varying)), self.varying))

    @property
    def loadings(self) -> pd.DataFrame:
        """`weights`, labelled by feature and component."""
        return _by_component(self.weights, list(self.features))

    @property
    def ratios(self) -> Floats:
        """Each component's share of the variance."""
        return self.eigenvalues / float(self.eigenvalues.sum())

    @property
    def cumulative(self) -> Floats:
        running = np.cumsum(self.eigenvalues)
        return running / float(running[-1])

    @property
    def gaps(self) -> Floats:
        """(components - 1,): from each eigenvalue λ to the next, in its standard errors, λ√(2/n)."""
        errors = self.eigenvalues[:-1] * np.sqrt(2 / self.n)
        return np.nan_to_num(_shares(-np.diff(self.eigenvalues), errors))

    @property
    def near_ties(self) -> NDArray[np.bool_]:
        """Whether an eigenvalue is within a standard error of a neighbour, so that their axes may mix."""
        return np.asarray(np.append(self.gaps < 1, False) | np.append(False, self.gaps < 1))

    @property
    def correlations(self) -> Floats:
        """(features, components): the correlation of each feature with each score."""
        loadings = self.weights * np.sqrt(self.eigenvalues)
        return np.sign(loadings) * np.sqrt(np.nan_to_num(_shares(loadings**2)))

    @property
    def feature_cos2(self) -> Floats:
        """(features, components): each component's share of a feature's variance."""
        return self.correlations**2

    @property
    def feature_contributions(self) -> Floats:
        """(features, components): each feature's share of a component."""
        return self.weights**2

    def z(self, rows: ArrayLike) -> Floats:
        """(rows, features): centred and scaled."""
        z = self._checked(rows).compress(self.varying, axis=1)
        z -= self.mean
        z -= self.mean_remainder
        z /= self.scale
        return z

    def scores(self, rows: ArrayLike) -> Floats:
        """Project rows onto the axes."""
        table = self._checked(rows)
        scores = np.empty((len(table), len(self.eigenvalues)))

        def project(run: slice) -> None:
            for block in row_slices(len(table[run]), block_height(table.shape[1])):
                np.matmul(self.z(table[run][block]), self.weights, out=scores[run][block])

        map_runs(project, *table.shape)
        return scores

    def transform(self, rows: ArrayLike) -> pd.DataFrame:
        """The retained scores, in columns PC1, PC2 and so on. A DataFrame's rows keep their index."""
        return _by_component(self.scores(rows)[:, : self.k], getattr(rows, "index", None) if labels_of(rows) else None)

    def cos2(self, rows: ArrayLike) -> Floats:
        """Each component's share of a row's squared distance from the centre. NaN for a row at the centre."""
        z = self.z(rows)
        z[np.all(np.abs(z) <= ROUNDING * (np.abs(self.mean) / self.scale + np.sqrt(self.eigenvalues[0])), axis=1)] = 0
        return _shares((z @ self.weights) ** 2, np.sum(z**2, axis=1, keepdims=True))

    def contributions(self, rows: ArrayLike) -> Floats:
        """Each fitted row's share of a component's variance. NaN where the component has none."""
        return _shares(self.scores(rows) ** 2, self.n * self.eigenvalues)

    def t2(self, rows: ArrayLike) -> Floats:
        """(rows,): Hotelling's T² over the retained components."""
        return self.scores(rows)[:, : self.k] ** 2 @ (1 / self.eigenvalues[: self.k])

    def residuals(self, rows: ArrayLike) -> Floats:
        """(rows,): the distance from the retained space, in units of `z`."""
        z, retained = self.z(rows), self.weights[:, : self.k]
        return np.asarray(np.linalg.norm(z - z @ retained @ retained.T, axis=1))

    def reconstruct(self, scores: ArrayLike) -> Floats:
        """(rows, features), in the original units, from as many leading components as `scores` has columns."""
        leading = as_table(scores)
        if leading.shape[1] > len(self.eigenvalues):
            raise InputError(f"There are {len(self.eigenvalues)} components, but scores for {leading.shape[1]}.")
        z = leading @ self.weights[:, : leading.shape[1]].T
        return z * self.scale + self.mean_remainder + self.mean

    def with_signs(self, signs: ArrayLike) -> PCA:
        """The same analysis, with each axis reversed where its sign is negative."""
        return replace(self, weights=np.where(np.asarray(signs) < 0, -self.weights, self.weights))

    def _checked(self, rows: ArrayLike) -> Floats:
        given = labels_of(rows)
        if self.columns and given and given != self.columns:
            if missing := [label for label in self.columns if label not in given]:
                raise InputError(
                    f"The PCA was fitted on the column {missing[0]!r}, which these rows lack. "
                    "Rename their columns, or pass an array to go by position."
                )
            rows = cast("pd.DataFrame", rows)[list(self.columns)]
        table = as_table(rows)
        if table.shape[1] != len(self.varying):
            raise InputError(
                f"The PCA was fitted on {len(self.varying)} columns, but these rows have {table.shape[1]}."
            )
        return table


def labels_of(rows: Any) -> tuple[Hashable, ...] | None:
    """The columns of a pandas DataFrame."""
    return tuple(rows.columns) if hasattr(rows, "columns") and hasattr(rows, "index") else None


def _by_component(values: Floats, index: Any) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(values, index, [f"PC{at + 1}" for at in range(values.shape[1])], copy=True)


def as_table(rows: ArrayLike) -> Floats:
    try:
        table = np.asarray(rows, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"A PCA takes rows of numbers, all of one length: {error}.") from error
    if table.ndim != 2:
        raise InputError(f"A PCA takes rows and columns, not the shape {table.shape}. Write one row as [row].")
    return table


def _shares(parts: Floats, whole: Floats | None = None) -> Floats:
    whole = parts.sum(axis=1, keepdims=True) if whole is None else whole
    return np.divide(parts, whole, out=np.full_like(parts, np.nan), where=whole > 0)
