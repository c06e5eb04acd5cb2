"""What the rest of the library may ask of the sports. `--help` imports this, so each function imports what it needs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from eigenscout.sports.cricket import terms
from eigenscout.sports.cricket.vocabulary import VOCABULARY as VOCABULARY
from eigenscout.tables import TABLES
from eigenscout.tables.models import PLAYERS, players_with

if TYPE_CHECKING:
    from eigenscout.core.sport import Sport
    from eigenscout.core.table import Table
    from eigenscout.sports.settings import SportSettings

ATTRIBUTES = terms.ATTRIBUTES
IMPACT_UNIT = terms.IMPACT_UNIT
# The tables of every release, by name. No schema depends on the sport, so `players` has the attributes of them all.
COMMON_TABLES = TABLES | {PLAYERS.name: players_with(ATTRIBUTES, terms.DESCRIPTIONS)}


def sport_of(settings: SportSettings) -> Sport:
    if settings.match_table:
        from eigenscout.sports.matchtable.sport import MatchTables

        return MatchTables(settings)
    from eigenscout.sports.cricket.sport import Cricket

    return Cricket(settings)


def published_tables() -> dict[str, Table]:
    """Every table that a release of any sport can hold, by name."""
    from eigenscout.sports.cricket.tables import SEASON_TABLES

    return COMMON_TABLES | {table.name: table for table in SEASON_TABLES}


def draft_settings(location: str) -> str:
    """The TOML that reads a user's own table, as far as its columns tell."""
    from eigenscout.sports.cricket.balltable.draft import draft_ball_table
    from eigenscout.sports.matchtable.draft import draft_match_table

    return draft_ball_table(location) or draft_match_table(location, VOCABULARY)
