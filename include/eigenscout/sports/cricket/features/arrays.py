"""The shapes that the estimates' arrays share.

A cell is a phase and a kind of opponent. A split is a set of cells: all of them, a phase, or a kind of opponent.
Counts are what a discipline counts per ball, such as runs and dismissals.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse  # noqa: TID253

Floats = NDArray[np.float64]
Indices = NDArray[np.signedinteger[Any]]
Flags = NDArray[np.bool_]

COHORT, ELSEWHERE = SIDES = range(2)  # a match is in the model's cohort, or in one of its other leagues
POWERPLAY, MIDDLE, DEATH = PHASES = range(3)
OPPONENT_KINDS, UNKNOWN_KIND = 3, 2  # a discipline's two, then unknown
CELLS = len(PHASES) * OPPONENT_KINDS
PHASE_OF_CELL, _OPPONENT_OF_CELL = np.divmod(np.arange(CELLS), OPPONENT_KINDS)

# (splits, cells), in the order of `Discipline.splits`
SPLITS = np.vstack([np.ones(CELLS), np.equal.outer(PHASES, PHASE_OF_CELL), np.equal.outer((0, 1), _OPPONENT_OF_CELL)])
OVERALL = 0
BY_PHASE = slice(1, 1 + len(PHASES))


class Groups:
    """Sums the rows of any array by the same codes."""

    def __init__(self, codes: Indices, size: int | None = None) -> None:
        self.codes, self.size = codes, int(codes.max(initial=-1)) + 1 if size is None else size
        self._member = sparse.csc_array(
            (np.ones(len(codes)), codes, np.arange(len(codes) + 1)), (self.size, len(codes))
        )

    def sum(self, rows: NDArray[Any]) -> Floats:
        return np.asarray(self._member @ rows, np.float64)


def ratio(top: ArrayLike, bottom: ArrayLike, otherwise: float = 0.0) -> Floats:
    """`otherwise` where `bottom` is zero."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(np.equal(bottom, 0), otherwise, np.divide(top, bottom))
