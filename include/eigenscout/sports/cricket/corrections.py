"""Whether a new version of a match can be a correction of the one in use."""

from itertools import zip_longest
from typing import NamedTuple, Self

from eigenscout.core.matches import Match

MOST_BALLS_LOST = 3  # by one innings; a scorer may strike out a ball or two that was entered twice


class Outline(NamedTuple):
    """What `Match.outline` holds."""

    teams: str  # a digest of their names
    balls: list[int]  # the legal balls of each innings

    def __str__(self) -> str:
        return " ".join([self.teams, *map(str, self.balls)])

    @classmethod
    def of(cls, match: Match) -> Self:
        teams, *balls = match.outline.split(" ")
        return cls(teams, list(map(int, balls)))


def objection(held: Match, new: Match) -> str | None:
    before, after = Outline.of(held), Outline.of(new)
    is_other_play = set(held.play_digests).isdisjoint(new.play_digests)
    if is_other_play and (held.first_day != new.first_day or before.teams != after.teams):
        return (
            f"match {new.id} of {new.first_day} is not the match of {held.first_day} that has this id in {held.file}. "
            "Give it an id of its own. If this version is right, run with --accept-withdrawals"
        )
    for number, (had, has) in enumerate(zip_longest(before.balls, after.balls, fillvalue=0), start=1):
        if had - has > MOST_BALLS_LOST:
            loss = f"has {has} legal balls" if has else "is missing"
            return (
                f"innings {number} {loss}, and had {had} in {held.file}. A correction replaces the whole match, "
                "so put back the missing overs. If this version is right, run with --accept-withdrawals"
            )
    return None
