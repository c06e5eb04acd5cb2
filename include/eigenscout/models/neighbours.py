"""The nearest players in the retained space."""

from __future__ import annotations

from math import isqrt
from typing import TYPE_CHECKING

import numpy as np

from eigenscout.system.workers import thread_pool

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from eigenscout.pca.model import Floats

    Rows = NDArray[np.intp]

CROWD = 20_000  # players, from which the search is worth setting up
FEW_AXES = 7  # beyond which a tree visits nearly every player
TILE = 2**17  # distances at a time, so that they stay in the processor's cache
SPARE = 3  # groups searched beyond need, so that rounding seldom leaves a doubt


def nearest(points: Floats, offered: NDArray[np.bool_], count: int) -> tuple[Rows, Rows, Rows, Floats]:
    """For each point, the nearest `count` others among `offered`, as columns: point, rank, neighbour and distance."""
    pool = np.flatnonzero(offered)
    wanted = min(count + 1, len(pool))  # one of them may be the point itself
    search = _search if len(pool) < CROWD else _search_tree if points.shape[1] <= FEW_AXES else _search_on_all_cores
    distances, found = search(points, points[pool], wanted)
    neighbours = pool[found]
    others = neighbours != np.arange(len(points))[:, None]
    ranks = np.cumsum(others, axis=1)
    kept = others & (ranks <= count)
    return np.nonzero(kept)[0], ranks[kept], neighbours[kept], distances[kept]


def _search_tree(points: Floats, pool: Floats, count: int) -> tuple[Floats, Rows]:
    from scipy.spatial import KDTree

    tour = KDTree(points).indices  # near points in turn find what they need in the cache
    distances, found = np.empty((len(points), count)), np.empty((len(points), count), np.intp)
    distances[tour], found[tour] = KDTree(pool, leafsize=32).query(points[tour], count, workers=-1)
    return distances, found


def _search_on_all_cores(points: Floats, pool: Floats, count: int) -> tuple[Floats, Rows]:
    with thread_pool() as threads:
        parts = np.array_split(points, len(points) // (CROWD // 4))
        distances, found = zip(*threads.map(lambda part: _search(part, pool, count), parts), strict=True)
    return np.concatenate(distances), np.concatenate(found)


def _search(points: Floats, pool: Floats, count: int, precision: type[np.floating] = np.float32) -> tuple[Floats, Rows]:
    """Exact, though single precision does most of the work.

    The pool is dealt into groups. The nearest `count` must lie in the `count` groups whose best members are
    nearest, so a matrix product picks those groups and only their members are measured with care.
    """
    size = isqrt(len(pool)) // 12 + 1
    groups = -(-len(pool) // size)
    filling = ((0, size * groups - len(pool)), (0, 0))  # for the last group
    members = np.pad(pool, filling, constant_values=np.inf).reshape(groups, size, -1)
    unit = max(np.abs(pool).max(), np.abs(points).max()) or 1.0
    # |p - q|² = |p|² + [p, 1]·[-2q, |q|²]
    right = np.column_stack([-2 * pool / unit, np.sum((pool / unit) ** 2, axis=1)]).astype(precision)
    right = np.pad(right, filling, mode="edge")
    left = np.column_stack([points / unit, np.ones(len(points))]).astype(precision)

    distances, found = np.empty((len(points), count)), np.empty((len(points), count), np.intp)
    beyond = np.full(len(points), np.inf)
    chosen = min(count + SPARE, groups)
    for start in range(0, len(points), 256):
        block = slice(start, start + 256)
        best = _best_in_groups(left[block], right, size)
        order = np.argpartition(best, min(chosen, groups - 1), axis=1)
        if chosen < groups:
            beyond[block] = np.take_along_axis(best, order[:, chosen, None], axis=1)[:, 0]
        picked = np.sort(order[:, :chosen], axis=1)
        gaps = members[picked].reshape(len(picked), chosen * size, -1)
        gaps -= points[block, None]
        squares = np.einsum("pmk,pmk->pm", gaps, gaps)
        closest = np.argsort(squares, axis=1)[:, :count]
        distances[block] = np.sqrt(np.take_along_axis(squares, closest, axis=1))
        found[block] = np.take_along_axis(picked, closest // size, axis=1) * size + closest % size

    length, reach = np.linalg.norm(points, axis=1) / unit, distances[:, -1] / unit
    rounding = (points.shape[1] + 3) * np.finfo(precision).eps * (2 * length + reach) ** 2
    doubtful = (reach > 0) & (reach**2 > beyond + length**2 - rounding)
    if precision is np.float32 and doubtful.any():
        distances[doubtful], found[doubtful] = _search(points[doubtful], pool, count, np.float64)
    return distances, found


def _best_in_groups(left: NDArray[np.floating], right: NDArray[np.floating], size: int) -> NDArray[np.floating]:
    """(points, groups): the least product of each point with a member of each group."""
    step = max(TILE // len(left) // size, 1) * size
    tiles = (right[start : start + step] @ left.T for start in range(0, len(right), step))
    return np.concatenate([tile.reshape(-1, size, len(left)).min(axis=1) for tile in tiles]).T.copy()
