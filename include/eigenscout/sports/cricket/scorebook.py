"""Flatten one Cricsheet match into columns."""

import json
import re
from dataclasses import dataclass, field
from itertools import count, pairwise
from operator import ne

import msgspec

from eigenscout.core.digest import digest
from eigenscout.core.matches import Match
from eigenscout.sports.cricket.cricsheet import Delivery, Extras, Info, Innings, MatchFile
from eigenscout.sports.cricket.reconcile import reconcile
from eigenscout.sports.cricket.rules import format_of

BALL_COLUMNS = ("batter", "non_striker", "bowler", "batter_runs", "extra_runs", "total_runs")
# These are zero on most deliveries, so only the rest are listed.
RARE_COLUMNS = ("non_boundary", "wides", "noballs", "byes", "legbyes", "penalty")

USE_JSON = "Use Cricsheet's JSON download, such as ipl_json.zip from https://cricsheet.org/downloads/."

_FIRST_YEAR = 1700
_decoder = msgspec.json.Decoder(MatchFile)
# What browsers, file managers and people add to the name of a second copy.
_COPY_SUFFIX = re.compile(
    r"(?:\s*\(\d+\)|\s+(?:- )?copy(?: \d+)?|(?<=\d{6})[ _-]+(?:corrected|fixed|edited|updated|v\d+))+$", re.IGNORECASE
)


class UnreadableMatchError(Exception):
    def __init__(self, check: str, detail: str) -> None:
        super().__init__(detail)
        self.check = check


@dataclass
class Scorebook:
    """A match's main innings, a byte to a number. Players are positions in `players`."""

    info: Info
    players: list[tuple[str, str, str]] = field(default_factory=list)  # id, name, team
    overs: list[list[int]] = field(default_factory=list)  # for each innings, the deliveries in each over
    balls: bytearray = field(default_factory=bytearray)  # BALL_COLUMNS for each delivery
    rare_balls: list[int] = field(default_factory=list)
    rare: bytearray = field(default_factory=bytearray)  # RARE_COLUMNS for each of `rare_balls`
    wickets: list[tuple[int, int, str]] = field(default_factory=list)  # ball, player out, kind
    totals: list[int] = field(default_factory=list)
    misnumbered_overs: int = 0
    target: int = 0

    def __len__(self) -> int:
        return len(self.balls) // len(BALL_COLUMNS)


def match_id_of(file: str) -> str:
    return _COPY_SUFFIX.sub("", file.rpartition("/")[2].rpartition(".")[0])


def decode(file: str, content: bytes) -> MatchFile:
    if not file.lower().endswith(".json"):
        raise UnreadableMatchError("format", f"not JSON. {USE_JSON}")
    try:
        decoded = _decoder.decode(content.decode(json.detect_encoding(content)))
    except msgspec.ValidationError as error:
        raise UnreadableMatchError("structure", f"not a Cricsheet match: {error}") from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise UnreadableMatchError("json", f"not valid JSON, or cut off: {error}") from None
    if (version := decoded.meta.data_version).partition(".")[0] != "1":
        raise UnreadableMatchError("data_version", f"format {version[:20]} is not 1.x: upgrade eigenscout")
    return decoded


def flatten(file: str, decoded: MatchFile) -> tuple[Match, Scorebook]:
    info = decoded.info
    book = Scorebook(info)
    sides = {team: _list_players(book, team) for team in info.teams}
    if len(sides) != 2:
        raise UnreadableMatchError("teams", f"both teams are called '{info.teams[0]}'")
    main_innings = [innings for innings in decoded.innings if not innings.super_over]  # super overs count for nothing
    for number, innings in enumerate(main_innings, start=1):
        if innings.team not in sides:
            raise UnreadableMatchError("teams", f"innings {number} is by '{innings.team}', which is not in info.teams")
        fielding_team = info.teams[innings.team == info.teams[0]]
        try:
            _add_innings(book, innings, sides[innings.team], sides[fielding_team])
        except KeyError as error:
            detail = f"{error} plays in innings {number} but is not in that side's list of players"
            raise UnreadableMatchError("players", detail) from None
    return _describe(file, decoded, book, main_innings), book


def _list_players(book: Scorebook, team: str) -> dict[str, int]:
    """Map one side's names to positions. Two sides may list the same name, so each has its own map."""
    positions = {}
    for name in dict.fromkeys(book.info.players.get(team, ())):
        if not (player_id := book.info.registry.people.get(name)):
            raise UnreadableMatchError("registry", f"'{name}' has no id in info.registry.people")
        positions[name] = len(book.players)
        book.players.append((player_id, name.strip(), team.strip()))
    if len({book.players[at][0] for at in positions.values()}) < len(positions):
        raise UnreadableMatchError("registry", f"two players of {team} have one id in info.registry.people")
    return positions


def _add_innings(book: Scorebook, innings: Innings, batting: dict[str, int], fielding: dict[str, int]) -> None:
    """Every delivery passes through this loop. Names mostly repeat, and comparing is cheaper than looking up."""
    first, numbers = len(book), list[int]()
    batter = non_striker = bowler = None
    for over in innings.overs:
        for ball in over.deliveries:
            if ball.batter != batter:
                batter_at = batting[batter := ball.batter]
            if ball.non_striker != non_striker:
                non_striker_at = batting[non_striker := ball.non_striker]
            if ball.bowler != bowler:
                bowler_at = fielding[bowler := ball.bowler]
            runs = ball.runs
            if ball.extras is not None or ball.wickets is not None or runs.non_boundary:
                _add_rare_events(book, first + len(numbers) // len(BALL_COLUMNS), ball, batting)
            numbers += (batter_at, non_striker_at, bowler_at, runs.batter, runs.extras, runs.total)
    book.balls += (rows := bytearray(numbers))
    # Overs are stored by position; the file's own numbers only have to agree with it.
    book.overs.append([len(over.deliveries) for over in innings.overs])
    book.misnumbered_overs += sum(map(ne, [over.over for over in innings.overs], count()))
    total, penalty = sum(rows[BALL_COLUMNS.index("total_runs") :: len(BALL_COLUMNS)]), innings.penalty_runs
    book.totals.append(total + (penalty.pre + penalty.post if penalty else 0))
    if innings.target and innings.target.runs:
        book.target = innings.target.runs


def _add_rare_events(book: Scorebook, index: int, ball: Delivery, batting: dict[str, int]) -> None:
    if ball.extras or ball.runs.non_boundary:
        book.rare_balls.append(index)
        book.rare.extend((ball.runs.non_boundary, *msgspec.structs.astuple(ball.extras or Extras())))
    for wicket in ball.wickets or ():
        book.wickets.append((index, batting[wicket.player_out], wicket.kind))


def _describe(file: str, decoded: MatchFile, book: Scorebook, innings: list[Innings]) -> Match:
    info = decoded.info
    if any(earlier > later for earlier, later in pairwise(info.dates)):
        raise UnreadableMatchError("dates", "info.dates is not in order")
    if info.dates[0].year < _FIRST_YEAR:
        raise UnreadableMatchError("dates", f"{info.dates[0]} is before cricket was scored")
    match_format = format_of(info.match_type, info.balls_per_over)
    named = info.event.name.strip() if info.event and info.event.name else None
    match = Match(
        id=match_id_of(file),
        digest="",
        file="",
        day=info.dates[-1],
        first_day=info.dates[0],
        competition=named or f"Other {match_format} matches",
        season=str(info.season),  # one season comes as both 2012 and "2012"
        format=match_format,
        gender=info.gender,
        international=info.team_type == "international",
        notes=reconcile(info, innings, book.totals),
    )
    facts = (info.venue, info.overs, info.balls_per_over, book.target, book.misnumbered_overs)
    figures = digest(match.day, book.players, book.overs, book.wickets, book.balls, book.rare_balls, book.rare)
    return msgspec.structs.replace(
        match, digest=digest(match, facts, figures), play_digest=figures, file=file, revision=decoded.meta.revision
    )
