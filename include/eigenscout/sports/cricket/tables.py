"""The published tables of season totals."""

from eigenscout.core.table import Column, Table


def _count(name: str, description: str) -> Column:
    return Column(name, "int64", description, bounds=(0, None))


_SEASON_KEY = ("player_id", "competition", "season", "team")
_SEASON_COLUMNS = (
    Column("player_id", "string", "Cricsheet's registry id or, from a table without one, its own id or the name."),
    Column("player", "string", "The latest name used up to `as_of`."),
    Column("competition", "string", "The competition, as Cricsheet or the table names it."),
    Column("season", "string", "The season's label, such as 2024 or 2020/21."),
    Column("year", "int64", "The year in which that competition's season began."),
    Column("team", "string", "The team, as named in that season."),
)

BATTING = Table(
    "batting",
    "A row per player, competition, season and team, over every admitted cricket match.",
    _SEASON_KEY,
    (
        *_SEASON_COLUMNS,
        _count("innings", "Innings in which the player was batter, non-striker or out."),
        _count("not_outs", "Innings that ended without a dismissal."),
        _count("runs", "Runs off the bat."),
        _count("balls", "Balls faced: no-balls count, wides do not."),
        _count("fours", "Boundary fours."),
        _count("sixes", "Boundary sixes."),
        _count("dots", "Balls faced with no run off the bat."),
    ),
)

BOWLING = Table(
    "bowling",
    "A row per player, competition, season and team, over every admitted cricket match.",
    _SEASON_KEY,
    (
        *_SEASON_COLUMNS,
        _count("innings", "Innings in which the player bowled."),
        _count("balls", "Legal balls bowled."),
        _count("runs", "Runs charged: off the bat, wides and no-balls."),
        _count("wickets", "Wickets credited to the bowler."),
        _count("dots", "Legal balls with no run charged."),
    ),
)

SEASON_TABLES = (BATTING, BOWLING)
