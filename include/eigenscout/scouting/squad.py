"""A squad by role against the league's other squads: its holes, and who could fill them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import median_low

from eigenscout.errors import InputError
from eigenscout.scouting.conditions import Condition, passes
from eigenscout.scouting.filters import Pool
from eigenscout.scouting.players import Player, main_rows
from eigenscout.scouting.wording import joined

KEEPER = "keeper"  # a job that cuts across roles, and that every squad must fill
WEAK_SHARE = 3 / 4  # of the other teams, who must have a better best player for a role to be weak


@dataclass(frozen=True)
class Depth:
    """A squad's players in one role. Only the established ones count."""

    model: str
    role: str
    established: list[Player]  # best first
    others: list[Player]
    usual: int  # the median number of established players in the league's squads
    place: int | None  # of the squad's best player by impact, among each team's best
    teams: int
    hole: str | None  # "thin" with fewer players than usual, or "weak" with a poor best one
    candidates: list[Player]  # for a hole, best first
    may_fill: list[Player]  # the squad's established players who might have this role, if their type were known

    @property
    def verdict(self) -> str:
        """Such as "2 established (usually 1); the best ranks 4 of 10"."""
        parts = [f"{len(self.established)} established (usually {self.usual})"]
        if self.place:
            parts.append(f"the best ranks {self.place} of {self.teams}")
        if self.may_fill:
            parts.append(f"{joined([player.player for player in self.may_fill])}, whose type is unknown, may fill it")
        return "; ".join(parts)


def review_team(pool: Pool, team: str) -> list[Depth]:
    return review_squad(pool, {player.player_id for player in pool.squads[team]}, team)


def review_squad(pool: Pool, members: Collection[str], team: str | None = None) -> list[Depth]:
    """`members` are ids. `team` is the one that they stand for, which is then not among their rivals."""
    if not pool.values("role") or not pool.own_teams:
        raise InputError("A squad is compared with the other teams by role, and these players lack teams or roles.")
    depths, main = [], main_rows(pool.players)
    groups = _by_role(pool.players)
    for (model, role), players in groups.items():
        ids = {player.player_id for player in players if player.established}
        squads = {
            name: _best_first(one for one in pool.squads[name] if one.model == model and one.player_id in ids)
            for name in pool.own_teams
            if any(one.model == model for one in pool.squads[name])
        }
        if not squads:
            continue
        own = _best_first(player for player in players if player.player_id in members)
        established = [player for player in own if player.established]
        usual, rivals = median_low(map(len, squads.values())), [one for name, one in squads.items() if name != team]
        best = established[0].impact if established else None
        ahead = 0 if best is None else sum(1 for squad in rivals if squad and (squad[0].impact or 0) > best)
        is_weak = usual and ahead and ahead >= WEAK_SHARE * len(rivals)
        hole = "thin" if len(established) < usual else "weak" if is_weak else None
        outside = _best_first(player for player in players if hole and player.player_id not in members)
        # A squad with enough players gains only from a better one.
        candidates = [one for one in outside if hole == "thin" or (one.impact or 0) > (best or 0)]
        # A bowler's few balls of batting are worth a mention only where the batting is short.
        others = [one for one in own if not one.established and (hole or main[one.player_id] is one)]
        if established or others or usual:
            place = None if best is None else ahead + 1
            untyped = _untyped(groups, model, role) if hole == "thin" else []
            may_fill = [one for one in untyped if one.established and one.player_id in members]
            teams = len(rivals) + 1
            depths.append(Depth(model, role, established, others, usual, place, teams, hole, candidates, may_fill))
    return depths


def narrow(depths: Sequence[Depth], conditions: Sequence[Condition], count: int) -> list[Depth]:
    """Keep the best few candidates who pass the filters."""
    return [
        replace(depth, candidates=[one for one in depth.candidates if passes(one, conditions)][:count])
        for depth in depths
    ]


def _by_role(players: Sequence[Player]) -> dict[tuple[str, str], list[Player]]:
    """By model, and then alphabetically. Keepers come last in the model in which most of them are established."""
    groups: dict[tuple[str, str], list[Player]] = {}
    models = list(dict.fromkeys(player.model for player in players))
    for player in players:
        if player.role:
            groups.setdefault((player.model, player.role), []).append(player)
    if keepers := [player for player in players if player.keeper]:
        home = max(models, key=lambda model: sum(one.established for one in keepers if one.model == model))
        groups.setdefault((home, KEEPER), [player for player in keepers if player.model == home])
    return {
        key: groups[key] for key in sorted(groups, key=lambda key: (models.index(key[0]), key[1] == KEEPER, key[1]))
    }


def _untyped(groups: dict[tuple[str, str], list[Player]], model: str, role: str) -> list[Player]:
    """Where a role's last word gives the bowling type, those with the same role but for that word, and no type."""
    if not all(player.bowling_type for player in groups[model, role]):
        return []
    siblings = (
        players for key, players in groups.items() if key[0] == model and key[1].split()[:-1] == role.split()[:-1]
    )
    return [player for players in siblings if not any(one.bowling_type for one in players) for player in players]


def _best_first(players: Iterable[Player]) -> list[Player]:
    """By impact or, in a model without it, by how much they are used."""
    return sorted(players, key=lambda player: (-(player.impact or 0), -player.whole_sample))
