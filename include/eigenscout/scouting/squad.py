"""A squad by role against the league's other squads: its holes, and who could fill them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import median_low

from eigenscout.errors import InputError
from eigenscout.scouting.conditions import Condition, passes
from eigenscout.scouting.filters import Pool
from eigenscout.scouting.players import Player
from eigenscout.scouting.wording import joined
from eigenscout.sports.registry import ATTRIBUTES

WEAK_SHARE = 3 / 4  # of the other teams, who must have a better best player for a role to be weak

Groups = dict[tuple[str, str], list[Player]]  # by model and role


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
    hole: str | None  # "thin" with too few players, or "weak" with a poor best one
    candidates: list[Player]  # for a hole, best first
    cover: list[Player]  # those in neighbouring roles, who make up for the one player that this role lacks

    @property
    def verdict(self) -> str:
        """Such as "2 established (usually 1); the best ranks 4 of 10"."""
        parts = [f"{len(self.established)} established (usually {self.usual})"]
        if self.place:
            parts.append(f"the best ranks {self.place} of {self.teams}")
        if self.cover:
            parts.append(f"covered by {joined([player.player for player in self.cover])}")
        return "; ".join(parts)


def review_team(pool: Pool, team: str) -> list[Depth]:
    return review_squad(pool, {player.player_id for player in pool.squads[team]}, team)


def review_squad(pool: Pool, members: Collection[str], team: str | None = None) -> list[Depth]:
    """`members` are ids. `team` is the one that they stand for, which is then not among their rivals."""
    if not pool.values("role") or not pool.own_teams:
        raise InputError("A squad is compared with the other teams by role, and these players lack teams or roles.")
    depths, groups = [], _by_role(pool.players)
    for (model, role), players in groups.items():
        if not (squads := _by_team(pool, model, players)):
            continue
        own = _best_first(player for player in players if player.player_id in members)
        established = [player for player in own if player.established]
        usual, rivals = _usual(squads), [one for name, one in squads.items() if name != team]
        cover = _cover(pool, groups, (model, role), members) if len(established) == usual - 1 else []
        best = established[0].impact if established else None
        ahead = 0 if best is None else sum(1 for squad in rivals if squad and (squad[0].impact or 0) > best)
        # Impacts are close beside their errors, so a low place alone is no weakness.
        is_weak = usual and ahead >= WEAK_SHARE * len(rivals) and round(best or 0, 1) < 0
        hole = "thin" if len(established) + bool(cover) < usual else "weak" if is_weak else None
        outside = _best_first(player for player in players if player.player_id not in members) if hole else []
        # A squad with enough players gains only from a better one.
        candidates = [one for one in outside if hole == "thin" or (one.impact or 0) > (best or 0)]
        # A player's minor discipline is worth a mention only where the squad is short of it.
        others = [one for one in own if not one.established and (hole or pool.main[one.player_id] is one)]
        if established or others or usual:
            place, teams = None if best is None else ahead + 1, len(rivals) + 1
            depths.append(Depth(model, role, established, others, usual, place, teams, hole, candidates, cover))
    return depths


def narrow(depths: Sequence[Depth], conditions: Sequence[Condition], count: int) -> list[Depth]:
    """Keep the best few candidates who pass the filters."""
    return [
        replace(depth, candidates=[one for one in depth.candidates if passes(one, conditions)][:count])
        for depth in depths
    ]


def _by_role(players: Sequence[Player]) -> Groups:
    """By model, and then alphabetically. A job comes last, in the model in which most who do it are established."""
    groups: Groups = {}
    models = list(dict.fromkeys(player.model for player in players))
    for player in players:
        if player.role:
            groups.setdefault((player.model, player.role), []).append(player)
    jobs = {one.words: one.name for one in ATTRIBUTES if one.is_job}
    for job, column in jobs.items():
        if able := [player for player in players if getattr(player, column)]:
            home = max(models, key=lambda model: sum(one.established for one in able if one.model == model))
            groups.setdefault((home, job), [player for player in able if player.model == home])
    return {key: groups[key] for key in sorted(groups, key=lambda key: (models.index(key[0]), key[1] in jobs, key[1]))}


def _by_team(pool: Pool, model: str, players: Iterable[Player]) -> dict[str, list[Player]]:
    """Each of the league's squads' established players among `players`, best first."""
    ids = {player.player_id for player in players if player.established}
    squads = {name: [one for one in pool.squads[name] if one.model == model] for name in pool.own_teams}
    return {name: _best_first(one for one in squad if one.player_id in ids) for name, squad in squads.items() if squad}


def _usual(squads: dict[str, list[Player]]) -> int:
    return median_low(map(len, squads.values()))


def _cover(pool: Pool, groups: Groups, key: tuple[str, str], members: Collection[str]) -> list[Player]:
    """The squad's players in neighbouring roles, if it has as many as usual in these and this one together.

    Neighbours differ in their last word alone: they play the same phase in different styles. That holds for
    the roles that a sport works out, along with impact, and not for those on a user's sheet.
    """
    model, role = key
    phase = role.split()[:-1]
    related = (players for (name, other), players in groups.items() if (name, other.split()[:-1]) == (model, phase))
    family = [player for players in related for player in players if player.established and player.impact is not None]
    own = [player for player in family if player.player_id in members]
    is_enough = phase and len(own) >= _usual(_by_team(pool, model, family))
    return _best_first(player for player in own if player.role != role) if is_enough else []


def _best_first(players: Iterable[Player]) -> list[Player]:
    """By impact or, in a model without it, by how much they are used."""
    return sorted(players, key=lambda player: (-(player.impact or 0), -player.whole_sample))
