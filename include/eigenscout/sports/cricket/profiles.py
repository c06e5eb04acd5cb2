"""What a selector filters by, as it stood on any day."""

from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from eigenscout.sports.cricket.lineups import Indices, Lineups
from eigenscout.sports.cricket.players import Biography, PlayersTable

# Even a regular keeper can go a season or two without a stumping.
KEEPING_DAYS = 4 * 365

_UNKNOWN = Biography()
_NEVER = np.iinfo(np.int32).min


class Profiles:
    """`positions` are those of the matches that a model draws on."""

    def __init__(self, lineups: Lineups, positions: Indices, players: PlayersTable | None) -> None:
        self._lineups, self._biographies = lineups, players.biographies if players else {}
        matches = [lineups.matches[at] for at in positions.tolist()]
        cards, match = lineups.cards_of(positions)
        self._player, self._team = lineups.id.codes[cards], lineups.team.codes[cards]
        self._day = pa.array([one.day for one in matches]).cast(pa.int32()).to_numpy()[match]
        wickets = lineups.load(matches, "wickets", ("match", "kind", "fielder"))
        stumpings = wickets.filter(pc.and_(pc.equal(wickets["kind"], "stumped"), wickets["fielder"].to_numpy() >= 0))
        self._stumped = np.zeros(len(cards), bool)
        self._stumped[np.searchsorted(match, stumpings["match"].to_numpy()) + stumpings["fielder"].to_numpy()] = True

    def columns(self, players: pa.Table, day: date) -> dict[str, pa.Array]:
        """The profile of each row of `players`, which has the columns `player_id`, `player` and `team`."""
        ids = self._lineups.id.values
        player = pc.index_in(players["player_id"], ids).to_numpy()
        own_team = np.full(len(ids), -1)
        own_team[player] = pc.index_in(players["team"], self._lineups.team.values).to_numpy()
        so_far = self._day <= (day - date(1970, 1, 1)).days

        def latest(cards: NDArray[np.bool_]) -> pa.Array:
            days = np.full(len(ids), _NEVER, np.int32)
            np.maximum.at(days, self._player[cards], self._day[cards])
            return pa.array(days[player], pa.date32(), mask=days[player] == _NEVER)

        known = [self._biographies.get(one, _UNKNOWN) for one in players["player_id"].to_pylist()]
        stumped = latest(so_far & self._stumped).to_pylist()
        return {
            "last_played": latest(so_far),
            "last_played_for_team": latest(so_far & (self._team == own_team[self._player])),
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


def _age(born: date | None, day: date) -> int | None:
    if not born or born > day:
        return None
    return day.year - born.year - ((day.month, day.day) < (born.month, born.day))


def _other_names(biography: Biography, published: str) -> str | None:
    return " | ".join(name for name in biography.names if name != published) or None
