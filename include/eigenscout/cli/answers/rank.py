"""`eigenscout rank`."""

from eigenscout.cli.answers.printing import player_cells, say_filters, say_join, say_json, say_scope, say_table
from eigenscout.cli.answers.question import Question
from eigenscout.cli.output import say
from eigenscout.scouting.rank import Measure, Placing, rank
from eigenscout.scouting.shortlist import Shortlist
from eigenscout.scouting.wording import figure


def answer(question: Question, by: str, top: int, *, reverse: bool) -> None:
    conditions = question.pool.conditions(question.filters)
    rankings = rank(question.models, by, conditions, top, reverse=reverse)
    if question.as_json:
        say_json(question, conditions, rankings=rankings, shortlist=question.listed)
        return

    models = {model.name: model for model in question.models}
    shown = [ranking for ranking in rankings if ranking.players]
    for ranking in shown:
        measure = ranking.by
        unit = f" ({measure.unit})" if measure.unit else ""
        say(f"{measure.title}{unit}, {'lowest' if measure.lowest_first != reverse else 'highest'} first")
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


def _cells(placing: Placing, measure: Measure, shortlist: Shortlist | None) -> dict[str, str]:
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
