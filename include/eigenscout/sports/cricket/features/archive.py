"""A model's matches by year, read from the store only when a day needs them."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from functools import lru_cache, partial

import pyarrow as pa

from eigenscout.core.cohort import Cohort
from eigenscout.core.matches import Match, RowLoader
from eigenscout.sports.cricket.cohorts import other_leagues_of
from eigenscout.sports.cricket.features.discipline import DISCIPLINES
from eigenscout.sports.cricket.features.par import YearTotals, total_year
from eigenscout.sports.cricket.features.spells import Year, read_years
from eigenscout.sports.cricket.seasons import match_years
from eigenscout.sports.cricket.settings import CricketModel

EVIDENCE_YEARS = 7  # with `recency`, a player's record counts this far back even if the window is shorter


class Archive:
    def __init__(
        self, model: CricketModel, cohort: Cohort, matches: Sequence[Match], load: RowLoader, styles: Mapping[str, str]
    ) -> None:
        self._model, self._cohort = model, cohort
        self.other_leagues = other_leagues_of(model, cohort, matches)
        leagues = (cohort, *self.other_leagues.values())
        self.matches = [match for match in matches if any(league.holds(match) for league in leagues)]
        year_of = dict(zip((match.digest for match in matches), match_years(matches), strict=True))
        self._by_year: dict[int, list[Match]] = defaultdict(list)
        self._cohort_opens: dict[int, date] = {}
        for match in self.matches:
            year = year_of[match.digest]
            self._by_year[year].append(match)
            if year not in self._cohort_opens and cohort.holds(match):
                self._cohort_opens[year] = match.day
        self._evidence_years = max(model.years, EVIDENCE_YEARS * model.recency)
        self._read = partial(read_years, load=load, discipline=DISCIPLINES[model.kind], cohort=cohort, styles=styles)
        self._years: dict[int, Year] = {}
        # From night to night only the latest year changes.
        self._totals = lru_cache(self._evidence_years + 4)(
            lambda year, count: total_year(self._years[year].head(count), adjust=model.adjust)
        )

    def window(self, day: date) -> dict[int, list[Match]]:
        """The matches that decide who is on the map, and make up the scorecard figures."""
        return self._latest(day, self._model.years)

    def own_matches(self, day: date, years: int) -> dict[int, list[Match]]:
        """The cohort's matches in its latest years up to a day."""
        own = {year: list(filter(self._cohort.holds, matches)) for year, matches in self._latest(day, years).items()}
        return {year: matches for year, matches in own.items() if matches}

    def evidence(self, day: date) -> dict[int, list[Match]]:
        """The window's matches, and the earlier ones that inform the estimates."""
        return self._latest(day, self._evidence_years)

    def totals(self, day: date) -> dict[int, YearTotals]:
        played = self.evidence(day)
        if unread := [year for year in played if year not in self._years]:
            self._years.update(zip(unread, self._read([self._by_year[year] for year in unread]), strict=True))
            pa.default_memory_pool().release_unused()  # what reading has freed, before the fits take as much again
        return {year: self._totals(year, len(matches)) for year, matches in played.items()}

    def _latest(self, day: date, years: int) -> dict[int, list[Match]]:
        """The matches of the cohort's latest years up to a day. Other leagues count from the first of them on."""
        own = sorted(year for year, opens in self._cohort_opens.items() if opens <= day)[-years:]
        return {
            year: matches[: bisect_right(matches, day, key=lambda match: match.day)]
            for year, matches in sorted(self._by_year.items())
            if own and year >= own[0] and matches[0].day <= day
        }
