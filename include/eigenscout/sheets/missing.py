"""The policy for missing numbers in users' own statistics."""

import math
from collections.abc import Iterable

import numpy as np

from eigenscout.sheets.cells import Floats, Mask
from eigenscout.sheets.sheet import listing


def fill_with_means(raw: Floats, fitted: Mask) -> Floats:
    """Give each gap the mean of the fitted players, where it pulls its player in no direction.

    Every column needs a number for one fitted player at least.
    """
    value, gaps = raw.copy(), np.isnan(raw)
    for column in np.flatnonzero(gaps.any(axis=0)):
        known = raw[fitted & ~gaps[:, column], column]
        # An exact sum does not depend on the order of rows, and the clip keeps a constant column constant.
        value[gaps[:, column], column] = np.clip(math.fsum(known.tolist()) / len(known), known.min(), known.max())
    return value


def count_gaps(columns: Iterable[tuple[str, Floats]]) -> str:
    """Such as "Goals (2), Shots (1)", or nothing where no column has a gap."""
    return listing([f"{name} ({gaps:,})" for name, values in columns if (gaps := np.isnan(values).sum())], 20)
