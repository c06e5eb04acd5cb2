"""The parts of Cricsheet's JSON format that eigenscout reads. Unknown keys are skipped."""

from datetime import date
from typing import Annotated

from msgspec import Meta, Struct

Text = Annotated[str, Meta(pattern=r"\S", max_length=300)]
Count = Annotated[int, Meta(ge=0, le=127)]  # stored in a signed byte; the checks know what is plausible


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


class Wicket(Struct, gc=False):
    player_out: str
    kind: Text


class Delivery(Struct, gc=False):
    batter: str
    bowler: str
    non_striker: str
    runs: Runs
    extras: Extras | None = None
    wickets: list[Wicket] | None = None


class Over(Struct, gc=False):
    over: int
    deliveries: list[Delivery]


class Target(Struct, gc=False):
    runs: Annotated[int, Meta(ge=0, le=10_000)] | None = None
    overs: float | None = None


class PenaltyRuns(Struct, gc=False):
    pre: int = 0
    post: int = 0


class Innings(Struct, gc=False):
    team: str
    overs: list[Over] = []  # absent from a forfeited innings
    super_over: bool = False
    target: Target | None = None
    penalty_runs: PenaltyRuns | None = None


class Margin(Struct, gc=False):
    runs: int | None = None
    wickets: int | None = None


class Outcome(Struct, gc=False):
    winner: str | None = None
    by: Margin | None = None
    method: str | None = None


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
    outcome: Outcome | None = None


class FileMeta(Struct, gc=False):
    data_version: str
    revision: Annotated[int, Meta(ge=0, le=1_000_000)] = 1


class MatchFile(Struct, gc=False):
    meta: FileMeta
    info: Info
    innings: Annotated[list[Innings], Meta(max_length=100)]
