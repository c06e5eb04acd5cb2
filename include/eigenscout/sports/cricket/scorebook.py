"""Flatten one of Cricsheet's matches into rows of facts, and its deliveries into a byte for each number."""

from dataclasses import dataclass, field
from itertools import count, repeat
from typing import Any

from msgspec.structs import astuple

from eigenscout.sports.cricket.cricsheet import (
    Info,
    Innings,
    Margin,
    MatchFile,
    MatchOutcome,
    Over,
    Target,
    Toss,
    Wicket,
)
from eigenscout.sports.cricket.facts import UNKNOWN
from eigenscout.sports.cricket.headers import UnreadableMatchError

Row = tuple[Any, ...]

BALL_COLUMNS = ("batter", "non_striker", "bowler", "batter_runs", "extra_runs", "total_runs")


@dataclass
class Scorebook:
    """Each row has the columns of its table of `FACTS`, in their order. Any super overs come last."""

    match: Row
    main_innings: int
    innings: list[Row] = field(default_factory=list)
    cards: list[Row] = field(default_factory=list)
    wickets: list[Row] = field(default_factory=list)
    over_innings: list[int] = field(default_factory=list)
    over_numbers: list[int] = field(default_factory=list)
    over_sizes: list[int] = field(default_factory=list)
    balls: bytearray = field(default_factory=bytearray)  # BALL_COLUMNS for each delivery
    # Few deliveries have extras, or are no boundary despite their runs, so those are listed by position.
    with_extras: list[int] = field(default_factory=list)
    extras: bytearray = field(default_factory=bytearray)  # each kind of extra, for each of `with_extras`
    non_boundaries: list[int] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.balls) // len(BALL_COLUMNS)


def flatten(decoded: MatchFile) -> Scorebook:
    info, main = decoded.info, [innings for innings in decoded.innings if not innings.super_over]
    book = Scorebook(_match(info, main), len(main))
    sides = {team: _list_players(book, info, team) for team in info.teams}
    if len(sides) != 2:
        raise UnreadableMatchError("teams", f"both teams are called '{info.teams[0]}'. Correct info.teams")
    for number, innings in enumerate(sorted(decoded.innings, key=lambda innings: innings.super_over), start=1):
        if innings.team not in sides:
            detail = f"innings {number} is by '{innings.team}', which is not in info.teams. Correct one of them"
            raise UnreadableMatchError("teams", detail)
        fielding_team = info.teams[innings.team == info.teams[0]]
        penalty_runs = innings.penalty_runs.pre + innings.penalty_runs.post if innings.penalty_runs else 0
        powerplay = innings.powerplays[0].to if innings.powerplays else 0.0
        book.innings.append((number, innings.team.strip(), penalty_runs, innings.declared, powerplay))
        _add_overs(book, innings.overs, sides[innings.team], sides[fielding_team])
    return book


def _match(info: Info, main_innings: list[Innings]) -> Row:
    outcome, toss = info.outcome or MatchOutcome(), info.toss or Toss()
    target = next((innings.target for innings in reversed(main_innings) if innings.target), Target())
    margin = outcome.by or Margin()
    return (
        *(info.venue, info.gender, toss.winner, toss.decision),
        *((outcome.winner or "").strip(), outcome.result or "", outcome.method or ""),
        *(info.balls_per_over, info.overs or 0, target.runs or 0, target.overs or 0.0),
        *(UNKNOWN if by is None else by for by in (margin.runs, margin.wickets)),
    )


def _list_players(book: Scorebook, info: Info, team: str) -> dict[str, int]:
    """Map one side's names to their cards. Two sides may list the same name, so each has its own map."""
    names, people, shown = dict.fromkeys(info.players.get(team, ())), info.registry.people, team.strip()
    ids = list(map(people.get, names))
    if not all(ids):
        missing = next(name for name in names if not people.get(name))
        raise UnreadableMatchError("registry", f"'{missing}' has no id in info.registry.people. Add it")
    if len(set(ids)) < len(ids):
        raise UnreadableMatchError("registry", f"two players of {team} have one id. Correct info.registry.people")
    positions = dict(zip(names, count(len(book.cards))))
    book.cards += zip(ids, map(str.strip, names), repeat(shown))
    return positions


def _add_overs(book: Scorebook, overs: list[Over], batting: dict[str, int], fielding: dict[str, int]) -> None:
    """Every delivery passes through this loop. Names mostly repeat, and comparing is cheaper than looking up."""
    first, width, numbers = len(book), len(BALL_COLUMNS), list[int]()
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
                if runs.non_boundary:
                    book.non_boundaries.append(first + len(numbers) // width)
                if ball.extras is not None:
                    book.with_extras.append(first + len(numbers) // width)
                    book.extras += bytes(astuple(ball.extras))
                if ball.wickets is not None:
                    for wicket in ball.wickets:
                        _add_wicket(book, first + len(numbers) // width, wicket, batting, fielding)
                numbers += (batter_at, non_striker_at, bowler_at, runs.batter, runs.extras, runs.total)
    except KeyError as error:
        delivery = over.deliveries.index(ball) + 1  # an equal delivery before it would have failed first
        raise UnreadableMatchError(
            "players",
            f"innings {len(book.innings)}, over {over.over}.{delivery}: {error} is not in that side's list of players. "
            "Correct the name, or add it to info.players",
        ) from None
    book.balls += bytearray(numbers)
    book.over_innings += [len(book.innings)] * len(overs)
    book.over_numbers += [over.over for over in overs]
    book.over_sizes += [len(over.deliveries) for over in overs]


def _add_wicket(book: Scorebook, ball: int, wicket: Wicket, batting: dict[str, int], fielding: dict[str, int]) -> None:
    fielder, names = UNKNOWN, ""
    if fielders := wicket.fielders:
        fielder = UNKNOWN if fielders[0].substitute else fielding.get(fielders[0].name, UNKNOWN)
        names = " | ".join([one.name for one in fielders])
    book.wickets.append((len(book.innings), ball, batting[wicket.player_out], wicket.kind, fielder, names))
