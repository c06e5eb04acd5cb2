"""`eigenscout similar`."""

from eigenscout.cli.answers.printing import say_filters, say_join, say_json, say_scope
from eigenscout.cli.answers.question import Question
from eigenscout.cli.output import say
from eigenscout.scouting.shortlist import Shortlist
from eigenscout.scouting.similar import Likeness, Trait, advise, disciplines, most_like
from eigenscout.scouting.wording import impact_of, introduce
from eigenscout.sports.registry import IMPACT_UNIT


def answer(question: Question, player: str, top: int) -> None:
    target = question.find(player)
    models, conditions = disciplines(question.models, target), question.pool.conditions(question.filters)
    found = most_like(target, models, conditions, top)
    if question.as_json:
        names = [model.name for model in models]
        say_json(question, conditions, player=target, models=names, similar=found, shortlist=question.listed)
        return

    unit = models[0].summary.sample_unit
    say(f"Most like {introduce(target, unit)}")
    say_scope(*models)
    if target.impact is not None:
        own = [model.players[model.rows[target.player_id]] for model in models]
        say(f"Impact: {'; '.join(f'{row.model} {impact_of(row)}' for row in own)} {IMPACT_UNIT}")
    if len(models) > 1:
        say(f"An all-rounder is matched on each discipline. --model {target.model} matches on that alone.")
    if not target.established:
        say("The sample is small, so this is a guess at how the player plays.")
    say_filters(conditions, [one for one in models[0].players if all(one.player_id in model.rows for model in models)])
    say(f"In brackets: the model's value for the player, then for {target.player}." if found else "Nobody else passes.")
    for place, likeness in enumerate(found, 1):
        verdict = f", {likeness.verdict} ({likeness.chance:.0%})" if likeness.verdict else ""
        say(f"\n{place:>2}. {introduce(likeness.player, unit)}: distance {likeness.distance:.2f}{verdict}")
        _say_details(likeness, question.listed)
    if advice := advise(found):
        say(f"\nThe percentage is the chance that the two are really more alike than a typical pair.\n{advice}")
    say_join(question.listed)


def _say_details(likeness: Likeness, shortlist: Shortlist | None) -> None:
    rows = [likeness.player, *likeness.also]
    lines = [("impact", [f"{row.model * bool(likeness.also)} {impact_of(row)}" for row in rows if impact_of(row)])]
    for label, traits in (("alike", likeness.agree), ("differs", likeness.differ)):
        for row in rows:
            parts = [_compared(trait) for trait in traits if trait.model == row.model]
            lines.append((label, [f"{row.model}: {'; '.join(parts)}"] if likeness.also and parts else parts))
    if shortlist:
        cells = zip(shortlist.columns, shortlist.players[likeness.player.player_id], strict=True)
        lines.append(("listed", [f"{column}: {cell}" for column, cell in cells if cell]))
    for label, parts in lines:
        if parts:
            say(f"    {label:<8} {' '.join('; '.join(parts).split())}")


def _compared(trait: Trait) -> str:
    return f"{trait.title} ({trait.theirs:,.{trait.decimals}f} v {trait.target:,.{trait.decimals}f})"
