"""A batting or bowling model's feature table on any day."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eigenscout.core.cohort import Cohort
from eigenscout.core.features import FeatureTable, FittedRows
from eigenscout.core.matches import Match
from eigenscout.errors import ConfigError, TooLittleDataError
from eigenscout.sports.cricket.competitions import current_name
from eigenscout.sports.cricket.features import findings
from eigenscout.sports.cricket.features.archive import Archive
from eigenscout.sports.cricket.features.arrays import COHORT, OVERALL, UNKNOWN_KIND, Flags, ratio
from eigenscout.sports.cricket.features.catalogue import PHASE_NAMES, CricketFeature
from eigenscout.sports.cricket.features.discipline import DISCIPLINES
from eigenscout.sports.cricket.features.estimates import Estimates
from eigenscout.sports.cricket.features.evidence import gather
from eigenscout.sports.cricket.features.figures import FeatureValues
from eigenscout.sports.cricket.features.identity import identify
from eigenscout.sports.cricket.features.impact import impact
from eigenscout.sports.cricket.features.par import YearTotals, total_year
from eigenscout.sports.cricket.features.roles import Habits
from eigenscout.sports.cricket.rules import PHASES
from eigenscout.sports.cricket.settings import CricketModel

FEWEST_FITTED = 3
EVIDENCE_YEARS = 7  # with `recency`, a player's record counts this far back even if the window is shorter
# A player who is near the line between two roles would cross it night after night. So the roles of fitted
# players are reviewed at a year's first match, and when it has had these shares of the last year's matches.
ROLE_REVIEWS = (0, 0.33, 0.66, 0.93)
FIRST_YEAR_MATCHES = 60  # stands for the year before a cohort's first


@dataclass(frozen=True)
class _Day:
    window: dict[int, list[Match]]  # the matches that decide who is on the map, and make up the scorecard figures
    years: dict[int, YearTotals]
    estimates: Estimates
    features: tuple[CricketFeature, ...]
    obstacles: dict[str, str]  # why each of the other wanted features is left out
    fitted: Flags


class CricketTimeline:
    def __init__(self, name: str, model: CricketModel, archive: Archive, other_leagues: Mapping[str, Cohort]) -> None:
        self._name, self._model, self._archive, self._other_leagues = name, model, archive, other_leagues
        self._cohort, self._lineups, players = archive.cohort, archive.lineups, archive.players
        self._discipline = discipline = DISCIPLINES[model.kind]
        self.matches, self.convention = archive.matches, discipline.convention
        styles = {"batter": players.batting, "bowler": players.bowling} if players else {"batter": {}, "bowler": {}}
        self._styles, self._has_styles = styles[discipline.player], any(styles.values())
        opponents = pa.array(map(styles[discipline.opponent].get, self._lineups.id.values.to_pylist()), pa.string())
        self._kinds = pc.index_in(opponents, pa.array(discipline.opponent_styles)).fill_null(UNKNOWN_KIND).to_numpy()
        known = discipline.features
        self._wanted = [known[name] for name in model.features] or [one for one in known.values() if one.default]
        self._evidence_years = max(model.years, EVIDENCE_YEARS * model.recency)
        self._on = lru_cache(6)(self._estimate)
        self._totals = lru_cache(self._evidence_years + 4)(self._total)  # from night to night only the latest changes

    def window_start(self, day: date) -> date:
        return self._archive.first_day(day, self._evidence_years)

    def fitted_rows(self, day: date) -> FittedRows:
        today = self._on(day)
        if today is None or not today.features:
            return FittedRows(tuple(feature.name for feature in self._wanted), np.empty((0, len(self._wanted))))
        names = tuple(feature.name for feature in today.features)
        return FittedRows(names, FeatureValues(today.estimates, today.features).value[today.fitted])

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
        estimates, features = today.estimates, today.features
        left_out = tuple(findings.features_left_out(today.obstacles))
        if not features:
            reasons = " ".join(finding.detail for finding in left_out)
            raise ConfigError(f"Model '{self._name}' has no feature to fit. {reasons} Choose other `features`.")
        own = self._archive.own_matches(day, self._model.years)
        figures = FeatureValues(estimates, features)
        noise = figures.noise()
        return FeatureTable(
            model=self._name,
            features=features,
            players=self._players(today, day),
            raw=figures.raw(estimates.evidence.scorecard),
            raw_elsewhere=figures.raw(estimates.evidence.elsewhere) if self._model.other_leagues else None,
            value=figures.value,
            above_par=figures.above_par,
            samples=figures.samples(),
            noise=noise,
            reliability=figures.reliability(noise, today.fitted),
            last_match_day=own[max(own)][-1].day,
            findings=(
                *left_out,
                *findings.unknown_styles(estimates, features),
                *findings.thin_leagues(self._other_leagues, today.window, today.years),
            ),
            sample_unit="balls",
            scope=self._scope(own),
        )

    def _estimate(self, day: date) -> _Day | None:
        window, played = (self._archive.latest(day, years) for years in (self._model.years, self._evidence_years))
        self._archive.read(played)
        years = {year: self._totals(year, len(matches)) for year, matches in played.items()}
        if not any(years[year].balls[:, COHORT].any() for year in window):
            return None
        evidence = gather(years, min(window), self._model, self._lineups.id.values)
        estimates = Estimates(evidence, self._model, self._styles)
        obstacles = {one.name: obstacle for one in self._wanted if (obstacle := self._obstacle(one, estimates))}
        features = tuple(feature for feature in self._wanted if feature.name not in obstacles)
        fitted = (evidence.scorecard.balls[:, OVERALL] >= self._model.min_balls) & ~evidence.visitor
        return _Day(window, years, estimates, features, obstacles, fitted)

    def _total(self, year: int, matches: int) -> YearTotals:
        so_far = self._archive.read([year])[year].head(matches)
        took_part = self._lineups.figures[self._discipline.innings][so_far.cards.row] > 0
        return total_year(so_far, self._discipline, took_part, self._kinds[so_far.ids], adjust=self._model.adjust)

    def _obstacle(self, feature: CricketFeature, estimates: Estimates) -> str | None:
        """Why a feature cannot be worked out, if so."""
        if feature.split in PHASE_NAMES and self._cohort.format not in PHASES:
            return f"The format {self._cohort.format} has no phases"
        if estimates.share_of_balls(feature.split) > 0:
            return None
        if feature.split in PHASE_NAMES:
            return f"No ball has been bowled in the {PHASE_NAMES[feature.split]} yet"
        if not self._has_styles:
            return "There is no players table (--players)"
        return "The players table knows no such opponent in these matches"

    def _scope(self, own: dict[int, list[Match]]) -> str:
        names = {current_name(match.competition) for matches in own.values() for match in matches}
        whom = " + ".join(sorted(names)) if len(names) <= 3 else str(self._cohort)
        return f"{whom}, {min(own)}" + (f"–{max(own) % 100:02}" if len(own) > 1 else "")

    def _players(self, today: _Day, day: date) -> pa.Table:
        evidence = today.estimates.evidence
        balls = evidence.scorecard.balls[:, OVERALL].astype(np.int64)
        columns = identify(evidence, today.window, self._lineups)
        columns |= {"balls": pa.array(balls), "fitted": pa.array(today.fitted)}
        if self._model.other_leagues:
            columns["balls_elsewhere"] = pa.array(evidence.elsewhere.balls[:, OVERALL].astype(np.int64))
        if self._cohort.format in PHASES:
            review = self._on(self._last_review(day)) or today
            reviewed = zip(self._roles(review).items(), review.fitted, strict=True)
            roles = self._roles(today) | dict(role for role, fitted in reviewed if fitted)
            columns["role"] = pa.array([roles[player] for player in evidence.ids], pa.string(), mask=balls == 0)
        value, error = impact(today.estimates, (today.years[year].year for year in today.window), self._cohort.format)
        columns |= {"impact": pa.array(value, mask=balls == 0), "impact_se": pa.array(error, mask=balls == 0)}
        return pa.table(columns | self._archive.profiles.columns(pa.table(columns), day))

    def _last_review(self, day: date) -> date:
        *last_year, this_year = self._archive.own_matches(day, 2).values()
        usual = len(last_year[0]) if last_year else FIRST_YEAR_MATCHES
        return max(this_year[at].day for share in ROLE_REVIEWS if (at := int(share * usual)) < len(this_year))

    def _roles(self, today: _Day) -> dict[str, str]:
        estimates, usage = today.estimates, today.estimates.evidence.usage
        visitor, level = estimates.evidence.visitor, estimates.evidence.performance.level
        rates = (estimates.shrunk.expected - usage.league_par)[:, OVERALL] - level * visitor[:, None]
        habits = Habits(
            phase_use=ratio(estimates.shares.value, [estimates.share_of_balls(phase) for phase in PHASE_NAMES]),
            rates=dict(zip(self._discipline.counts, rates.T, strict=True)),
            makeshift=estimates.shrunk.skills.makeshift,
            balls=usage.balls[:, OVERALL],
            visitor=visitor,
            styles=estimates.styles,
        )
        return dict(zip(estimates.evidence.ids, self._discipline.roles(habits), strict=True))
