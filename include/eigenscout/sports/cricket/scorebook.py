"""Decode one of Cricsheet's JSON files, and flatten it into a byte for each number."""

import json
from dataclasses import dataclass, field

import msgspec

from eigenscout.sports.cricket.cricsheet import Delivery, Extras, Info, Innings, MatchFile, Over
from eigenscout.sports.cricket.facts import UNKNOWN
from eigenscout.sports.cricket.headers import UnreadableMatchError
from eigenscout.sports.cricket.rules import EXTRAS

BALL_COLUMNS = ("batter", "non_striker", "bowler", "batter_runs", "extra_runs", "total_runs")
# These are zero on most deliveries, so only the rest are listed.
RARE_COLUMNS = ("non_boundary", *EXTRAS)
WICKET_COLUMNS = ("innings", "ball", "player_out", "kind", "fielder", "fielders")

_decoder = msgspec.json.Decoder(MatchFile)


@dataclass
class Scorebook:
    """Players are positions in `players`."""

    info: Info
    players: list[tuple[str, str, str]] = field(default_factory=list)  # id, name, team
    innings: list[Innings] = field(default_factory=list)  # without their overs, and with any super overs last
    overs: list[list[int]] = field(default_factory=list)  # for each innings, the numbers of its overs
    over_sizes: list[int] = field(default_factory=list)
    balls: bytearray = field(default_factory=bytearray)  # BALL_COLUMNS for each delivery
    rare_balls: list[int] = field(default_factory=list)
    rare: bytearray = field(default_factory=bytearray)  # RARE_COLUMNS for each of `rare_balls`
    wickets: list[tuple[int, int, int, str, int, str]] = field(default_factory=list)  # WICKET_COLUMNS

    def __len__(self) -> int:
        return len(self.balls) // len(BALL_COLUMNS)


def decode(content: bytes) -> MatchFile:
    try:
        encoding = json.detect_encoding(content)
        decoded = _decoder.decode(content if encoding == "utf-8" else content.decode(encoding))
    except msgspec.ValidationError as error:
        raise UnreadableMatchError("structure", f"not a Cricsheet match: {error}. Correct or remove the file") from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise UnreadableMatchError("json", f"not valid JSON, or cut off: {error}. Copy the file again") from None
    if (version := decoded.meta.data_version).partition(".")[0] != "1":
        raise UnreadableMatchError("data_version", f"format {version[:20]} is not 1.x: upgrade eigenscout")
    return decoded


def flatten(decoded: MatchFile) -> Scorebook:
    info = decoded.info
    book = Scorebook(info)
    sides = {team: _list_players(book, team) for team in info.teams}
    if len(sides) != 2:
        raise UnreadableMatchError("teams", f"both teams are called '{info.teams[0]}'. Correct info.teams")
    for number, innings in enumerate(sorted(decoded.innings, key=lambda innings: innings.super_over), start=1):
        if innings.team not in sides:
            detail = f"innings {number} is by '{innings.team}', which is not in info.teams. Correct one of them"
            raise UnreadableMatchError("teams", detail)
        fielding_team = info.teams[innings.team == info.teams[0]]
        book.innings.append(msgspec.structs.replace(innings, overs=[]))
        _add_overs(book, innings.overs, sides[innings.team], sides[fielding_team])
    return book


def _list_players(book: Scorebook, team: str) -> dict[str, int]:
    """Map one side's names to positions. Two sides may list the same name, so each has its own map."""
    positions = {}
    for name in dict.fromkeys(book.info.players.get(team, ())):
        if not (player_id := book.info.registry.people.get(name)):
            raise UnreadableMatchError("registry", f"'{name}' has no id in info.registry.people. Add it")
        positions[name] = len(book.players)
        book.players.append((player_id, name.strip(), team.strip()))
    if len({book.players[at][0] for at in positions.values()}) < len(positions):
        raise UnreadableMatchError("registry", f"two players of {team} have one id. Correct info.registry.people")
    return positions


def _add_overs(book: Scorebook, overs: list[Over], batting: dict[str, int], fielding: dict[str, int]) -> None:
    """Every delivery passes through this loop. Names mostly repeat, and comparing is cheaper than looking up."""
    first, numbers = len(book), list[int]()
    batter = non_striker = bowler = None
    try:
        for over in overs:
            for ball in over.deliveries:
                if ball.batter != batter:
                    batter_at = batting[batter := ball.batter]
                if ball.non_striker != non_striker:
                    non_striker_at = batting[non_striker := ball.non_striker]
                if ball.bowler != bowler:
                    bowler_at = fielding[bowler := ball.bowler]
                runs = ball.runs
                if ball.extras is not None or ball.wickets is not None or runs.non_boundary:
                    _add_rare_events(book, first + len(numbers) // len(BALL_COLUMNS), ball, batting, fielding)
                numbers += (batter_at, non_striker_at, bowler_at, runs.batter, runs.extras, runs.total)
    except KeyError as error:
        delivery = [one is ball for one in over.deliveries].index(True) + 1
        raise UnreadableMatchError(
            "players",
            f"innings {len(book.innings)}, over {over.over}.{delivery}: {error} is not in that side's list of players. "
            "Correct the name, or add it to info.players",
        ) from None
    book.balls += bytearray(numbers)
    book.overs.append([over.over for over in overs])
    book.over_sizes += [len(over.deliveries) for over in overs]


def _add_rare_events(
    book: Scorebook, index: int, ball: Delivery, batting: dict[str, int], fielding: dict[str, int]
) -> None:
    if ball.extras or ball.runs.non_boundary:
        book.rare_balls.append(index)
        book.rare.extend((ball.runs.non_boundary, *msgspec.structs.astuple(ball.extras or Extras())))
    for wicket in ball.wickets or ():
        fielder, names = UNKNOWN, ""
        if fielders := wicket.fielders:
            fielder = UNKNOWN if fielders[0].substitute else fielding.get(fielders[0].name, UNKNOWN)
            names = " | ".join([one.name for one in fielders])
        book.wickets.append((len(book.innings), index, batting[wicket.player_out], wicket.kind, fielder, names))
