"""`eigenscout explain`."""

from typing import TYPE_CHECKING

from eigenscout.cli.output import say
from eigenscout.cli.question import PlayerName, Question, with_shared_options

if TYPE_CHECKING:
    from eigenscout.scouting.explain import Step
    from eigenscout.scouting.model import Model

STEPS_SHOWN = 30


@with_shared_options
def explain(question: Question, player: PlayerName) -> None:
    """Go from PLAYER's scorecard to the estimates and the scores, feature by feature."""
    from eigenscout.cli.answer import say_json, say_scope, say_wrapped
    from eigenscout.scouting.explain import explain as explain_player
    from eigenscout.scouting.wording import introduce, profile_of

    target = question.find(player)
    [model] = (model for model in question.models if model.name == target.model)
    explanation = explain_player(model, target)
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
    say(f"\nThe features, from the largest pull on the map{'; ± is a 90% interval' * bool(steps[0].margin)}:")
    for step in steps[:STEPS_SHOWN]:
        say(f"\n{step.title}" + (f" ({step.unit})" if step.unit else ""))
        say_wrapped(_words(step, model), "  ")
    if len(steps) > STEPS_SHOWN:
        say(f"\n--json gives the other {len(steps) - STEPS_SHOWN:,} features.")
    for other in question.everyone:
        if other.player_id == target.player_id and other.model != target.model:
            say(f"\nThe player is also in --model {other.model}.")


def _words(step: "Step", model: "Model") -> str:
    from eigenscout.scouting.model import decimals
    from eigenscout.scouting.wording import figure, joined

    def shown(value: float | None, sign: str = "") -> str:
        return figure(value, step.decimals, sign)

    if model.is_estimated:
        seen = "Nothing on the scorecard" if step.scorecard is None else f"{shown(step.scorecard)} on the scorecard"
        seen += "" if step.scorecard_elsewhere is None else f" and {shown(step.scorecard_elsewhere)} in other leagues"
        seen += "" if step.balls is None else f", from {step.balls:,.0f} {model.summary.sample_unit}"
        estimate = shown(step.estimate) + (f" ± {shown(step.margin)}" if step.margin else "")
        sentences = [f"{seen}.", f"Expect {estimate}, where the average is {shown(step.average)}.", step.basis]
    else:
        sentences = [f"{shown(step.estimate)}, where the average is {figure(step.average, max(step.decimals, 1))}."]
        sentences += [step.basis] if step.scorecard is None else []
    if step.above_par is not None:
        sentences.append(f"Against par for the same situations, it is {shown(step.above_par, '+')}.")
    pulls = [
        f"{figure(pull, decimals(component.eigenvalue**0.5, 3), '+')} to PC{component.component}"
        for pull, component in zip(step.pulls, model.components, strict=False)
    ]
    return " ".join([*sentences, f"It adds {joined(pulls)}."])
