"""`[ball_table]`: what a table with a row per delivery calls its columns, and what it leaves unsaid."""

from typing import Literal, Self

from pydantic import Field, model_validator

from eigenscout.core.section import OneOrMany, Section, Text, suggestion
from eigenscout.sheets.settings import Header

DELIVERY_ROLES = (
    *("match", "innings", "super_over", "over", "ball", "batting_team", "bowling_team"),
    *("batter", "non_striker", "bowler", "batter_id", "non_striker_id", "bowler_id"),
    *("batter_runs", "extra_runs", "total_runs", "non_boundary"),
    *("wides", "noballs", "byes", "legbyes", "penalty", "extras_type"),
    *("is_wicket", "wicket_kind", "player_out", "fielder", "other_wicket_kind", "other_player_out"),
)
# These may stand on every row, or in a table of matches.
MATCH_ROLES = (
    *("date", "last_date", "season", "competition", "format", "gender", "team_type", "venue", "team_1", "team_2"),
    *("balls_per_over", "scheduled_overs", "target", "target_overs", "toss_winner", "toss_decision"),
    *("winner", "result", "method", "margin", "margin_runs", "margin_wickets"),
)
ROLES = (*DELIVERY_ROLES, *MATCH_ROLES)
# A table needs one of the choices on each line.
_REQUIRED = (
    *(((role,),) for role in ("match", "innings", "batting_team", "batter", "bowler", "batter_runs", "wicket_kind")),
    (("over",), ("ball",)),
    (("wides", "noballs"), ("extras_type", "extra_runs"), ("extras_type", "total_runs")),
)


def missing_roles(roles: set[str]) -> list[str]:
    lacking = (choices for choices in _REQUIRED if not any(roles.issuperset(choice) for choice in choices))
    return [" or ".join(" with ".join(choice) for choice in choices) for choices in lacking]


class DeclaredPlayer(Section):
    """Who a name in the table is, in all its matches or only in those of a team or of some years."""

    name: str = Field(min_length=1)
    id: Text = Field(min_length=1)
    team: str = ""
    years: OneOrMany[int] = ()


class BallTable(Section):
    columns: dict[str, OneOrMany[Header]] = Field(default_factory=dict)  # by role; the first that a file has is used
    competition: str = ""
    format: str = ""
    gender: Literal["male", "female"] | None = None
    first_over: Literal[0, 1] | None = None  # by default 0 if the file has such an over, and otherwise 1
    date_order: Literal["day-first", "month-first"] | None = None
    ids: str = ""  # whose player ids these are: "cricsheet", or a key of the Register such as "cricinfo"
    players: OneOrMany[DeclaredPlayer] = ()  # the first that fits overrules the table and the Register
    matches: str = ""  # the table of matches in the same folder, where its name does not say so
    worksheet: Text | None = None
    pad_rows: bool = False  # whether a short row lacks only empty cells at its end
    credit: str = ""  # the attribution that the data's licence asks for

    @model_validator(mode="after")
    def _columns_are_enough(self) -> Self:
        for role in self.columns:
            if role not in ROLES:
                raise ValueError(f"unknown key '{role}' among the columns. {suggestion(role, ROLES)}")
        if self.columns and (missing := missing_roles(set(self.columns))):
            raise ValueError(f"[ball_table.columns] also needs: {'; '.join(missing)}.")
        return self
