"""The words and figures that the commands and the page share."""

from collections.abc import Sequence
from datetime import date

from eigenscout.scouting.model import MARGIN
from eigenscout.scouting.players import Player

IMPACT_UNIT = "runs a match above par"


def long_date(day: date) -> str:
    return f"{day.day} {day:%B %Y}"


def short_date(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def figure(value: float | None, decimals: int = 0, sign: str = "") -> str:
    return "-" if value is None else f"{value:{sign}z,.{decimals}f}"


def impact_of(player: Player) -> str:
    """Such as "+2.1 ± 1.4", or nothing."""
    if player.impact is None:
        return ""
    return f"{player.impact:+z.1f}" + (f" ± {MARGIN * player.impact_se:.1f}" if player.impact_se else "")


def sample_of(player: Player, unit: str) -> list[str]:
    own = [] if player.balls is None else [f"{player.balls:,} {unit}".strip()]
    return own + ([f"{player.balls_elsewhere:,} elsewhere"] if player.balls_elsewhere else [])


def profile_of(player: Player) -> list[str]:
    facts = (
        player.keeper and "keeper",
        player.batting_hand and f"bats {player.batting_hand}-handed",
        player.bowling_type and f"bowls {player.bowling_type}",
        player.country,
        player.age and f"age {player.age}",
    )
    return [fact for fact in facts if isinstance(fact, str)]


def last_match_of(player: Player) -> str:
    return f"last played {short_date(player.last_played)}" if player.last_played else ""


def introduce(player: Player, unit: str) -> str:
    facts = (
        player.team,
        player.role,
        *sample_of(player, unit),
        None if player.established else "small sample",
        player.projected_from and f"projected from {player.projected_from}",
        last_match_of(player),
    )
    known = ", ".join(filter(None, facts))
    return f"{player.player} ({known})" if known else player.player


def joined(words: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))
