"""One model's sums, means and ratios on any day."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from eigenscout.core.features import Convention, Feature, FeatureTable, FittedRows
from eigenscout.core.matches import Finding, Match
from eigenscout.errors import TooLittleDataError
from eigenscout.sheets.missing import fill_with_means
from eigenscout.sheets.sheet import listing
from eigenscout.sports.matchtable.appearances import identity, statistics_of
from eigenscout.sports.matchtable.settings import Formula, TableModel

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class _Figures:
    """Of the players who appear in a window, and the features that some fitted player has."""

    rows: slice
    present: NDArray[np.bool_]
    sample: Floats
    fitted: NDArray[np.bool_]
    features: tuple[str, ...]
    raw: Floats


class TableTimeline:
    """Each day is summed afresh from its own rows, in one order, so no later match can move its last bit."""

    convention = Convention()

    def __init__(self, name: str, model: TableModel, matches: Sequence[Match], rows: pa.Table) -> None:
        self.matches = matches
        self._name, self._model, self._rows = name, model, rows
        self._days = [match.day for match in matches]
        self._first_rows = np.searchsorted(rows["match"].to_numpy(), np.arange(len(matches) + 1))
        self._spellings = rows["player_id"].combine_chunks().dictionary_encode()
        self._ids, self._player = _players(self._spellings)
        self._columns = statistics_of(rows, model.columns)
        self._terms = {name: self._terms_of(formula) for name, formula in model.features.items()}
        self._sample = np.nan_to_num(self._columns[model.sample]) if model.sample else np.ones(len(rows))

    def window_start(self, day: date) -> date:
        """The window ends on the last match day, so a day without matches changes nothing."""
        played = bisect_right(self._days, day)
        if not played or not self._model.window_days:
            return date.min
        return self._days[played - 1] - timedelta(self._model.window_days - 1)

    def fitted_rows(self, day: date) -> FittedRows:
        figures = self._figures(day)
        return FittedRows(figures.features, fill_with_means(figures.raw, figures.fitted)[figures.fitted])

    def table(self, day: date) -> FeatureTable:
        figures, model = self._figures(day), self._model
        unit = model.sample or "matches"
        if figures.fitted.sum() < 2:
            raise TooLittleDataError(
                f"Model '{self._name}' needs two players with {model.min_sample:g} {unit} by {day}, and has "
                f"{figures.fitted.sum()}. Lower `min_sample`, or add matches."
            )
        if not figures.features:
            raise TooLittleDataError(f"Model '{self._name}' has no figures by {day}: its columns are empty so far.")
        latest = np.zeros(len(self._ids), np.intp)
        np.maximum.at(latest, self._player[figures.rows], np.arange(figures.rows.start, figures.rows.stop))
        players = (
            self._rows.select(["player", "team"])
            .take(latest[figures.present])
            .add_column(0, "player_id", self._ids.filter(figures.present))
            .append_column("balls", pa.array(np.clip(figures.sample, 0, 2**62).round().astype(np.int64)))
            .append_column("fitted", pa.array(figures.fitted))
        )
        first = self._days[bisect_left(self._days, self.window_start(day))]
        return FeatureTable(
            self._name,
            tuple(_feature(name, model.features[name]) for name in figures.features),
            players,
            figures.raw,
            fill_with_means(figures.raw, figures.fitted),
            findings=tuple(self._findings(figures)),
            sample_unit=unit,
            scope=f"Matches since {first}",
        )

    def _terms_of(self, formula: Formula) -> tuple[Floats, Floats]:
        """Each row's part in the numerator and the denominator. A row that lacks either has a part in neither."""
        above = np.sum([self._columns[name] for name in formula.sum + formula.mean], axis=0)
        below = np.sum([self._columns[name] for name in formula.per], axis=0) if formula.per else np.ones(len(above))
        known = ~np.isnan(above + below)
        return np.where(known, above, 0), np.where(known, below, 0)

    def _figures(self, day: date) -> _Figures:
        span = bisect_left(self._days, self.window_start(day)), bisect_right(self._days, day)
        rows = slice(*(int(self._first_rows[at]) for at in span))
        player = self._player[rows]
        present = np.bincount(player, minlength=len(self._ids)) > 0

        def total(values: Floats) -> Floats:
            return np.bincount(player, values[rows], len(self._ids))[present].astype(np.float64)

        raw = np.full((present.sum(), len(self._terms)), np.nan)
        for at, (name, formula) in enumerate(self._model.features.items()):
            above, below = map(total, self._terms[name])
            divisor = below if formula.per or formula.mean else 1
            np.divide(formula.scale * above, divisor, out=raw[:, at], where=below != 0)
        sample = total(self._sample)
        fitted = (sample >= self._model.min_sample) & ~np.isnan(raw).all(axis=1)
        defined = np.isfinite(raw[fitted]).sum(axis=0) > 0
        features = tuple(name for name, keep in zip(self._terms, defined, strict=True) if keep)
        return _Figures(rows, present, sample, fitted, features, raw[:, defined])

    def _findings(self, figures: _Figures) -> Iterator[Finding]:
        if undefined := [name for name in self._terms if name not in figures.features]:
            yield Finding("column_left_out", f"Left out (no fitted player has a figure): {listing(undefined, 50)}.")
        written = self._spellings[figures.rows].unique().to_pylist()
        ways = Counter(map(identity, written))
        if alike := sorted((text for text in written if ways[identity(text)] > 1), key=lambda t: (identity(t), t)):
            yield Finding("spellings", f"Spellings taken for one player each: {listing(list(map(repr, alike)), 20)}.")
        cells = {name: np.isnan(values[figures.rows]).sum() for name, values in self._columns.items()}
        if counts := [f"{name} ({count:,})" for name, count in cells.items() if count]:
            yield Finding("missing_cells", f"Missing cells, whose rows do not count for them: {listing(counts, 20)}.")
        gaps = zip(figures.features, np.isnan(figures.raw).sum(axis=0), strict=True)
        if counts := [f"{name} ({count:,})" for name, count in gaps if count]:
            yield Finding("missing_values", f"Players with no figure, given the fitted mean: {listing(counts, 20)}.")


def _players(spellings: pa.DictionaryArray) -> tuple[pa.Array, NDArray[np.intp]]:
    """The players' ids in order, and each row's place among them. An id is the name as it was first spelt."""
    first: dict[str, str] = {}
    ids = [first.setdefault(identity(text), text) for text in spellings.dictionary.to_pylist()]
    places = {player_id: place for place, player_id in enumerate(sorted(first.values()))}
    by_spelling = np.array([places[player_id] for player_id in ids], np.intp)
    return pa.array(list(places), pa.string()), by_spelling[spellings.indices.to_numpy()]


def _feature(name: str, formula: Formula) -> Feature:
    above = " + ".join(formula.sum + formula.mean)
    description = f"Mean {above} a match" if formula.mean else f"Total {above}"
    description += f" over total {' + '.join(formula.per)}" if formula.per else ""
    description += f", times {formula.scale:g}." if formula.scale != 1 else "."
    title = formula.title or (name[0].upper() + name[1:]).replace("_", " ")
    return Feature(name, title, formula.unit, description, formula.high, formula.low)
