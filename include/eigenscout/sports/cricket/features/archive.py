"""A model's matches by year, read from the store only when a day needs them."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date

import numpy as np

from eigenscout.core.cohort import INTERNATIONALS, Cohort
from eigenscout.core.matches import Match, RowLoader
from eigenscout.sports.cricket.features.spells import CARD_COLUMNS, DELIVERY_COLUMNS, OverTotals, reduce_to_spells
from eigenscout.sports.cricket.features.window import Window
from eigenscout.sports.cricket.rules import PHASES
from eigenscout.sports.cricket.seasons import season_years
from eigenscout.sports.cricket.settings import ALL_LEAGUES, CricketModel


class Archive:
    def __init__(
        self, model: CricketModel, cohort: Cohort, matches: Sequence[Match], load: RowLoader, styles: Mapping[str, str]
    ) -> None:
        self._model, self._cohort, self._load, self._styles = model, cohort, load, styles
        self._others = {name.casefold() for name in model.other_leagues}
        phases = PHASES.get(cohort.format)
        self._phase_of = np.digitize(range(phases.overs), [phases.middle, phases.death]) if phases else np.zeros(1, int)

        kind = Cohort((), cohort.format, cohort.gender)
        self.matches = [m for m in matches if cohort.holds(m) or (self._others and kind.holds(m) and self.asked_by(m))]
        year_of = season_years(matches)
        self._by_year: dict[int, list[Match]] = defaultdict(list)
        self._cohort_opens: dict[int, date] = {}
        for match in self.matches:
            year = year_of[match.competition, match.season]
            self._by_year[year].append(match)
            if year not in self._cohort_opens and cohort.holds(match):
                self._cohort_opens[year] = match.day
        self._spells: dict[int, OverTotals] = {}
        self._latest: dict[tuple[int, ...], Window] = {}

    def asked_by(self, match: Match) -> set[str]:
        """The entries of `other_leagues`, in lower case, that cover a match."""
        names = (ALL_LEAGUES, match.competition, INTERNATIONALS if match.international else "")
        return self._others.intersection(name.casefold() for name in names)

    def cohort_years(self, day: date) -> list[int]:
        return sorted(year for year, opens in self._cohort_opens.items() if opens <= day)[-self._model.years :]

    def played(self, day: date) -> dict[int, list[Match]]:
        """The matches that count on a day, by year. Other leagues count from the cohort's first year on."""
        own = self.cohort_years(day)
        return {
            year: matches[: bisect_right(matches, day, key=lambda match: match.day)]
            for year, matches in sorted(self._by_year.items())
            if own and year >= own[0] and matches[0].day <= day
        }

    def window(self, played: Mapping[int, Sequence[Match]]) -> Window:
        """Good until the next call."""
        years = tuple(played)
        if years not in self._latest:
            if not self._spells.keys() >= set(years):
                # Each read has a fixed cost, and whoever needs a second window is walking through history.
                self._read(sorted(self._by_year.keys() - self._spells.keys()) if self._spells else years)
            sides = 2 if self._others else 1
            self._latest = {years: Window([self._spells[year] for year in years], sides, self._phase_of)}
        self._latest[years].advance([len(matches) for matches in played.values()])
        return self._latest[years]

    def _read(self, years: Sequence[int]) -> None:
        kind, matches = self._model.kind, [match for year in years for match in self._by_year[year]]
        cards = self._load(matches, "cards", CARD_COLUMNS[kind])
        deliveries = self._load(matches, "deliveries", DELIVERY_COLUMNS[kind])
        edges = np.cumsum([0, *(len(self._by_year[year]) for year in years)])
        card_edges, ball_edges = (np.searchsorted(rows["match"].to_numpy(), edges) for rows in (cards, deliveries))
        for at, year in enumerate(years):
            self._spells[year] = reduce_to_spells(
                kind,
                self._by_year[year],
                cards[card_edges[at] : card_edges[at + 1]],
                deliveries[ball_edges[at] : ball_edges[at + 1]],
                cohort=self._cohort,
                overs=len(self._phase_of),
                styles=self._styles,
            )
