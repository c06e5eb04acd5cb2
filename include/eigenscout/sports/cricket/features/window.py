"""The years that count on a day, on one numbering of players and leagues so that their sums add up."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from eigenscout.sports.cricket.features.par import YearSums, sum_year
from eigenscout.sports.cricket.features.spells import Indices, OverTotals


class Window:
    """`ids` and `leagues` are sorted. They may hold names from later in a year, whose sums are still zero."""

    def __init__(self, years: Sequence[OverTotals], sides: int, phase_of: Indices) -> None:
        self.ids = np.unique(np.concatenate([year.ids for year in years]))
        self.leagues = np.unique(np.concatenate([year.leagues for year in years]))
        self._years = [self._renumbered(year) for year in years]
        self._shape, self._phase_of = (sides, len(self.ids), len(self.leagues)), phase_of
        self.sums: list[YearSums] = []

    def advance(self, played: Sequence[int]) -> None:
        """Bring `sums` to the first `played` matches of each year. A year with no news is not summed again."""
        known = dict(enumerate(self.sums))
        self.sums = [
            known[at] if known and known[at].matches == count else sum_year(year, count, self._shape, self._phase_of)
            for at, (year, count) in enumerate(zip(self._years, played, strict=True))
        ]

    def cards(self, column: str) -> Indices:
        """A column of the cards that count, year after year."""
        pairs = zip(self._years, self.sums, strict=True)
        return np.concatenate([getattr(year.cards, column)[: len(sums.card_balls)] for year, sums in pairs])

    def names(self) -> pa.Table:
        """The player and team on each of those cards."""
        pairs = zip(self._years, self.sums, strict=True)
        return pa.concat_tables([year.cards.names[: len(sums.card_balls)] for year, sums in pairs])

    def _renumbered(self, year: OverTotals) -> OverTotals:
        player = np.searchsorted(self.ids, year.ids)[year.cards.player]
        league = np.searchsorted(self.leagues, year.leagues)[year.cards.league]
        return replace(
            year, ids=self.ids, leagues=self.leagues, cards=replace(year.cards, player=player, league=league)
        )
