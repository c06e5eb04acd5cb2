"""The matches of a cohort and its other leagues by year, read from the store only when a day needs them."""

import threading
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection
from datetime import date
from functools import cache

import numpy as np

from eigenscout.core.cohort import Cohort
from eigenscout.core.matches import Match
from eigenscout.sports.cricket.features.matchups import Year, read_years
from eigenscout.sports.cricket.lineups import Lineups
from eigenscout.sports.cricket.players import PlayersTable
from eigenscout.sports.cricket.profiles import Profiles


class Archive:
    """Models of the same matches share one, each from its own thread."""

    def __init__(
        self, cohort: Cohort, other_leagues: Collection[Cohort], lineups: Lineups, players: PlayersTable | None
    ) -> None:
        self.cohort, self.lineups, self.players = cohort, lineups, players
        self.matches: list[Match] = []
        self._positions: dict[int, list[int]] = defaultdict(list)  # by year, among the lineups' matches
        self._by_year: dict[int, list[Match]] = defaultdict(list)
        self._cohort_opens: dict[int, date] = {}
        for at, (match, year) in enumerate(zip(lineups.matches, lineups.years.tolist(), strict=True)):
            if cohort.holds(match):
                self._cohort_opens.setdefault(year, match.day)
            elif not (other_leagues and any(league.holds(match) for league in other_leagues)):
                continue
            self.matches.append(match)
            self._positions[year].append(at)
            self._by_year[year].append(match)
        self.profiles = Profiles(lineups, np.sort(np.concatenate(list(self._positions.values()))), players)
        self._openings = sorted({*self._cohort_opens.values(), *(all_[0].day for all_ in self._by_year.values())})
        self._years_since = cache(self._count_back)
        self._years: dict[int, Year] = {}
        self._reading = threading.Lock()

    def latest(self, day: date, years: int) -> dict[int, list[Match]]:
        """The matches of the cohort's latest years up to a day. Other leagues count from the first of them on."""
        by_year = {year: self._by_year[year] for year in self._latest_years(day, years)}
        return {year: all_[: bisect_right(all_, day, key=lambda match: match.day)] for year, all_ in by_year.items()}

    def first_day(self, day: date, years: int) -> date:
        return min([self._by_year[year][0].day for year in self._latest_years(day, years)], default=day)

    def own_matches(self, day: date, years: int) -> dict[int, list[Match]]:
        """The cohort's matches in its latest years up to a day."""
        own = {year: list(filter(self.cohort.holds, matches)) for year, matches in self.latest(day, years).items()}
        return {year: matches for year, matches in own.items() if matches}

    def read(self, years: Collection[int]) -> dict[int, Year]:
        with self._reading:
            if unread := {year: np.array(self._positions[year]) for year in years if year not in self._years}:
                self._years.update(zip(unread, read_years(unread.values(), self.lineups, self.cohort), strict=True))
        return self._years

    def _latest_years(self, day: date, years: int) -> list[int]:
        """They change only when a year opens."""
        opened = bisect_right(self._openings, day)
        return self._years_since(self._openings[opened - 1], years) if opened else []

    def _count_back(self, day: date, years: int) -> list[int]:
        own = sorted([year for year, opens in self._cohort_opens.items() if opens <= day])[-years:]
        return sorted([year for year, all_ in self._by_year.items() if own and year >= own[0] and all_[0].day <= day])
