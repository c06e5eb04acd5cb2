"""Whom a model is fitted on."""

from collections.abc import Sequence

from msgspec import Struct

from eigenscout.core.matches import Match

# Each tour and tournament has its own name, so this stands for all of them.
INTERNATIONALS = "Internationals"


class Cohort(Struct, frozen=True):
    """One format and gender, in the named competitions or in all."""

    competitions: tuple[str, ...] = ()
    format: str = ""
    gender: str = ""

    def holds(self, match: Match) -> bool:
        return (
            match.format == self.format
            and match.gender == self.gender
            and (not self.competitions or plays_in(match, self.competitions))
        )

    def __str__(self) -> str:
        return ", ".join(filter(None, (" + ".join(self.competitions) or "all competitions", self.format, self.gender)))


def plays_in(match: Match, competitions: Sequence[str]) -> bool:
    return match.competition in competitions or (match.international and INTERNATIONALS in competitions)
