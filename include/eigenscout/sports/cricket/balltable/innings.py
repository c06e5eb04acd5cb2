"""Each match's innings: which side bats, and which are super overs."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from eigenscout.sports.cricket.balltable.batch import DeliveryBatch
from eigenscout.sports.cricket.balltable.fixtures import Fixture
from eigenscout.sports.cricket.balltable.order import FLAGGED_SUPER_OVER
from eigenscout.sports.cricket.facts import edges_of_matches, owners
from eigenscout.sports.cricket.headers import UnreadableMatchError

_MOST_INNINGS = 20  # with super overs


@dataclass(frozen=True)
class Sides:
    teams: tuple[str, str] = ("", "")  # the first to bat is side 0
    batting: tuple[int, ...] = ()  # the side of each innings, super overs last
    runs: tuple[int, ...] = ()  # of each innings but the super overs

    @property
    def main_innings(self) -> int:
        return len(self.runs)


@dataclass(frozen=True)
class _WrittenInnings:
    number: int
    batting_team: str
    bowling_team: str
    overs: int
    runs: int
    row: int


def read_innings(batch: DeliveryBatch, fixtures: Sequence[Fixture | None]) -> list[Sides]:
    """Number the batch's innings as Cricsheet would, and add each row's batting `side`."""
    values, edges = batch.values, batch.edges("innings")
    starts, sizes = edges[:-1], np.diff(edges)
    written = list(
        map(
            _WrittenInnings,
            values["innings"][starts].tolist(),
            batch.commonest("batting_team", owners(sizes), len(starts)),
            batch.commonest("bowling_team", owners(sizes), len(starts)),
            (values["over"][edges[1:] - 1] - values["over"][starts] + 1).tolist(),
            np.add.reduceat(values["total_runs"], starts, dtype=np.int64).tolist(),
            values["row"][starts].tolist(),
        )
    )
    numbers, batting, sides = np.ones(len(starts), np.int8), np.zeros(len(starts), np.int8), []
    for at, (first, end) in enumerate(pairwise(edges_of_matches(batch.match[starts], len(fixtures)).tolist())):
        found = Sides()
        if (fixture := fixtures[at]) and at not in batch.faults:
            try:
                found, numbers[first:end] = _sides(written[first:end], fixture)
                batting[first:end] = [found.batting[number - 1] for number in numbers[first:end]]
            except UnreadableMatchError as error:
                batch.keep_out(at, error.check, str(error))
        sides.append(found)
    batch.values |= {"innings": np.repeat(numbers, sizes), "side": np.repeat(batting, sizes)}
    return sides


def _sides(written: Sequence[_WrittenInnings], fixture: Fixture) -> tuple[Sides, list[int]]:
    is_limited, shift = fixture.facts["overs"] > 0, int(written[0].number == 0)
    most = 2 if is_limited else 4
    main = {one.number + shift: one for one in written if one.number + shift <= most}
    super_overs = written[len(main) :]
    for one in super_overs:
        if one.overs > 1 or not is_limited or len(written) > _MOST_INNINGS:
            raise UnreadableMatchError(
                "super_over",
                f"row {one.row}: innings {one.number % FLAGGED_SUPER_OVER} has {one.overs} overs, so it is no super "
                f"over, and a {fixture.match.format} match has only {most} innings. Correct it, or the format",
            )
    teams = _teams(list(main.values()), fixture, is_limited)
    batting: list[int] = []
    # A forfeited innings has no rows.
    played = [main.get(number) for number in range(1, max(main) + 1)]
    for innings in (*played, *super_overs):
        in_turn = 1 - batting[-1] if batting else 0
        batting.append(teams.index(innings.batting_team) if innings and innings.batting_team in teams else in_turn)
    numbers = [*main, *range(max(main) + 1, len(batting) + 1)]
    return Sides(teams, tuple(batting), tuple(one.runs if one else 0 for one in played)), numbers


def _teams(main: Sequence[_WrittenInnings], fixture: Fixture, is_limited: bool) -> tuple[str, str]:
    batted = list(dict.fromkeys(one.batting_team for one in main))
    if "" in batted or len(batted) > 2 or (is_limited and len(batted) < len(main)):
        shown = ", ".join(f"'{one.batting_team}'" for one in main)
        detail = f"row {main[-1].row}: the innings are by {shown}, and not by two teams. Correct the batting team"
        raise UnreadableMatchError("teams", detail)
    # Names may be shortened in one of the tables, so only a clash beside a name that agrees is sure to be a slip.
    if len(batted) == len(fixture.teams) == 2 and len({*batted, *fixture.teams}) == 3:
        [one], [other] = set(batted) - set(fixture.teams), set(fixture.teams) - set(batted)
        if one.split()[0] != other.split()[0]:
            detail = f"row {main[0].row}: '{one}' bats, but the table of matches has '{other}'. Check the match's id"
            raise UnreadableMatchError("teams", detail)
    others = (*batted, main[0].bowling_team, *fixture.teams, *(fixture.listed.squads if fixture.listed else ()))
    return batted[0], next((team for team in others if team and team != batted[0]), "Unknown team")
