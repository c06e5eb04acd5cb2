"""The nearest players in the retained space."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eigenscout.pca.model import Floats

PAIRS_AT_A_TIME = 2**20


@dataclass(frozen=True)
class Neighbours:
    """An entry per player and rank. Players and neighbours are rows of the scores."""

    player: NDArray[np.intp]
    rank: NDArray[np.intp]  # from 1
    neighbour: NDArray[np.intp]
    distance: Floats


def nearest(scores: Floats, offered: ArrayLike, count: int, of: ArrayLike | None = None) -> Neighbours:
    """The `count` nearest others, among those marked in `offered`, of each row in `of` (by default, of every row).

    Equal distances go to the earlier row.
    """
    from scipy.spatial.distance import cdist

    players, pool = np.arange(len(scores)) if of is None else np.asarray(of), np.flatnonzero(offered)
    candidates, found = scores[pool], []
    for block in np.array_split(players, len(players) * len(pool) // PAIRS_AT_A_TIME + 1):
        distances = cdist(scores[block], candidates)
        distances[block[:, None] == pool] = np.nan  # which sorts last, and is within no reach
        reach = np.partition(distances, count - 1)[:, count - 1, None] if count < len(pool) else np.inf
        row, column = np.nonzero(distances <= reach)
        column = column[np.lexsort((distances[row, column], row))]
        rank = np.arange(len(row)) - np.searchsorted(row, row) + 1
        row, column, rank = (values[rank <= count] for values in (row, column, rank))
        found.append((block[row], rank, pool[column], distances[row, column]))
    return Neighbours(*map(np.concatenate, zip(*found, strict=True)))
