"""`eigenscout explain`."""

from eigenscout.cli.answers.printing import say_json, say_scope, say_wrapped, table_lines
from eigenscout.cli.answers.question import Question
from eigenscout.cli.output import say
from eigenscout.scouting.explain import BASES, Step, explain
from eigenscout.scouting.model import Model, decimals
from eigenscout.scouting.wording import figure, introduce, profile_of

STEPS_SHOWN = 30


def answer(question: Question, player: str) -> None:
    target = question.find(player)
    [model] = (model for model in question.models if model.name == target.model)
    explanation = explain(model, target)
    if question.as_json:
        say_json(question, player=target, summary=explanation.summary, features=explanation.steps)
        return

    say(introduce(target, model.summary.sample_unit))
    if profile := ", ".join(profile_of(target)):
        say(profile[0].upper() + profile[1:])
    say_scope(model)
    say()
    for sentence in explanation.summary:
        say_wrapped(sentence)
    steps = sorted(explanation.steps, key=lambda step: -sum(pull**2 for pull in step.pulls))
    _say_steps(steps[:STEPS_SHOWN], model)
    if len(steps) > STEPS_SHOWN:
        say(f"\n--json gives the other {len(steps) - STEPS_SHOWN:,} features.")
    for other in question.everyone:
        if other.player_id == target.player_id and other.model != target.model:
            say(f"\nThe player is also in --model {other.model}.")


def _say_steps(steps: list[Step], model: Model) -> None:
    """One table, in which the features with the same basis stand together under it."""
    rows = [_cells(step, model) for step in steps]
    header, *lines = table_lines(rows, right=list(rows[0])[1:])
    say(f"\n  {header}")
    bases = dict.fromkeys(step.basis for step in steps)
    for basis in bases:
        if list(bases) != [BASES[0]]:
            say(f"{basis}:")
        for step, line in zip(steps, lines, strict=True):
            if step.basis == basis:
                say(f"  {line}")
    key = (
        "± is a 90% interval." * any(step.margin for step in steps),
        "Above par is the estimate against par for the same situations." * any(row["Above par"] for row in rows),
        "The PC columns are each feature's pull on the map, and add up to the scores.",
    )
    say()
    say_wrapped(" ".join(filter(None, key)))


def _cells(step: Step, model: Model) -> dict[str, str]:
    def shown(value: float | None, places: int = step.decimals, sign: str = "") -> str:
        return "" if value is None else figure(value, places, sign)

    value = shown(step.estimate) + (f" ± {shown(step.margin)}" if step.margin else "")
    return {
        "Feature": step.title,
        "Scorecard": figure(step.scorecard, step.decimals) if model.is_estimated else "",
        "Elsewhere": shown(step.scorecard_elsewhere),
        "Sample": shown(step.sample, 0),
        "Estimate" if model.is_estimated else "Figure": value,
        "Mean": shown(step.average, max(step.decimals, 1)),
        "Above par": shown(step.above_par, sign="+"),
    } | {
        f"PC{component.component}": shown(pull, decimals(component.spread, 3), "+")
        for pull, component in zip(step.pulls, model.components, strict=False)
    }
