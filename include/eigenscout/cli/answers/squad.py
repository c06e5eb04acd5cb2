"""`eigenscout squad`."""

from dataclasses import replace

from eigenscout.cli.answers.printing import player_cells, say_filters, say_join, say_json, say_scope, say_table
from eigenscout.cli.answers.question import Question
from eigenscout.cli.output import say
from eigenscout.errors import InputError
from eigenscout.scouting.shortlist import Shortlist
from eigenscout.scouting.squad import Depth, narrow, review_squad, review_team
from eigenscout.scouting.wording import impact_of


def answer(question: Question, retained: str | None, top: int) -> None:
    pool = question.pool
    team = pool.one_team(question.team) if question.team else None
    kept = question.read_list(retained) if retained else None
    if kept:
        depths = review_squad(pool, kept.players, team)
    elif team:
        depths = review_team(pool, team)
    else:
        raise InputError("Name the squad, with --team or with a sheet of --retained players.")
    conditions = pool.conditions(replace(question.filters, team=()))
    depths = narrow(depths, conditions, top)
    if question.as_json:
        say_json(question, conditions, team=team, roles=depths, retained=kept, shortlist=question.listed)
        return

    members = {one.player_id for depth in depths for one in (*depth.established, *depth.others)}
    since = "have played for it in the last six months" if pool.values("last_played_for_team") else "last played for it"
    say(f"{team or 'Your squad'}: {len(members)} players {'retained' if kept else f'who {since}'}")
    for model in question.models:
        if own := [depth for depth in depths if depth.model == model.name]:
            say()
            say_scope(model)
            _say_depths(own)
    say("\nThe figures are impact. Only established players count; * marks the others.")
    for depth in depths:
        if depth.cover and not depth.hole:
            say(f"{depth.role.capitalize()} is no hole: {depth.verdict}.")
    holes = [depth for depth in depths if depth.hole]
    for depth in holes:
        _say_hole(depth, question.listed)
    say()
    if holes:
        say_filters(conditions, [])
        if not question.listed:
            say("Candidates come from every other team. Give the auction's list with --shortlist.")
    else:
        say("No role is thin or weak.")
    say_join(kept, in_full=True)
    say_join(question.listed)


def _say_depths(depths: list[Depth]) -> None:
    rows = [
        {
            "Role": depth.role,
            "Has": str(len(depth.established)),
            "Usual": str(depth.usual),
            "Best ranks": f"{depth.place} of {depth.teams}" if depth.place else "",
            "Hole": depth.hole or ("covered" if depth.cover else ""),
            "Players": ", ".join(
                [one.player + ("" if one.impact is None else f" {one.impact:+z.1f}") for one in depth.established]
                + [f"{one.player}*" for one in depth.others]
            ),
        }
        for depth in depths
    ]
    say_table(rows, right=("Has", "Usual", "Best ranks"))


def _say_hole(depth: Depth, shortlist: Shortlist | None) -> None:
    say(f"\n{depth.role.capitalize()} is {depth.hole}: {depth.verdict}")
    rows = [
        {"Candidate": one.player, "Impact": impact_of(one), **player_cells(one, shortlist)} for one in depth.candidates
    ]
    if rows:
        say_table(rows, right=("Impact", "Sample", "Price"), indent="  ")
    else:
        say(f"  Nobody {'better ' * (depth.hole == 'weak')}passes the filters.")
