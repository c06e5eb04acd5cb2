"""A batting or bowling model's feature table on any day."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import chain

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from eigenscout.core.cohort import Cohort
from eigenscout.core.features import FeatureTable, FittedRows
from eigenscout.core.matches import Finding, Match, RowLoader
from eigenscout.errors import ConfigError, TooLittleDataError
from eigenscout.sports.cricket.cohorts import resolve_competitions
from eigenscout.sports.cricket.features.archive import Archive
from eigenscout.sports.cricket.features.catalogue import CATALOGUE, CONVENTIONS, OPPONENTS, PHASE_NAMES, Formula
from eigenscout.sports.cricket.features.estimates import Estimates
from eigenscout.sports.cricket.features.evidence import gather
from eigenscout.sports.cricket.features.identity import identify
from eigenscout.sports.cricket.features.roles import batting_roles, bowling_roles
from eigenscout.sports.cricket.features.spells import Indices
from eigenscout.sports.cricket.features.window import Window
from eigenscout.sports.cricket.players import PlayersTable
from eigenscout.sports.cricket.rules import PHASES
from eigenscout.sports.cricket.settings import ALL_LEAGUES, CricketModel

YEARLY_FADE = 0.75  # the weight of a year against the one after it
FEWEST_FITTED = 3
LOW_STYLE_COVERAGE = 0.8
UNEVEN_LEVELS = 0.1  # the standard deviation, in runs a ball, of the strength of fitted players' leagues


@dataclass(frozen=True)
class _Day:
    played: dict[int, list[Match]]
    window: Window
    estimates: Estimates
    features: tuple[Formula, ...]
    balls: Indices
    fitted: NDArray[np.bool_]


class CricketTimeline:
    def __init__(
        self,
        name: str,
        model: CricketModel,
        cohort: Cohort,
        matches: Sequence[Match],
        load: RowLoader,
        players: PlayersTable | None,
    ) -> None:
        self._name, self._model, self._cohort, self._admitted, self._players = name, model, cohort, matches, players
        styles = {} if players is None else players.bowling if model.kind == "batting" else players.batting
        self._archive = Archive(model, cohort, matches, load, styles)
        known = CATALOGUE[model.kind]
        self._wanted = [known[name] for name in model.features] or [one for one in known.values() if one.default]
        self.matches = self._archive.matches
        self.convention = CONVENTIONS[model.kind]

    def window_start(self, day: date) -> date:
        return min((matches[0].day for matches in self._archive.played(day).values()), default=day)

    def fitted_rows(self, day: date) -> FittedRows:
        today = self._on(day)
        if today is None or not today.features:
            return FittedRows(tuple(feature.name for feature in self._wanted), np.empty((0, len(self._wanted))))
        names = tuple(feature.name for feature in today.features)
        return FittedRows(names, today.estimates.value(today.features)[today.fitted])

    def table(self, day: date) -> FeatureTable:
        today = self._on(day)
        if today is None:
            raise TooLittleDataError(
                f"Model '{self._name}' has no play by {day} in {self._cohort}. Choose a later date."
            )
        if (fitted := today.fitted.sum()) < FEWEST_FITTED:
            raise TooLittleDataError(
                f"Model '{self._name}' needs {FEWEST_FITTED} players with {self._model.min_balls} balls or more, "
                f"and by {day} it has {fitted}. Lower `min_balls`, or add matches."
            )
        left_out = tuple(self._left_out(today.estimates))
        if not today.features:
            reasons = " ".join(finding.detail for finding in left_out)
            raise ConfigError(f"Model '{self._name}' has no feature to fit. {reasons} Choose other `features`.")
        return FeatureTable(
            model=self._name,
            features=today.features,
            players=self._players_of(today),
            raw=today.estimates.raw(today.features),
            value=today.estimates.value(today.features),
            noise=today.estimates.noise(today.features),
            findings=(*left_out, *self._unknown_styles(today), *self._absent_leagues(today, day), *_uneven(today)),
            sample_unit="balls",
            scope=self._scope(today, day),
        )

    def _on(self, day: date) -> _Day | None:
        if not (played := self._archive.played(day)):
            return None
        window = self._archive.window(played)
        if not any(year.counts[0, 0].any() for year in window.sums):
            return None
        fade = YEARLY_FADE if self._model.recency else 1.0
        evidence = gather(window, [fade ** (max(played) - year) for year in played], adjust=self._model.adjust)
        estimates = Estimates(evidence, self._model)
        features = tuple(feature for feature in self._wanted if not self._obstacle(feature, estimates))
        balls = evidence.scorecard[0].sum(axis=1).astype(np.int64)
        return _Day(played, window, estimates, features, balls, (balls >= self._model.min_balls) & ~evidence.visitor)

    def _obstacle(self, feature: Formula, estimates: Estimates) -> str | None:
        """Why a feature cannot be worked out, if so."""
        if feature.split in PHASE_NAMES and self._cohort.format not in PHASES:
            return f"The format {self._cohort.format} has no phases"
        if estimates.share_of_balls(feature.split) > 0:
            return None
        if feature.split in PHASE_NAMES:
            return f"No ball has been bowled in the {PHASE_NAMES[feature.split]} yet"
        if self._players is None:
            return "There is no players table (--players)"
        return "The players table knows no such opponent in these matches"

    def _left_out(self, estimates: Estimates) -> Iterator[Finding]:
        names = defaultdict(list)
        for feature in self._wanted:
            if obstacle := self._obstacle(feature, estimates):
                names[obstacle].append(feature.name)
        for obstacle, features in names.items():
            yield Finding("features_left_out", f"{obstacle}, so these are left out: {', '.join(features)}.")

    def _unknown_styles(self, today: _Day) -> Iterator[Finding]:
        kinds = OPPONENTS[self._model.kind]
        known = sum(map(today.estimates.share_of_balls, kinds))
        if known < LOW_STYLE_COVERAGE and any(feature.split in kinds for feature in today.features):
            detail = f"The players table tells {' from '.join(kinds)} on only {known:.0%} of balls. Add newer players."
            yield Finding("unknown_styles", detail)

    def _absent_leagues(self, today: _Day, day: date) -> Iterator[Finding]:
        """A finding and not an error, since a backfill may reach back to before a league began."""
        wanted = [name for name in self._model.other_leagues if name.casefold() != ALL_LEAGUES]
        if not wanted:
            return
        examples = {(m.competition, m.international): m for m in chain.from_iterable(today.played.values())}
        seen = set().union(*map(self._archive.asked_by, examples.values()))
        for name in (name for name in wanted if name.casefold() not in seen):
            detail = f"'{name}' has no {self._cohort.gender} {self._cohort.format} match in these years."
            try:
                resolve_competitions([name], [match for match in self._admitted if match.day <= day])
            except ConfigError as error:
                detail = str(error)
            yield Finding("other_leagues", detail)

    def _scope(self, today: _Day, day: date) -> str:
        years = self._archive.cohort_years(day)
        names = {match.competition for year in years for match in today.played[year] if self._cohort.holds(match)}
        whom = " + ".join(sorted(names)) if len(names) <= 3 else str(self._cohort)
        return f"{whom}, {years[0]}" + (f"–{years[-1] % 100:02}" if len(years) > 1 else "")

    def _players_of(self, today: _Day) -> pa.Table:
        columns = identify(today.window, today.estimates.evidence, list(today.played.values()))
        columns |= {"balls": pa.array(today.balls), "fitted": pa.array(today.fitted)}
        if self._model.other_leagues:
            columns["balls_elsewhere"] = pa.array(today.estimates.evidence.all_balls.astype(np.int64) - today.balls)
        if self._cohort.format in PHASES:
            roles = batting_roles if self._model.kind == "batting" else bowling_roles
            columns["role"] = pa.array(roles(today.estimates), pa.string(), mask=today.balls == 0)
        return pa.table(columns)


def _uneven(today: _Day) -> Iterator[Finding]:
    if today.estimates.evidence.level[today.fitted].std() > UNEVEN_LEVELS:
        yield Finding(
            "uneven_leagues",
            "These competitions or countries differ widely in strength. Values are as against their average, "
            "and so can be far from the scorecard. Choose a `competition` for a closer field.",
        )
