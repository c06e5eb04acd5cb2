"""One model's sums, means and ratios on any day."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache, reduce

import numpy as np
import pyarrow as pa

from eigenscout.core.features import Convention, Feature, FeatureTable, FittedRows
from eigenscout.core.matches import Finding, Match, RowLoader
from eigenscout.core.table import SAMPLE
from eigenscout.errors import TooLittleDataError
from eigenscout.sheets.cells import Floats, Mask
from eigenscout.sheets.missing import count_gaps, fill_with_means
from eigenscout.sheets.samples import whole_samples
from eigenscout.sheets.sheet import listing
from eigenscout.sports.matchtable.figures import load_figures
from eigenscout.sports.matchtable.percentages import Percentages
from eigenscout.sports.matchtable.players import Players
from eigenscout.sports.matchtable.settings import Formula, MatchTable, TableModel


@dataclass(frozen=True)
class _Totals:
    """Of the players who appear in a window, and the features that some fitted player has."""

    rows: slice
    present: Mask
    sample: Floats
    fitted: Mask
    features: tuple[str, ...]
    raw: Floats


class TableTimeline:
    """Each day is summed afresh from its own rows, in one order, so no later match can move its last bit."""

    convention = Convention()

    def __init__(
        self, name: str, model: TableModel, settings: MatchTable, matches: Sequence[Match], load: RowLoader
    ) -> None:
        self.matches = matches
        self._name, self._model, self._settings = name, model, settings
        self._days = [match.day for match in matches]
        stored = load_figures(name, model.columns, settings, matches, load)
        self._first_rows, self._columns = stored.first_rows, stored.columns
        self._players, self._shown = Players(stored.players, settings.renamed), stored.players
        plain = {name: values for name, values in self._columns.items() if not settings.vocabulary.unit_of(name)}
        self._percentages = Percentages(plain, matches, self._first_rows)
        self._with_gaps = frozenset(name for name, values in self._columns.items() if np.isnan(values).any())
        self._has_figure = reduce(np.logical_or, (~np.isnan(values) for values in self._columns.values()))

    def window_start(self, day: date) -> date:
        """The window ends on the last match day, so a day without matches changes nothing."""
        played = bisect_right(self._days, day)
        if not played or not self._model.window_days:
            return date.min
        return self._days[played - 1] - timedelta(self._model.window_days - 1)

    def fitted_rows(self, day: date) -> FittedRows:
        totals = self._totals(day)
        return FittedRows(totals.features, fill_with_means(totals.raw, totals.fitted)[totals.fitted])

    def table(self, day: date) -> FeatureTable:
        totals, model = self._totals(day), self._model
        unit = model.sample or "matches"
        if totals.fitted.sum() < 2:
            raise TooLittleDataError(
                f"Model '{self._name}' needs two players with {model.min_sample:g} {unit} by {day}, and has "
                f"{totals.fitted.sum()}. Lower `min_sample`, or add matches."
            )
        if not totals.features:
            raise TooLittleDataError(f"Model '{self._name}' has no figures by {day}: its columns are empty so far.")
        findings = (*self._players.review(totals.rows), *self._findings(totals))
        latest = np.zeros(len(totals.present), np.int32)
        positions = np.arange(totals.rows.start, totals.rows.stop, dtype=np.int32)
        np.maximum.at(latest, self._players.of_row[totals.rows], positions)
        shown = self._shown.take(latest[totals.present])
        players = pa.table(
            {
                "player_id": self._players.ids.filter(totals.present),
                "player": shown["player"].cast(pa.string()),
                "team": shown["team"].cast(pa.string()),
                SAMPLE: whole_samples(totals.sample),
                "fitted": totals.fitted,
            }
        )
        first = self._days[bisect_left(self._days, self.window_start(day))]
        return FeatureTable(
            self._name,
            tuple(_feature(name, model.features[name]) for name in totals.features),
            players,
            totals.raw,
            fill_with_means(totals.raw, totals.fitted),
            findings=findings,
            sample_unit=unit,
            scope=f"Matches from {first}",
            last_match_day=self._days[bisect_right(self._days, day) - 1],
        )

    def _totals(self, day: date) -> _Totals:
        span = bisect_left(self._days, self.window_start(day)), bisect_right(self._days, day)
        self._percentages.refuse_a_mix(slice(*span))
        rows = slice(*(int(self._first_rows[at]) for at in span))
        player = self._players.of_row[rows]
        present = np.bincount(player, minlength=len(self._players.ids)) > 0

        def total(values: Floats | Mask) -> Floats:
            return np.bincount(player, values, len(present))[present].astype(np.float64)

        @cache  # many features share a denominator
        def total_of(names: tuple[str, ...], needing: frozenset[str]) -> Floats:
            """The sum of these columns, or without any the number of rows, over the rows that have all of `needing`."""
            values = reduce(np.add, [self._columns[name][rows] for name in names] or [np.ones(len(player))])
            for name in needing:
                values = np.where(np.isnan(self._columns[name][rows]), 0, values)
            return total(values)

        raw = np.full((present.sum(), len(self._model.features)), np.nan)
        for at, formula in enumerate(self._model.features.values()):
            # A row that lacks a cell on either side of a ratio counts on neither.
            needing = self._with_gaps.intersection(formula.columns)
            above, below = total_of(formula.sum + formula.mean, needing), total_of(formula.per, needing)
            divisor = below if formula.per or formula.mean else 1
            np.divide(formula.scale * above, divisor, out=raw[:, at], where=below != 0)
        if name := self._model.sample:
            sample = total_of((name,), self._with_gaps & {name})
        else:  # a match counts for those who have a figure in it
            sample = total(self._has_figure[rows])
        fitted = (sample >= self._model.min_sample) & ~np.isnan(raw).all(axis=1)
        defined = np.isfinite(raw[fitted]).sum(axis=0) > 0
        features = tuple(name for name, keep in zip(self._model.features, defined, strict=True) if keep)
        return _Totals(rows, present, sample, fitted, features, raw[:, defined])

    def _findings(self, totals: _Totals) -> Iterator[Finding]:
        if undefined := [name for name in self._model.features if name not in totals.features]:
            yield Finding("column_left_out", f"Left out (no fitted player has a figure): {listing(undefined, 50)}.")
        columns = {name: values[totals.rows] for name, values in self._columns.items()}
        for unit in self._settings.vocabulary.units:
            if names := [name for name in columns if unit.is_header(name) and np.any(columns[name] % 1 > 0)]:
                yield Finding(unit.name, f"Read as {unit.name}, so that {unit.example}: {listing(names)}.")
        if gaps := count_gaps((name, columns[name]) for name in columns if name in self._with_gaps):
            yield Finding("missing_cells", f"Missing cells, whose rows do not count for them: {gaps}.")
        if gaps := count_gaps(zip(totals.features, totals.raw.T, strict=True)):
            yield Finding("missing_values", f"Players with no figure, given the fitted mean: {gaps}.")


def _feature(name: str, formula: Formula) -> Feature:
    above = " + ".join(formula.sum + formula.mean)
    description = f"Mean {above} a match" if formula.mean else f"Total {above}"
    description += f" over total {' + '.join(formula.per)}" if formula.per else ""
    description += f", times {formula.scale:g}." if formula.scale != 1 else "."
    title = formula.title or (name[0].upper() + name[1:]).replace("_", " ")
    return Feature(name, title, formula.unit, description, formula.high, formula.low, better=formula.better)
