"""`eigenscout rank`."""

from typing import TYPE_CHECKING, Annotated

import typer

from eigenscout.cli.output import say
from eigenscout.cli.question import FilteredQuestion, with_shared_options

if TYPE_CHECKING:
    from eigenscout.scouting.rank import Measure, Placing
    from eigenscout.scouting.shortlist import Shortlist


@with_shared_options
def rank(
    question: FilteredQuestion,
    by: Annotated[str, typer.Option(metavar="FEATURE", help="impact, or a feature's name or title.")] = "impact",
    reverse: Annotated[bool, typer.Option("--reverse", help="Start from the other end.")] = False,
    top: Annotated[int, typer.Option("--top", "-n", min=1, help="How many players to list in each model.")] = 10,
) -> None:
    """List the best players by impact, or by any feature."""
    from eigenscout.cli.answer import say_filters, say_join, say_json, say_scope, say_table
    from eigenscout.scouting.rank import rank as rank_players

    conditions = question.pool.conditions(question.filters)
    rankings = rank_players(question.models, by, conditions, top, reverse=reverse)
    if question.as_json:
        say_json(question, conditions, rankings=rankings, shortlist=question.listed)
        return

    models = {model.name: model for model in question.models}
    shown = [ranking for ranking in rankings if ranking.players]
    for ranking in shown:
        measure = ranking.by
        unit, end = (
            f" ({measure.unit})" * bool(measure.unit),
            "lowest" if measure.lowest_first != reverse else "highest",
        )
        say(f"{measure.title}{unit}, {end} first")
        say_scope(models[ranking.model])
        rows = [_cells(placing, measure, question.listed) for placing in ranking.players]
        say_table(rows, right=("#", "Value", "Estimate", "90% interval", "Scorecard", "From", "Sample", "Price"))
        say()
    if not shown:
        say("Nobody passes these filters.")
    if any(not placing.player.established for ranking in shown for placing in ranking.players):
        say("* A small sample.")
    say_filters(conditions, [player for ranking in shown or rankings for player in models[ranking.model].players])
    say_join(question.listed)


def _cells(placing: "Placing", measure: "Measure", shortlist: "Shortlist | None") -> dict[str, str]:
    from eigenscout.cli.answer import player_cells
    from eigenscout.scouting.wording import figure

    sign = "+" if measure.feature is None else ""
    value, low, high = (figure(one, measure.decimals, sign) for one in (placing.value, placing.low, placing.high))
    return {
        "#": str(placing.rank),
        "Player": placing.player.player,
        "Value" if placing.low is None else "Estimate": value,
        "90% interval": "" if placing.low is None else f"{low} to {high}",
        "Scorecard": "" if placing.scorecard is None else figure(placing.scorecard, measure.decimals),
        "From": "" if placing.sample is None else figure(placing.sample),
        "Role": placing.player.role or "",
        **player_cells(placing.player, shortlist),
    }
