"""The words and figures that the commands and the page share."""

from collections.abc import Sequence
from datetime import date

from eigenscout.scouting.model import MARGIN
from eigenscout.scouting.players import Player
from eigenscout.sports.registry import ATTRIBUTES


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
    own = [] if player.sample is None else [f"{player.sample:,} {unit}".strip()]
    return own + ([f"{player.sample_elsewhere:,} elsewhere"] if player.sample_elsewhere else [])


def profile_of(player: Player) -> list[str]:
    own = [one.words.format(value) for one in ATTRIBUTES if (value := getattr(player, one.name))]
    return [*own, *filter(None, (player.country, f"age {player.age}" if player.age else None))]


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
