"""How much each player of a sheet has played, and whether those who have played little shape the axes."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from eigenscout.core.matches import Finding
from eigenscout.errors import InputError, TooLittleDataError
from eigenscout.sheets.cells import Floats, Positions
from eigenscout.sheets.names import fold
from eigenscout.sheets.numbers import NumberReader, holds_text
from eigenscout.sheets.sheet import AmbiguityError, Sheet, SheetColumn, listing, setting
from eigenscout.sheets.statistics import in_decimals, refuse_bad_cells

_EXTREMES = 10
_SMALL = 0.2  # of the upper quartile, which stands for a regular player


def sample_column(sheet: Sheet) -> SheetColumn | None:
    """The column that most likely says how much a player has played."""
    finest_first = (
        r"(total)?min(ute)?s?(played)?|toi|timeonice",
        "|".join([r"pa|ab|snaps", *sheet.vocabulary.turns]),
        "|".join([r"mat|(matches|games)(played)?|gp|apps|appearances", *sheet.vocabulary.appearances]),
    )
    headed = (column for usual in finest_first for column in sheet.columns if re.fullmatch(usual, fold(column.name)))
    return next((column for column in headed if not holds_text(column)), None)


def read_samples(sheet: Sheet, reader: NumberReader, column: SheetColumn, rows: Positions, least: float) -> Floats:
    """A missing sample counts as 0."""
    numbers = in_decimals(sheet, column, reader.read(column))
    refuse_bad_cells(sheet, {column: numbers})
    if len(negative := np.flatnonzero(numbers.values < 0)):
        raise InputError(f"{sheet.name}, {sheet.place(column, negative[0])}: a sample cannot be negative.")
    sizes = np.nan_to_num(numbers.values[rows])
    if (enough := np.count_nonzero(sizes >= least)) < 2:
        raise TooLittleDataError(
            f"{sheet.name} needs two players with {column.label} of {least:g} or more, and has {enough}. "
            f"Lower {setting('min_sample', 'N')}."
        )
    return sizes


def whole_samples(sizes: Floats) -> pa.Array:
    """As `players` publishes them."""
    return pa.array(np.clip(sizes, 0, 2**62).round().astype(np.int64))


def propose_sample(
    sheet: Sheet, reader: NumberReader, rows: Positions, features: Sequence[str], value: Floats
) -> Iterator[Finding]:
    """A rate from a few minutes can be extreme by chance, and the players furthest out pull the axes most."""
    if not (column := sample_column(sheet)):
        return
    try:
        header, sample = column.label, np.nan_to_num(reader.read(column).values[rows])
    except AmbiguityError:
        return  # the column is no feature, so nothing else needs it to be read
    least = float(f"{_SMALL * np.quantile(sample, 0.75):.1g}")
    if not (count := min(_EXTREMES, len(sample) // 5)):
        return

    def small_extremes(distance: Floats) -> Positions:
        furthest = np.argpartition(distance, -count)[-count:]
        return furthest[sample[furthest] < least]

    # Among many totals, regulars are furthest out overall, though a few cameos may still decide each rate.
    overall, decided = np.zeros(len(sample)), []
    for feature, values in zip(features, value.T, strict=True):
        overall += (distance := ((values - values.mean()) / (values.std() or 1)) ** 2)
        small = small_extremes(distance)
        if feature != header and 2 * distance[small[sample[small] > 0]].sum() > distance.sum():
            decided.append(feature)
    if 3 * len(small := small_extremes(overall)) >= count:
        who = f"{len(small)} of the {count} most extreme players have" if count > 1 else "the most extreme player has"
        sign = f"{who} {header} of {sample[small].max():g} or less"
    elif decided:
        sign = f"a few players with {header} under {least:g} make most of the variance of {listing(decided)}"
    else:
        return
    yield Finding(
        "small_samples",
        f"Small samples shape the axes: {sign}. To fit the others, and project these onto their axes, "
        f'add --sample "{header}" --min-sample {least:g} (in a config: `sample` and `min_sample`).',
    )
