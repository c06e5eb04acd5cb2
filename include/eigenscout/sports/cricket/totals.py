"""The `batting` and `bowling` tables: season totals as of any day."""

from bisect import bisect_right
from datetime import date

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from eigenscout.core.table import Table
from eigenscout.sports.cricket.lineups import Lineups
from eigenscout.sports.cricket.tables import BATTING, BOWLING

_BATTING = ("innings", "dismissals", "runs", "balls", "fours", "sixes", "dots")
_BOWLING = ("innings", "balls", "runs", "wickets", "dots")


class SeasonTotals:
    """Cards are grouped once. A day's totals are then sums over the cards up to that day."""

    def __init__(self, lineups: Lineups) -> None:
        self._lineups = lineups
        seasons = sorted({(match.competition, match.season) for match in lineups.matches})
        season_numbers = {season: number for number, season in enumerate(seasons)}
        self._season = np.array([season_numbers[match.competition, match.season] for match in lineups.matches])
        keys = (lineups.id.codes, self._season[lineups.figures["match"]], lineups.team.codes)
        shape = (len(lineups.id.values), len(seasons), len(lineups.team.values))
        groups, self._group = np.unique(np.ravel_multi_index(keys, shape), return_inverse=True)
        self._group_player, self._group_season, group_team = np.unravel_index(groups, shape)
        self._keys = {
            "player_id": lineups.id.values.take(self._group_player),
            "competition": pa.array([competition for competition, _ in seasons]).take(self._group_season),
            "season": pa.array([label for _, label in seasons]).take(self._group_season),
            "team": lineups.team.values.take(group_team),
        }

    def __call__(self, day: date) -> dict[Table, pa.Table]:
        lineups = self._lineups
        played = bisect_right(lineups.matches, day, key=lambda match: match.day)
        cards = lineups.first_card[played]
        years = np.zeros(self._season.max() + 1, np.int64)
        np.maximum.at(years, self._season[:played], lineups.years[:played])
        latest_card = np.zeros(len(lineups.id.values), np.int64)
        np.maximum.at(latest_card, lineups.id.codes[:cards], np.arange(cards))
        names = lineups.name.at(latest_card[self._group_player])

        def total(column: str) -> NDArray[np.int64]:
            return np.bincount(self._group[:cards], lineups.figures[column][:cards], len(names)).astype(np.int64)

        batting = {column: total(column) for column in _BATTING}
        batting["not_outs"] = batting["innings"] - batting["dismissals"]
        bowling = {column: total(f"bowling_{column}") for column in _BOWLING}
        keys = {**self._keys, "player": names, "year": years[self._group_season]}
        return {
            table: table.build(keys | sums).filter(sums["innings"] > 0)
            for table, sums in ((BATTING, batting), (BOWLING, bowling))
        }
