"""Catch a column that is in percent in some files, and in fractions in others."""

from collections.abc import Mapping, Sequence

import numpy as np

from eigenscout.core.matches import Match
from eigenscout.errors import InputError
from eigenscout.sheets.cells import Floats, Positions
from eigenscout.sheets.sheet import listing

_TIMES_LARGER = 30  # the two ways differ a hundredfold, which leaves room for a match of low figures


class Percentages:
    """Goes by the size of the figures, since neither a stored row nor a workbook's number has a percent sign."""

    def __init__(self, columns: Mapping[str, Floats], matches: Sequence[Match], first_rows: Positions) -> None:
        self._sizes: dict[str, tuple[Floats, Floats]] = {}  # for each match, the sum and the count of its figures
        for name, values in columns.items():
            if np.any((values > 0) & (values < 1)):
                sizes = np.nan_to_num(np.abs(values))
                total, count = (np.add.reduceat(one, first_rows[:-1], dtype=np.float64) for one in (sizes, sizes > 0))
                self._sizes[name] = total, count
        self._files, self._file = np.unique([match.file for match in matches if self._sizes], return_inverse=True)

    def refuse_a_mix(self, matches: slice) -> None:
        for name, by_match in self._sizes.items():
            total, count = (np.bincount(self._file[matches], one[matches]) for one in by_match)
            if not (large := total > count).any():
                continue
            usual = total[large].sum() / count[large].sum()
            if (small := (count > 1) & (total < count * min(1, usual / _TIMES_LARGER))).any():
                few, many = (listing(self._files[np.flatnonzero(files)].tolist(), 3) for files in (small, large))
                raise InputError(
                    f"'{name}' averages {total[small].sum() / count[small].sum():.3g} in {few} and {usual:.3g} in "
                    f"{many}, so it seems to mix fractions with percentages. A workbook's cell that shows 45.2% holds "
                    "0.452, while the text 45.2% is read as 45.2. Save those files in one way, and run again."
                )
