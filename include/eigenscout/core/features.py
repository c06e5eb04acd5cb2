"""The feature table: where a sport's work ends and the PCA's begins."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import TYPE_CHECKING, Any, Literal, Protocol

from eigenscout.core.digest import digest

if TYPE_CHECKING:
    import numpy as np
    import pyarrow as pa
    from numpy.typing import NDArray

    from eigenscout.core.matches import Finding, Match

    Floats = NDArray[np.float64]

# The fields of a FeatureTable that have a row per player and a column per feature.
MATRICES = ("value", "raw", "above_par", "samples", "raw_elsewhere")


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
    better: Literal["high", "low"] | None = None  # which end is good, if either


@dataclass(frozen=True)
class FeatureTable:
    """A row per player and a column per feature, as of one day.

    `players` is sorted by `player_id`. It has `player_id`, `player` and `fitted`, and may have any
    nullable column of the published `players` table, such as `team` and the sample, in `sample_unit`.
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
    above_par: Floats | None = None  # (players, features): skill apart from the situation, NaN where there is no par
    samples: Floats | None = None  # (players, features): the sample behind each figure, NaN where there is none
    raw_elsewhere: Floats | None = None  # (players, features): the scorecard figure in other leagues
    reliability: Floats | None = None  # (features,): from 0 to 1, NaN where unknown
    last_match_day: date | None = None  # of the model's own matches

    @property
    def matrices(self) -> dict[str, Floats]:
        """Those of MATRICES that it has."""
        return {name: matrix for name in MATRICES if (matrix := getattr(self, name)) is not None}

    @property
    def digest(self) -> str:
        arrays = self.matrices | {"noise": self.noise, "reliability": self.reliability}
        figures = {name: hashlib.sha256(one.ravel().data).digest() for name, one in arrays.items() if one is not None}
        players = {name: digest(self.players[name].to_pylist()) for name in self.players.column_names}
        return digest(self.features, players, figures, self.findings)

    def with_features(self, kept: Sequence[int]) -> FeatureTable:
        """Only the features at these positions."""
        matrices: dict[str, Any] = {name: matrix[:, kept] for name, matrix in self.matrices.items()}
        return replace(
            self,
            features=tuple(self.features[at] for at in kept),
            noise=None if self.noise is None else self.noise[:, kept][:, :, kept],
            reliability=None if self.reliability is None else self.reliability[list(kept)],
            **matrices,
        )


@dataclass(frozen=True)
class FittedRows:
    """The fitted rows of a feature table alone: all that it takes to find the axes."""

    features: tuple[str, ...]
    value: Floats


@dataclass(frozen=True)
class Convention:
    """Directions with a meaning, each a rough weight per feature. An axis that is about one points its way.

    PC1 is expected to be about the first, and PC2 about the second.
    """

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
