"""The commands that ask about a release's players. Each one's answer is a module of cli/answers/."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from eigenscout.cli.question_options import with_filters, with_release

if TYPE_CHECKING:
    from eigenscout.cli.answers.question import Question

PlayerName = Annotated[str, typer.Argument(metavar="PLAYER", help="A name, a part of one, or an id.")]
RetainedSheet = Annotated[
    str | None, typer.Option(metavar="SHEET", help="The players you keep, by name or id: a squad of your own.")
]


@with_filters
def rank(
    question: "Question",
    by: Annotated[str, typer.Option(metavar="FEATURE", help="impact, or a feature's name or title.")] = "impact",
    reverse: Annotated[bool, typer.Option("--reverse", help="Start from the other end.")] = False,
    top: Annotated[int, typer.Option("--top", "-n", min=1, help="How many players to list in each model.")] = 10,
) -> None:
    """List the best players by impact, or by any feature."""
    from eigenscout.cli.answers.rank import answer

    answer(question, by, top, reverse=reverse)


@with_filters
def squad(
    question: "Question",
    retained: RetainedSheet = None,
    top: Annotated[int, typer.Option("--top", "-n", min=1, help="How many candidates to list for each hole.")] = 3,
) -> None:
    """Show a squad by role against the league, its holes, and candidates. The filters choose the candidates."""
    from eigenscout.cli.answers.squad import answer

    answer(question, retained, top)


@with_filters
def similar(
    question: "Question",
    player: PlayerName,
    top: Annotated[int, typer.Option("--top", "-n", min=1, help="How many players to list.")] = 10,
) -> None:
    """List the players most like PLAYER, with where they agree and differ."""
    from eigenscout.cli.answers.similar import answer

    answer(question, player, top)


@with_release
def explain(question: "Question", player: PlayerName) -> None:
    """Go from PLAYER's scorecard to the estimates and the scores, feature by feature."""
    from eigenscout.cli.answers.explain import answer

    answer(question, player)


@with_filters
def report(
    question: "Question",
    out: Annotated[
        Path, typer.Option("--out", metavar="FILE", help="FILE.html for the page; .png or .svg for the map alone.")
    ],
    folder: Annotated[
        str | None, typer.Argument(metavar="[DIR]", help="A folder written by `eigenscout fit`, instead of a store.")
    ] = None,
    retained: RetainedSheet = None,
) -> None:
    """Write the coach's chart: one page that works offline, or a slide."""
    from eigenscout.cli.answers.report import answer

    answer(question, out, folder, retained)


@with_filters
def export(
    question: "Question",
    out: Annotated[Path, typer.Option("--out", metavar="FILE", help="FILE.xlsx, .csv or .parquet.")],
) -> None:
    """Write a wide table with a row per player: everyone, unless you give filters."""
    from eigenscout.cli.answers.export import answer

    answer(question, out)
