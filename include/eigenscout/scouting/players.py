"""The rows of a release's `players` table."""

from collections.abc import Iterable
from datetime import date, timedelta
from typing import TYPE_CHECKING

import pyarrow as pa
from msgspec import Struct, defstruct, field

from eigenscout.core.table import SAMPLE, SAMPLE_ELSEWHERE
from eigenscout.publish.release import Release
from eigenscout.sports.registry import ATTRIBUTES

# Long enough for a season of a short league, and short enough to leave out the season before.
SQUAD_MEMORY = timedelta(days=182)


class _Player(Struct, frozen=True):
    """One player in one model. What the release does not publish is None."""

    model: str
    player_id: str
    player: str
    fitted: bool
    established: bool
    team: str | None = None
    role: str | None = None
    sample: int | None = field(default=None, name=SAMPLE)
    sample_elsewhere: int | None = field(default=None, name=SAMPLE_ELSEWHERE)
    projected_from: str | None = None
    impact: float | None = None
    impact_se: float | None = None
    last_played: date | None = None
    last_played_for_team: date | None = None
    country: str | None = None
    age: int | None = None
    names: str | None = None

    @property
    def whole_sample(self) -> int:
        return (self.sample or 0) + (self.sample_elsewhere or 0)

    @property
    def key(self) -> tuple[str, str]:
        return self.model, self.player_id


if TYPE_CHECKING:
    Player = _Player
else:  # with a field for each of the sports' attributes
    Player = defstruct("Player", [(one.name, object, None) for one in ATTRIBUTES], bases=(_Player,), module=__name__)


def read_players(release: Release) -> list[Player]:
    return players_of(release.table("players"))


def players_of(table: pa.Table) -> list[Player]:
    published, unknown = set(table.column_names), [None] * len(table)
    columns = (table[name].to_pylist() if name in published else unknown for name in Player.__struct_encode_fields__)
    return list(map(Player, *columns))


def current_squads(players: Iterable[Player]) -> dict[str, list[Player]]:
    """By team, those who played for it in the six months up to its latest match."""
    rows: dict[tuple[str, str], list[Player]] = {}
    for player in players:
        if player.team:  # by model too, since a men's and a women's team may share a name
            rows.setdefault((player.model, player.team), []).append(player)
    squads: dict[str, list[Player]] = {}
    for (_, team), members in rows.items():
        days = [member.last_played_for_team or date.min for member in members]
        latest = max(days)
        current = [member for member, day in zip(members, days, strict=True) if latest - day <= SQUAD_MEMORY]
        squads.setdefault(team, []).extend(current)
    return squads


def main_rows(players: Iterable[Player]) -> dict[str, Player]:
    """By id, each player's row in the model with the largest sample, which is the player's main discipline."""
    main: dict[str, Player] = {}
    for row in players:
        main[row.player_id] = max(main.get(row.player_id, row), row, key=lambda one: one.whole_sample)
    return main
