"""How much each player of a sheet has played, and whether those who have played little shape the axes."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from eigenscout.core.matches import Finding
from eigenscout.sheets.cells import Positions
from eigenscout.sheets.names import fold
from eigenscout.sheets.numbers import NumberReader, holds_text
from eigenscout.sheets.sheet import AmbiguityError, Sheet, SheetColumn

Floats = NDArray[np.float64]

# From the finest measure of play to the coarsest.
_SAMPLES = [
    re.compile(headers)
    for headers in (
        r"(total)?min(ute)?s?(played)?|toi|timeonice",
        r"bf|balls(faced|bowled)?|overs|pa|ab|snaps",
        r"inns?|innings|mat|matches(played)?|games(played)?|gp|apps|appearances",
    )
]
_EXTREMES = 10
_SMALL = 0.2  # of the upper quartile, which stands for a regular player


def sample_column(sheet: Sheet) -> SheetColumn | None:
    """The column that most likely says how much a player has played."""
    headed = (column for pattern in _SAMPLES for column in sheet.columns if pattern.fullmatch(fold(column.name)))
    return next((column for column in headed if not holds_text(column)), None)


def whole_samples(sizes: Floats) -> pa.Array:
    """As `players` publishes them."""
    return pa.array(np.clip(sizes, 0, 2**62).round().astype(np.int64))


def propose_sample(sheet: Sheet, reader: NumberReader, rows: Positions, value: Floats) -> Iterator[Finding]:
    """A rate from a few minutes can be extreme by chance, and the players furthest out pull the axes most."""
    if not (column := sample_column(sheet)):
        return
    try:
        header, sample = column.label, np.nan_to_num(reader.read(column).values[rows])
    except AmbiguityError:
        return  # the column is no feature, so nothing else needs it to be read
    least = float(f"{_SMALL * np.quantile(sample, 0.75):.1g}")
    distance = sum(((column - column.mean()) / (column.std() or 1)) ** 2 for column in value.T)
    count = min(_EXTREMES, len(sample) // 5)
    furthest = sample[np.argsort(distance)[len(sample) - count :]]
    small = furthest[furthest < least]
    if len(small) and 3 * len(small) >= count:
        who = f"{len(small)} of the {count} most extreme players have" if count > 1 else "the most extreme player has"
        yield Finding(
            "small_samples",
            f"Small samples shape the axes: {who} {header} of {small.max():g} or less. To fit the others, and "
            f'project these onto their axes, add --sample "{header}" --min-sample {least:g} '
            "(in a config: `sample` and `min_sample`).",
        )
