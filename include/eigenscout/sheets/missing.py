"""The policy for missing numbers in users' own statistics."""

import math

import numpy as np
from numpy.typing import NDArray

from eigenscout.sheets.cells import Floats


def fill_with_means(raw: Floats, fitted: NDArray[np.bool_]) -> Floats:
    """Give each gap the mean of the fitted players, where it pulls its player in no direction.

    Every column needs a number for one fitted player at least.
    """
    value, gaps = raw.copy(), np.isnan(raw)
    for column in np.flatnonzero(gaps.any(axis=0)):
        known = raw[fitted & ~gaps[:, column], column]
        # An exact sum does not depend on the order of rows, and the clip keeps a constant column constant.
        value[gaps[:, column], column] = np.clip(math.fsum(known.tolist()) / len(known), known.min(), known.max())
    return value
