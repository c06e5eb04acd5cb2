"""Each match's players, and which of them batted and bowled each delivery."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from eigenscout.sports.cricket.balltable.batch import DeliveryBatch
from eigenscout.sports.cricket.balltable.cells import Indices, distinct
from eigenscout.sports.cricket.balltable.fixtures import Fixture
from eigenscout.sports.cricket.balltable.innings import Sides
from eigenscout.sports.cricket.balltable.register import Person, PlayerIds
from eigenscout.sports.cricket.facts import UNKNOWN

MOST_PLAYERS = 100  # in one match; a position must fit in a byte
_ROLES = ("batter", "bowler", "non_striker")


@dataclass
class Lineup:
    """One match's cards."""

    teams: tuple[str, str]
    year: int
    ids: PlayerIds
    registry: dict[str, str]  # by name, where Cricsheet's info file gives them
    cards: list[tuple[Person, str]] = field(default_factory=list)  # each with the team
    by_name: tuple[dict[str, int], dict[str, int]] = field(default_factory=lambda: ({}, {}))  # for each side
    _by_id: tuple[dict[str, int], dict[str, int]] = field(default_factory=lambda: ({}, {}))

    def position(self, side: int, name: str, written_id: str = "") -> int:
        """The player's card, which is added if it is new."""
        if not written_id and (name in self.by_name[side] or not name):
            return self.by_name[side].get(name, UNKNOWN)
        person = self.ids.find(name, written_id, self.registry.get(name, ""), self.teams[side], self.year)
        position = self._by_id[side].setdefault(person.id, len(self.cards))
        if position == len(self.cards):
            self.cards.append((person, self.teams[side]))
        self.by_name[side].setdefault(name, position)
        return min(position, MOST_PLAYERS)


def read_cards(
    batch: DeliveryBatch, fixtures: Sequence[Fixture | None], sides: Sequence[Sides], ids: PlayerIds
) -> list[Lineup]:
    """Add `batter`, `bowler` and `non_striker` to the batch's values, as positions among the match's cards."""
    lineups = [_listed(fixture, one, ids) for fixture, one in zip(fixtures, sides, strict=True)]
    people: dict[tuple[str, str], int] = {}  # a number for each name and id as written
    roles = [role for role in _ROLES if role in batch.cells]
    persons = [_persons(batch, role, people) for role in roles]
    batting = batch.match.astype(np.int64) * 2 + batch.values["side"]
    keys = [(batting ^ (role == "bowler")) * len(people) + person for role, person in zip(roles, persons, strict=True)]
    appearances, of_row = distinct(np.concatenate(keys))
    written = list(people)
    side, person = (values.tolist() for values in np.divmod(appearances, len(people)))
    positions = np.zeros(len(appearances), np.int8)
    # Those with an id come first, so that a name without one finds its card.
    order = np.argsort(np.array([not written_id for _, written_id in written])[person], kind="stable").tolist()
    positions[order] = [lineups[side[at] >> 1].position(side[at] & 1, *written[person[at]]) for at in order]
    batch.values |= zip(roles, np.split(positions.take(of_row), len(roles)), strict=True)
    for role in ("batter", "bowler"):
        batch.reject(batch.values[role] == UNKNOWN, role, f"does not name the {role}. Fill it in", "players")
    return lineups


def check_lineups(batch: DeliveryBatch, lineups: Sequence[Lineup]) -> None:
    for at, lineup in enumerate(lineups):
        if unlisted := lineup.registry and [one.name for one, _ in lineup.cards if one.name not in lineup.registry]:
            detail = f"'{unlisted[0]}' plays, but is not in the match's info file. Correct the name, or add it there"
            batch.keep_out(at, "players", detail)
        if len(lineup.cards) > MOST_PLAYERS:
            detail = f"it has {len(lineup.cards):,} players, so its rows are not of one match. Give each its own id"
            batch.keep_out(at, "players", detail)


def _listed(fixture: Fixture | None, sides: Sides, ids: PlayerIds) -> Lineup:
    listed = fixture.listed if fixture else None
    lineup = Lineup(sides.teams, fixture.match.first_day.year if fixture else 0, ids, listed.registry if listed else {})
    for side, team in enumerate(sides.teams):
        for name in listed.squads.get(team, ()) if listed else ():
            lineup.position(side, name)
    return lineup


def _persons(batch: DeliveryBatch, role: str, people: dict[tuple[str, str], int]) -> Indices:
    names = batch.cells[role]
    if not (ids := batch.cells.get(f"{role}_id")):
        return names.map(lambda name: people.setdefault((name, ""), len(people)), np.int32)
    pairs, of_row = distinct(names.codes.astype(np.int64) * len(ids.texts) + ids.codes)
    written = zip(*(codes.tolist() for codes in np.divmod(pairs, len(ids.texts))), strict=True)
    numbers = [people.setdefault((names.texts[name], _real(ids.texts[one])), len(people)) for name, one in written]
    return np.array(numbers, np.int32).take(of_row)


def _real(written_id: str) -> str:
    """Feeds write 0 or a negative number for an id that they lack."""
    return "" if written_id.startswith("-") or not written_id.strip("0.") else written_id
