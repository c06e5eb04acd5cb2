"""The feature table: where a sport's work ends and the PCA's begins."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import TYPE_CHECKING, Protocol

from eigenscout.core.digest import digest

if TYPE_CHECKING:
    import numpy as np
    import pyarrow as pa
    from numpy.typing import NDArray

    from eigenscout.core.matches import Finding, Match

    Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Feature:
    """One statistic, in the words that a coach reads."""

    name: str
    title: str
    unit: str = ""
    description: str = ""
    high: str = ""  # a few words for a player with much of it, such as "fast scoring"; axis labels are built of these
    low: str = ""
    theme: str = ""  # features that say the same thing share a theme, so that a label does not repeat itself


@dataclass(frozen=True)
class FeatureTable:
    """A row per player and a column per feature, as of one day.

    `players` is sorted by `player_id`. It has `player_id`, `player` and `fitted`, and may have
    `team`, `balls` (the sample, in `sample_unit`), `balls_elsewhere`, `role` and `projected_from`.
    """

    model: str
    features: tuple[Feature, ...]
    players: pa.Table
    raw: Floats  # (players, features): the scorecard figure, NaN where undefined
    value: Floats  # (players, features): what enters the PCA, always finite
    noise: Floats | None = None  # (players, features, features): the covariance of each row's error, if known
    findings: tuple[Finding, ...] = ()
    sample_unit: str = ""
    scope: str = ""  # whom it covers, such as "Indian Premier League, 2024–26"

    @property
    def digest(self) -> str:
        figures = [None if array is None else array.tobytes() for array in (self.raw, self.value, self.noise)]
        return digest(self.features, self.players.to_pydict(), figures, self.findings)


@dataclass(frozen=True)
class FittedRows:
    """The fitted rows of a feature table alone: all that it takes to find the axes."""

    features: tuple[str, ...]
    value: Floats


@dataclass(frozen=True)
class Convention:
    """Which way the leading axes should point: for PC1, PC2 and so on, a rough weight per feature."""

    axes: Sequence[Mapping[str, float]] = field(default_factory=tuple)


class Timeline(Protocol):
    """One model's feature table on any day. No answer for a day depends on a later match, to the last bit."""

    @property
    def matches(self) -> Sequence[Match]:
        """The matches that it draws on, by day and id."""

    @property
    def convention(self) -> Convention: ...

    def window_start(self, day: date) -> date:
        """The first match day that counts on `day`."""

    def fitted_rows(self, day: date) -> FittedRows:
        """The values of `table(day)` for fitted players. May have no rows."""

    def table(self, day: date) -> FeatureTable:
        """Raises TooLittleDataError, naming the setting to lower, where too few players qualify."""
