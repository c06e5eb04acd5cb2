"""One model of a release, with its long tables as matrices."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from eigenscout.core.section import suggestion
from eigenscout.core.table import SAMPLE
from eigenscout.errors import InputError
from eigenscout.models.summary import ModelSummary
from eigenscout.publish.release import Release
from eigenscout.scouting.players import Player, players_of

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Rows = NDArray[np.intp]

MARGIN = 1.645  # standard errors on either side of a 90% interval
LEAST_EVIDENCE = 20  # the sample under which a figure is the estimator's guess, and says nothing of the player


class Statistic(msgspec.Struct, frozen=True):
    """A row of the `scaling` table."""

    feature: str
    title: str
    unit: str
    description: str
    mean: float
    scale: float
    better: str | None = None
    reliability: float | None = None


class Component(msgspec.Struct, frozen=True):
    """A row of the `variance` table."""

    component: int
    eigenvalue: float
    ratio: float
    cumulative: float
    retained: bool
    label: str
    low_label: str
    high_label: str
    drift: float | None
    near_tie: bool

    @property
    def spread(self) -> float:
        """The standard deviation of the fitted players' scores."""
        return float(self.eigenvalue**0.5)


@dataclass(frozen=True)
class Figures:
    """The columns of the `features` table, each (players, features), with NaN for what is not published."""

    raw: Floats
    raw_elsewhere: Floats
    value: Floats
    value_se: Floats
    above_par: Floats
    sample: Floats


class Model:
    """Each table is read when it is first needed. A long table holds one run of rows per player, in their order."""

    def __init__(self, release: Release, name: str) -> None:
        if name not in release.manifest.models:
            raise InputError(f"This release has no model '{name}'. {suggestion(name, release.manifest.models)}")
        self.release, self.name = release, name
        self.summary: ModelSummary = release.manifest.models[name]

    @cached_property
    def settings(self) -> dict[str, Any]:
        return dict(self.release.manifest.config.get("models", {}).get(self.name, {}))

    @property
    def kind(self) -> str | None:
        """The discipline that it measures, in a sport that has several."""
        return self.settings.get("kind")

    def pairs_with(self, other: Model) -> bool:
        """Whether the two measure different disciplines of the same players."""
        return self.kind != other.kind and self.summary.scope == other.summary.scope

    @cached_property
    def table(self) -> pa.Table:
        return self.own_rows(self.release.table("players"))

    @cached_property
    def players(self) -> list[Player]:
        return players_of(self.table)

    @cached_property
    def rows(self) -> dict[str, int]:
        return {player.player_id: row for row, player in enumerate(self.players)}

    @cached_property
    def statistics(self) -> list[Statistic]:
        return msgspec.convert(self.own_rows(self.release.table("scaling")).to_pylist(), list[Statistic])

    @cached_property
    def components(self) -> list[Component]:
        return msgspec.convert(self.own_rows(self.release.table("variance")).to_pylist(), list[Component])

    @cached_property
    def figures(self) -> Figures:
        columns = ("raw", "raw_elsewhere", "value", "value_se", "above_par", SAMPLE)
        return Figures(*self._matrices("features", columns, len(self.statistics)))

    @cached_property
    def scores(self) -> list[Floats]:
        """The retained scores and their standard errors, each (players, k)."""
        return self._matrices("scores", ["score", "score_se"], self.summary.k)

    @cached_property
    def loadings(self) -> list[Floats]:
        """The weights and the correlations, each (components, features)."""
        return self._matrices("loadings", ["weight", "correlation"], len(self.statistics))

    @cached_property
    def spreads(self) -> Floats:
        """Each feature's standard deviation. `scale` is not that in a model that is not standardized."""
        fitted = self.column("fitted") > 0
        return np.array([values[fitted].std() for values in self.figures.value.T])

    @cached_property
    def is_estimated(self) -> bool:
        """Whether `value` is an estimate, and not simply the figure in `raw`."""
        return bool(np.any((self.figures.raw != self.figures.value) & ~np.isnan(self.figures.raw)))

    @cached_property
    def is_evidenced(self) -> Flags:
        """(players, features): whether the player's own play lies behind the figure."""
        sample = self.figures.sample
        return np.where(np.isnan(sample), ~np.isnan(self.figures.raw), sample >= LEAST_EVIDENCE)

    @cached_property
    def decimals(self) -> list[int]:
        """The decimal places to show each feature with."""
        raw = self.figures.raw[:1000]
        whole = np.all((raw == raw.round()) | np.isnan(raw), axis=0) & (not self.is_estimated)
        return [0 if plain else max(decimals(spread, 2), 1) for plain, spread in zip(whole, self.spreads, strict=True)]

    def has(self, column: str) -> bool:
        """Whether this column of `players` is known for anyone."""
        return column in self.table.column_names and self.table[column].null_count < len(self.table)

    def column(self, name: str) -> Floats:
        """A numeric column of `players`."""
        return floats(self.table[name]) if self.has(name) else np.full(len(self.table), np.nan)

    def own_rows(self, table: pa.Table) -> pa.Table:
        return table.filter(pc.equal(table["model"], self.name))

    def _matrices(self, table: str, columns: Sequence[str], width: int) -> list[Floats]:
        """A batch at a time, and an empty column without memory of its own: a table may have 20 million rows."""
        file = self.release.parquet(table)
        key = ["model"] if len(self.release.manifest.models) > 1 else []  # which is slow to read
        published = [name for name in columns if name in file.schema_arrow.names]
        filled: dict[str, Floats] = {}
        end = 0
        for batch in file.iter_batches(columns=[*key, *published], use_threads=False):
            rows = self.own_rows(batch) if key else batch
            start, end = end, end + len(rows)
            for name in published:
                if rows[name].null_count < len(rows):
                    if name not in filled:
                        filled[name] = np.full(file.metadata.num_rows, np.nan)
                    filled[name][start:end] = floats(rows[name])
        shape = (end // width, width)
        return [
            filled[name][:end].reshape(shape) if name in filled else np.broadcast_to(np.nan, shape) for name in columns
        ]


def read_models(release: Release) -> list[Model]:
    return [Model(release, name) for name in release.manifest.models]


def floats(column: pa.Array | pa.ChunkedArray) -> Floats:
    """Null becomes NaN."""
    return np.asarray(column, np.float64)


def optional(value: float) -> float | None:
    return None if np.isnan(value) else float(value)


def decimals(spread: float, digits: int) -> int:
    """The decimal places that show `spread` to so many significant digits."""
    return int(np.clip(digits - 1 - np.floor(np.log10(spread)), 0, 20)) if spread > 0 else digits
