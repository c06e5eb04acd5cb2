"""The years that count on a day, on one numbering of players so that their totals add up."""

from collections.abc import Mapping

import numpy as np

from eigenscout.sports.cricket.features.arrays import COHORT, SIDES, Floats
from eigenscout.sports.cricket.features.par import YearTotals

Weights = Mapping[int, float]  # by year


class PooledYears:
    """A row for each player who took part in the window, by id: `codes` are the lineups'.

    A `field` is one of `YearTotals`. `rows` gives each year's players their row, or -1. So a sum has a spare last
    row, which is dropped.
    """

    def __init__(self, years: Mapping[int, YearTotals], window_start: int) -> None:
        self.years = years
        self.window = {year: 1.0 for year in years if year >= window_start}
        self.codes = np.unique(
            np.concatenate([years[year].year.ids[years[year].innings.any(axis=1)] for year in self.window])
        )
        row_of = np.full(max(totals.year.ids.max() for totals in years.values()) + 1, -1)
        row_of[self.codes] = np.arange(len(self.codes))
        self.rows = {year: row_of[totals.year.ids] for year, totals in years.items()}

    def fading(self, fade: float) -> Weights:
        """Earlier years fade as the cohort plays the latest, so that nothing jumps on its first night."""
        *earlier, latest = self.years
        *_, before, so_far = 0, *(totals.cohort_matches for totals in self.years.values())
        unplayed = max(1 - so_far / before, 0) if before else 0
        return {year: fade ** (latest - year - unplayed) for year in earlier} | {latest: 1.0}

    def sum(self, field: str, weights: Weights) -> Floats:
        """(players, sides, ...)"""
        total = np.zeros((len(self.codes) + 1, len(SIDES), *getattr(self.years[max(self.years)], field).shape[2:]))
        for year, weight in weights.items():
            amounts = getattr(self.years[year], field)
            total[self.rows[year], : amounts.shape[1]] += weight * amounts
        return total[:-1]

    def by_year(self, field: str) -> Floats:
        """Unweighted, over all sides and cells: (players, years, ...)."""
        yearly = [np.einsum("psc...->p...", getattr(totals, field)) for totals in self.years.values()]
        table = np.zeros((len(self.codes) + 1, len(yearly), *yearly[0].shape[1:]))
        for at, rows in enumerate(self.rows.values()):
            table[rows, at] = yearly[at]
        return table[:-1]

    def cohort_sum(self, field: str, weights: Weights) -> Floats:
        """Over all of the cohort's play, also by players who have left: (cells, ...)."""
        yearly = (weight * getattr(self.years[year], field)[:, COHORT].sum(axis=0) for year, weight in weights.items())
        return np.asarray(sum(yearly))
