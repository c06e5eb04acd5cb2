"""The fitted players of the previous match day, in the few figures with which a night is compared."""

from bisect import bisect_left, bisect_right
from datetime import date
from math import ceil

import numpy as np
from msgspec import Struct

from eigenscout.core.features import Timeline
from eigenscout.pca.model import Floats

FEWEST_PLAYERS = 30
MOST_TURNOVER = 0.1  # the share of the window's matches that may have come or gone
TRIMMED = 0.02  # the share of players left out at each end
LEAST_UNIT = 0.15  # of the mean, since totals grow with the matches, and estimates may have almost no spread


class PreviousDay(Struct, frozen=True):
    fitted: int
    means: dict[str, float]  # trimmed
    units: dict[str, float]  # by feature, the size of a large move. It lacks those on which most players are equal.


def previous_day_to_compare(timeline: Timeline, day: date, previous: date) -> PreviousDay | None:
    """None where a large change may be right: among few players, early in a season, or when the window moves on."""
    (start_before, stop_before), (start, stop) = _window(timeline, previous), _window(timeline, day)
    if abs(start - start_before) + stop - stop_before > MOST_TURNOVER * (stop_before - start_before):
        return None
    rows = timeline.fitted_rows(previous)
    if len(rows.value) < FEWEST_PLAYERS:
        return None
    means = np.array([trimmed_mean(column) for column in rows.value.T])
    units = np.maximum(rows.value.std(axis=0), LEAST_UNIT * np.abs(means))
    lower, upper = np.quantile(rows.value, [0.25, 0.75], axis=0)
    return PreviousDay(
        len(rows.value),
        dict(zip(rows.features, means.tolist(), strict=True)),
        {name: float(units[at]) for at, name in enumerate(rows.features) if lower[at] < upper[at]},
    )


def trimmed_mean(values: Floats) -> float:
    """One player's goal in his only minute can double the plain mean of a rate, and is no fault in the data."""
    cut = ceil(TRIMMED * len(values))
    return float(np.sort(values)[cut:-cut].mean()) if len(values) > 2 else np.nan


def _window(timeline: Timeline, day: date) -> tuple[int, int]:
    """The positions of the first match that counts on `day`, and of the first after it."""
    stop = bisect_right(timeline.matches, day, key=lambda match: match.day)
    start = stop and bisect_left(timeline.matches, timeline.window_start(day), key=lambda match: match.day)
    return start, stop
