"""What a night's fit must know of earlier days: which way its axes point, and where they were."""

from datetime import date
from itertools import compress

from msgspec import Struct

from eigenscout.core.features import Timeline
from eigenscout.core.section import ModelSettings
from eigenscout.errors import TooLittleDataError
from eigenscout.models.axes import Axes, SignedAxes, pack, unpack
from eigenscout.models.memo import AxesMemo
from eigenscout.models.previous_day import PreviousDay, previous_day_to_compare
from eigenscout.models.signs import SignTracker
from eigenscout.pca.model import Floats


class FrozenRows(Struct, frozen=True):
    """The fitted players of the day on which a model is frozen."""

    day: date
    player_ids: tuple[str, ...]
    features: tuple[str, ...]
    packed: bytes

    @property
    def value(self) -> Floats:
        return unpack(self.packed, len(self.player_ids))


class AxisHistory(Struct, frozen=True):
    """The default suits a table with no past."""

    signed: SignedAxes = SignedAxes()  # the day's own, from which the fit takes its signs and labels
    previous: Axes = Axes()  # as on the previous match day, for drift
    frozen: FrozenRows | None = None
    previous_day: PreviousDay | None = None  # for the feature gate


def find_axis_history(
    timeline: Timeline, settings: ModelSettings, day: date, previous_day: date | None, memo: AxesMemo
) -> AxisHistory:
    """Depends on the matches up to `day` alone, never on which days were run before."""
    frozen = _frozen(timeline, settings.frozen_on) if settings.frozen_on and settings.frozen_on <= day else None
    last = frozen.day if frozen else day
    tracker = SignTracker(timeline, settings.standardize, memo)
    previous = tracker.signed(min(previous_day, last)).axes if previous_day else Axes()
    signed = tracker.signed(last)
    to_compare = previous_day_to_compare(timeline, day, previous_day) if previous_day else None
    return AxisHistory(signed, previous, frozen, to_compare)


def _frozen(timeline: Timeline, day: date) -> FrozenRows:
    try:
        table = timeline.table(day)
    except TooLittleDataError as error:
        raise TooLittleDataError(f"There are no axes to freeze on {day}: set `frozen_on` later. {error}") from error
    fitted = table.players["fitted"].to_numpy()
    return FrozenRows(
        day,
        tuple(compress(table.players["player_id"].to_pylist(), fitted)),
        tuple(feature.name for feature in table.features),
        pack(table.value[fitted]),
    )
