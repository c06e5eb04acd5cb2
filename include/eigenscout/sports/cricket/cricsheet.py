"""The parts of Cricsheet's JSON format that eigenscout reads. Unknown keys are skipped."""

from datetime import date
from typing import Annotated

from msgspec import Meta, Struct

Text = Annotated[str, Meta(pattern=r"\S", max_length=300)]
Count = Annotated[int, Meta(ge=0, le=127)]  # stored in a signed byte; the checks know what is plausible
Total = Annotated[int, Meta(ge=0, le=10_000)]


class Runs(Struct, gc=False):
    batter: Count
    extras: Count
    total: Count
    non_boundary: bool = False


class Extras(Struct, gc=False):
    wides: Count = 0
    noballs: Count = 0
    byes: Count = 0
    legbyes: Count = 0
    penalty: Count = 0


class Fielder(Struct, gc=False):
    name: str = ""  # some substitutes are not named
    substitute: bool = False


class Wicket(Struct, gc=False):
    player_out: str
    kind: Text
    fielders: list[Fielder] = []


class Delivery(Struct, gc=False):
    batter: str
    bowler: str
    non_striker: str
    runs: Runs
    extras: Extras | None = None
    wickets: list[Wicket] | None = None


class Over(Struct, gc=False):
    over: Total
    deliveries: list[Delivery]


class Target(Struct, gc=False):
    runs: Total | None = None
    overs: float | None = None


class PenaltyRuns(Struct, gc=False):
    pre: Total = 0
    post: Total = 0


class Powerplay(Struct, gc=False):
    to: float = 0


class Innings(Struct, gc=False):
    team: str
    overs: list[Over] = []  # absent from a forfeited innings
    super_over: bool = False
    declared: bool = False
    powerplays: list[Powerplay] = []
    target: Target | None = None
    penalty_runs: PenaltyRuns | None = None


class Margin(Struct, gc=False):
    runs: Total | None = None
    wickets: Total | None = None


class MatchOutcome(Struct, gc=False):
    winner: str | None = None
    by: Margin | None = None
    method: str | None = None
    result: str | None = None


class Toss(Struct, gc=False):
    winner: str = ""
    decision: str = ""


class Event(Struct, gc=False):
    name: Text | None = None


class Registry(Struct, gc=False):
    people: dict[str, str]


class Info(Struct, gc=False):
    dates: Annotated[list[date], Meta(min_length=1)]
    gender: Text
    match_type: Text
    season: Text | int
    teams: tuple[Text, Text]
    players: dict[str, Annotated[list[str], Meta(max_length=50)]]
    registry: Registry
    balls_per_over: Annotated[int, Meta(ge=0, le=1000)] = 6
    overs: Annotated[int, Meta(ge=0, le=1000)] | None = None
    team_type: str = ""
    venue: str = ""
    event: Event | None = None
    outcome: MatchOutcome | None = None
    toss: Toss | None = None


class FileMeta(Struct, gc=False):
    data_version: str
    revision: Annotated[int, Meta(ge=0, le=1_000_000)] = 1


class MatchFile(Struct, gc=False):
    meta: FileMeta
    info: Info
    innings: Annotated[list[Innings], Meta(max_length=100)]
