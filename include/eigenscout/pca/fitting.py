"""Centre, scale and take the SVD."""

from collections.abc import Hashable, Sequence
from itertools import pairwise
from math import ceil

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eigenscout.errors import ConfigError, InputError, TooLittleDataError
from eigenscout.pca.blocks import block_height, map_runs
from eigenscout.pca.model import PCA, ROUNDING, Floats, as_table, labels_of

SAME_RATIO = 1e-12  # 0.8999999999999999 reaches a threshold of 0.9
SAME_WEIGHT = 1e-6  # two standardized columns always have equal weights, and rounding must not choose between them
LARGEST = 1e150  # its square is still a float


def fit_pca(
    rows: ArrayLike, *, threshold: float = 0.9, standardize: bool = True, names: Sequence[str] | None = None
) -> PCA:
    """Fit a table of finite numbers, retaining the fewest components that explain `threshold` of its variance.

    Each axis points so that its largest weight is positive. Among equal weights, the first column decides:
    by `names` if given, and otherwise by least and greatest value.
    """
    if not 0 < threshold <= 1:
        raise ConfigError(f"The threshold is {threshold}, but must be a share above 0 and at most 1, such as 0.9.")
    table = as_table(rows)
    labels = labels_of(rows) or (None if names is None else tuple(names))
    low, high = _column_ranges(table, labels if names is None else names)
    varying = high - low > np.maximum(ROUNDING * np.maximum(-low, high), 1 / LARGEST)
    if not varying.any():
        raise TooLittleDataError("Every column is constant, so there is no variance to analyse. Choose other features.")

    ranking = np.lexsort((high, low)) if names is None else np.argsort(np.array(names), kind="stable")
    columns = ranking[varying[ranking]]
    middle = (low + high) / 2
    offset, triangle = _centred_triangle(table, columns, middle[columns])
    scale = np.sqrt(np.sum(triangle**2, axis=0)) if standardize else np.ones(len(columns))
    _, spreads, directions = np.linalg.svd(triangle / scale, full_matrices=False)
    blur = ROUNDING * np.sqrt(len(columns)) * spreads[0]
    spreads[spreads <= blur] = 0
    weights = _settled(directions.T, spreads, blur)

    mean = middle[columns] + offset
    remainder = middle[columns] - mean + offset
    running = np.cumsum(spreads**2)
    k = int(np.argmax(running / running[-1] >= threshold - SAME_RATIO)) + 1
    given = np.argsort(columns)
    return PCA(len(table), k, varying, mean[given], remainder[given], scale[given], spreads**2, weights[given], labels)


def _column_ranges(table: Floats, names: Sequence[Hashable] | None) -> tuple[Floats, Floats]:
    if names is not None and len(names) != table.shape[1]:
        raise InputError(f"There are {len(names)} names for {table.shape[1]} columns. Give one name for each.")
    if len(table) < 2 or not table.size:
        raise TooLittleDataError(f"A PCA needs at least two rows and one column, but the shape is {table.shape}.")
    extremes = np.vstack(map_runs(lambda run: (table[run].min(axis=0), table[run].max(axis=0)), *table.shape))
    low, high = extremes.min(axis=0), extremes.max(axis=0)
    if not np.all(np.maximum(-low, high) < LARGEST):
        row, column = np.argwhere(~(np.abs(table) < LARGEST))[0]
        raise InputError(
            f"Row {row + 1} of column {column + 1 if names is None else repr(names[column])} is {table[row, column]}, "
            f"but a PCA needs finite numbers below {LARGEST:g}. Correct the value or leave out the row."
        )
    return low, high


def _centred_triangle(table: Floats, columns: NDArray[np.intp], origin: Floats) -> tuple[Floats, Floats]:
    """The columns' means, counted from `origin`, and a small matrix R for which RᵀR is their covariance.

    Forming the covariance would square the condition number. QR does not, and it can go block by block.
    A leading column of ones does the centring, which leaves at most n - 1 rows.
    """

    def reduce(run: slice) -> Floats:
        rows = table[run].T[columns]
        count = rows.shape[1]
        blocks = ceil(count / block_height(len(columns)))
        augmented = np.zeros((len(columns) + 1, blocks * ceil(count / blocks)))  # rows of zeros even up the blocks
        augmented[0, :count] = 1
        np.subtract(rows, origin[:, None], out=augmented[1:, :count])
        # numpy lets other threads run during a stack of QRs, but not during a small one.
        return _merged(list(_triangle(augmented.reshape(len(augmented), blocks, -1).transpose(1, 2, 0))))

    triangle = _merged(map_runs(reduce, len(table), len(columns)))
    triangle /= triangle[0, 0]  # the corner is ±√n
    return triangle[0, 1:], triangle[1:, 1:]


def _merged(triangles: list[Floats]) -> Floats:
    return triangles[0] if len(triangles) == 1 else _triangle(np.vstack(triangles))


def _triangle(rows: Floats) -> Floats:
    return np.asarray(np.linalg.qr(rows, mode="r"))


def _settled(weights: Floats, spreads: Floats, blur: float) -> Floats:
    """Make the choices that the SVD leaves to rounding: signs, and the axes that share an eigenvalue."""
    edges = [0, *(np.flatnonzero(-np.diff(spreads) > blur) + 1), len(spreads)]
    for start, stop in pairwise(edges):
        if not spreads[start]:
            spanned = weights[:, :start]
            weights[:, start:stop] = _basis(np.eye(len(weights)) - spanned @ spanned.T, stop - start)
        elif stop - start > 1:
            tied = weights[:, start:stop]
            weights[:, start:stop] = _basis(tied @ tied.T, stop - start)
    leading = weights[_first_largest(np.abs(weights)), np.arange(len(spreads))]
    return np.where(leading < 0, -weights, weights)


def _basis(projector: Floats, count: int) -> Floats:
    """Orthonormal axes within a subspace, each as near to a single feature as those before it allow."""
    axes = np.empty((count, len(projector)))
    left = projector.diagonal().copy()
    for found in range(count):
        feature = _first_largest(left)
        axis = projector[feature] - axes[:found, feature] @ axes[:found]
        axes[found] = axis / np.linalg.norm(axis)
        left -= axes[found] ** 2
    return axes.T


def _first_largest(sizes: Floats) -> NDArray[np.intp]:
    return np.asarray(np.argmax(sizes >= sizes.max(axis=0) * (1 - SAME_WEIGHT), axis=0))
