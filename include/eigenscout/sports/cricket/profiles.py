"""What a selector filters by, as it stood on any day."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import date
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from eigenscout.core.matches import Match, RowLoader
from eigenscout.sports.cricket.players import Biography, PlayersTable

# Even a regular keeper can go a season or two without a stumping.
KEEPING_DAYS = 4 * 365

_UNKNOWN = Biography()


class Profiles:
    """`matches` are those that a model draws on, by day."""

    def __init__(self, matches: Sequence[Match], load: RowLoader, players: PlayersTable | None) -> None:
        self._matches, self._load = matches, load
        self._days = [match.day for match in matches]
        self._biographies = players.biographies if players else {}

    def columns(self, players: pa.Table, day: date) -> dict[str, pa.Array]:
        """The profile of each row of `players`, which has the columns `player_id`, `player` and `team`."""
        ids, teams = players["player_id"].combine_chunks(), players["team"].combine_chunks()
        cards = self._cards[: np.searchsorted(self._cards["match"].to_numpy(), bisect_right(self._days, day))]
        row = pc.index_in(cards["player_id"], ids)
        cards, row = cards.filter(row.is_valid()), row.drop_null().to_numpy()
        played = cards["day"].to_numpy().astype(np.int32)

        def latest(counts: NDArray[np.bool_] | slice) -> pa.Array:
            days = np.full(len(ids), np.iinfo(np.int32).min, np.int32)
            np.maximum.at(days, row[counts], played[counts])
            return pa.array(days, pa.date32(), mask=days == np.iinfo(np.int32).min)

        known = [self._biographies.get(player, _UNKNOWN) for player in ids.to_pylist()]
        stumped = latest(cards["stumped"].to_numpy()).to_pylist()
        return {
            "last_played": latest(slice(None)),
            "last_played_for_team": latest(pc.equal(cards["team"], teams.take(row)).fill_null(False).to_numpy()),
            "keeper": pa.array(
                one.keeper or bool(last and (day - last).days <= KEEPING_DAYS)
                for one, last in zip(known, stumped, strict=True)
            ),
            "batting_hand": pa.array([one.batting_hand for one in known], pa.string()),
            "bowling_type": pa.array([one.bowling_type for one in known], pa.string()),
            "country": pa.array([one.country for one in known], pa.string()),
            "age": pa.array([_age(one.born, day) for one in known], pa.int64()),
            "names": pa.array(map(_other_names, known, players["player"].to_pylist()), pa.string()),
        }

    @cached_property
    def _cards(self) -> pa.Table:
        """A row per match and listed player, with the day and whether the player made a stumping."""
        cards = self._load(self._matches, "cards", ("match", "player_id", "team")).combine_chunks()
        match = cards["match"].to_numpy()
        wickets = self._load(self._matches, "wickets", ("match", "kind", "fielder"))
        stumpings = wickets.filter(
            pc.and_(pc.equal(wickets["kind"], "stumped"), pc.greater_equal(wickets["fielder"], 0))
        )
        stumped = np.zeros(len(cards), bool)
        stumped[np.searchsorted(match, stumpings["match"].to_numpy()) + stumpings["fielder"].to_numpy()] = True
        return cards.append_column("day", pa.array(self._days).take(match)).append_column("stumped", pa.array(stumped))


def _age(born: date | None, day: date) -> int | None:
    if not born or born > day:
        return None
    return day.year - born.year - ((day.month, day.day) < (born.month, born.day))


def _other_names(biography: Biography, published: str) -> str | None:
    return " | ".join(name for name in biography.names if name != published) or None
