"""The `batting` and `bowling` tables: season totals as of any day."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from eigenscout.core.matches import Match, RowLoader
from eigenscout.core.table import Table
from eigenscout.sports.cricket.seasons import match_years
from eigenscout.sports.cricket.tables import BATTING, BOWLING

_BATTING = ("innings", "dismissals", "runs", "balls", "fours", "sixes", "dots")
_BOWLING = ("innings", "balls", "runs", "wickets", "dots")


class SeasonTotals:
    """Cards are grouped once. A day's totals are then sums over the cards up to that day."""

    def __init__(self, matches: Sequence[Match], load: RowLoader) -> None:
        self._days = [match.day for match in matches]
        self._cards = load(matches, "cards")
        self._match = self._cards["match"].to_numpy()
        self._years = np.array(match_years(matches))
        seasons = sorted({(match.competition, match.season) for match in matches})
        season_numbers = {season: number for number, season in enumerate(seasons)}
        self._season = np.array([season_numbers[match.competition, match.season] for match in matches])
        season = self._season[self._match]
        self._player, ids = _sorted_codes(self._cards["player_id"])
        team, teams = _sorted_codes(self._cards["team"])
        shape = (len(ids), len(seasons), len(teams))
        groups, self._group = np.unique(np.ravel_multi_index((self._player, season, team), shape), return_inverse=True)
        self._group_player, self._group_season, group_team = np.unravel_index(groups, shape)
        self._keys = {
            "player_id": ids.take(self._group_player),
            "competition": pa.array([competition for competition, _ in seasons]).take(self._group_season),
            "season": pa.array([label for _, label in seasons]).take(self._group_season),
            "team": teams.take(group_team),
        }

    def __call__(self, day: date) -> dict[Table, pa.Table]:
        played = bisect_right(self._days, day)
        cards = int(np.searchsorted(self._match, played))
        years = np.zeros(self._season.max() + 1, np.int64)
        np.maximum.at(years, self._season[:played], self._years[:played])
        latest_card = np.zeros(self._player.max() + 1, np.int64)
        np.maximum.at(latest_card, self._player[:cards], np.arange(cards))
        names = self._cards["player"].take(latest_card).combine_chunks().take(self._group_player)

        def total(column: str) -> NDArray[np.int64]:
            amounts = self._cards[column].to_numpy()[:cards]
            return np.bincount(self._group[:cards], amounts, len(names)).astype(np.int64)

        batting = {column: total(column) for column in _BATTING}
        batting["not_outs"] = batting["innings"] - batting["dismissals"]
        bowling = {column: total(f"bowling_{column}") for column in _BOWLING}
        keys = {**self._keys, "player": names, "year": years[self._group_season]}
        return {
            table: table.build(keys | sums).filter(sums["innings"] > 0)
            for table, sums in ((BATTING, batting), (BOWLING, bowling))
        }


def _sorted_codes(column: pa.ChunkedArray) -> tuple[NDArray[np.int32], pa.Array]:
    values = column.unique().sort()
    return pc.index_in(column, values).to_numpy(), values
