"""The layouts in wide use, each a `[ball_table.columns]` that is already filled in."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from eigenscout.core.section import suggestion
from eigenscout.errors import InputError
from eigenscout.sheets.names import fold
from eigenscout.sports.cricket.balltable.settings import DELIVERY_ROLES, ROLES, BallTable, missing_roles

Names = Mapping[str, Sequence[str]]  # the possible headers of each role


def _names(same: str, **others: str) -> dict[str, list[str]]:
    """`same` lists the roles whose header is their own name."""
    return {role: [role] for role in same.split()} | {role: headers.split() for role, headers in others.items()}


# What a warehouse or an analyst may have added to any of the layouts.
_ADDED = _names(
    "competition format gender season venue non_boundary balls_per_over non_striker_id bowler_id",
    batter_id="batter_id striker_id batsman_id",
)
_CRICSHEET = _ADDED | _names(
    "innings over ball batting_team bowling_team non_striker bowler wides noballs byes legbyes penalty team_type "
    "super_over",
    match="match_id",
    date="start_date",
    last_date="end_date",
    competition="competition event",
    format="format match_type",
    batter="striker",
    batter_runs="runs_off_bat",
    extra_runs="extras",
    wicket_kind="wicket_type",
    player_out="player_dismissed",
    other_wicket_kind="other_wicket_type",
    other_player_out="other_player_dismissed",
    fielder="fielder_1 fielder",
)
_KAGGLE = _ADDED | _names(
    "over ball batting_team bowling_team non_striker bowler extra_runs total_runs fielder "
    "date toss_winner toss_decision winner result",
    match="match_id id",
    innings="inning",
    batter="batter batsman",
    batter_runs="batsman_runs",
    wicket_kind="dismissal_kind",
    player_out="player_dismissed",
    team_1="team1",
    team_2="team2",
)
PRESETS: dict[str, Names] = {
    # R's cricketdata keeps these names, and adds `over`.
    "csv2": _CRICSHEET,
    "Kaggle 2019": _KAGGLE
    | _names(
        "",
        super_over="is_super_over",
        wides="wide_runs",
        noballs="noball_runs",
        byes="bye_runs",
        legbyes="legbye_runs",
        penalty="penalty_runs",
        method="dl_applied",
        margin_runs="win_by_runs",
        margin_wickets="win_by_wickets",
    ),
    "Kaggle 2020 and 2024": _KAGGLE
    | _names("extras_type is_wicket method target_overs", margin="result_margin", target="target_runs"),
    "Kaggle 2022": _KAGGLE
    | _names(
        "innings player_out method margin",
        over="overs",
        ball="ballnumber",
        non_striker="non-striker",
        extras_type="extra_type",
        batter_runs="batsman_run",
        extra_runs="extras_run",
        total_runs="total_run",
        is_wicket="isWicketDelivery",
        wicket_kind="kind",
        fielder="fielders_involved",
        winner="WinningTeam",
        result="WonBy",
    ),
}
# Other spellings, from which a mapping is drafted for the user to check.
_USUAL = _names(
    "",
    match="match p_match match_key match_no match_number game_id fixture_id",
    innings="inns innings_no innings_number",
    over="over_no over_number",
    ball="ball_id ball_no ball_number ball_in_over delivery",
    batting_team="team_bat bat_team batting_side team",
    bowling_team="team_bowl bowl_team bowling_side fielding_team",
    batter="bat batter_name batsman_name striker_name",
    bowler="bowl bowler_name",
    non_striker="non_striker_name",
    batter_id="p_bat",
    bowler_id="p_bowl",
    batter_runs="batruns runs_batter runs_scored",
    extra_runs="runs_extras",
    total_runs="score runs_total",
    wides="wide",
    noballs="noball",
    byes="bye",
    legbyes="legbye",
    is_wicket="out",
    wicket_kind="dismissal dismissal_type how_out",
    player_out="dismissed_player batter_out",
    date="match_date",
    competition="tournament league",
    venue="ground",
)


@dataclass(frozen=True)
class Layout:
    """How one file is to be read."""

    preset: str  # empty for the user's own mapping
    names: Names
    headers: Mapping[str, str]  # by role, as this file spells them


def headers_by_role(names: Names, headers: Iterable[str]) -> dict[str, str]:
    spelt = {fold(header): header for header in headers}
    found = {role: [spelt[fold(name)] for name in choices if fold(name) in spelt] for role, choices in names.items()}
    return {role: choices[0] for role, choices in found.items() if choices}


def usual_names() -> dict[str, list[str]]:
    return {
        role: [role, *(name for names in (*PRESETS.values(), _USUAL) for name in names.get(role, ()))] for role in ROLES
    }


def find_layout(headers: Sequence[str], settings: BallTable) -> Layout | None:
    """The user's mapping where it fits, or else a preset. None for a table that does not hold deliveries."""
    own = headers_by_role(settings.columns, headers)
    absent = [names[0] for role, names in settings.columns.items() if role in DELIVERY_ROLES and role not in own]
    if own and not absent:
        return Layout("", settings.columns, own)
    # A mapping that nearly fits is never passed over for a preset, which might read the file in another way.
    if len(absent) <= 2 < len(own) and {"batter", "bowler"} & own.keys():
        raise InputError(f"it has no column '{absent[0]}', which [ball_table] names. {suggestion(absent[0], headers)}")
    for preset, names in PRESETS.items():
        if not missing_roles(set(found := headers_by_role(names, headers))):
            return Layout(preset, names, found)
    if holds_deliveries(headers):
        raise InputError(
            "its columns are not those of a known layout, or of [ball_table]. "
            "Draft a mapping with `eigenscout init --from FILE`"
        )
    return None


def holds_deliveries(headers: Sequence[str]) -> bool:
    roles = headers_by_role(usual_names(), headers).keys()
    return roles >= {"batter", "bowler"} and bool(roles & {"over", "ball"})
