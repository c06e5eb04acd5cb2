"""The `eigenscout` command."""

import gc
import os
import sys
from typing import Annotated

import typer

from eigenscout import __version__
from eigenscout.cli.fit import fit
from eigenscout.cli.init import init
from eigenscout.cli.output import say
from eigenscout.cli.questions import explain, export, rank, report, similar, squad
from eigenscout.cli.run import backfill, run
from eigenscout.cli.simulate import simulate
from eigenscout.cli.store import forget, rollback, status, unpin, verify
from eigenscout.errors import EigenscoutError, TransientError

EXIT_TRANSIENT = 75  # EX_TEMPFAIL, which tells a scheduler that another try may succeed

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for heading, commands in {
    "Make the tables": (run, backfill, fit, init, simulate),
    "Ask about players": (rank, squad, similar, explain, report, export),
    "Look after the store": (status, verify, rollback, unpin, forget),
}.items():
    for command in commands:
        app.command(rich_help_panel=heading)(command)


def _show_version(asked: bool) -> None:
    if asked:
        say(f"eigenscout {__version__}")
        raise typer.Exit


@app.callback()
def _eigenscout(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Turn match statistics into PCA feature tables."""


def run_command() -> None:
    try:
        app()
    except EigenscoutError as error:
        say(f"Error: {error}", error=True)
        sys.exit(EXIT_TRANSIENT if isinstance(error, TransientError) else 1)
    except MemoryError:
        say("Error: This machine ran out of memory. Use one with more, or give fewer rows or columns.", error=True)
        sys.exit(1)


def main() -> None:
    """The process is ours alone, so it can be tuned."""
    # The work makes many objects and few cycles, so the collector's default pace only wastes time.
    gc.set_threshold(1_000_000)
    # Arrow's own allocator hoards what numpy could reuse, which costs a rebuild 150 MB.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    try:
        run_command()
    finally:
        gc.freeze()  # spares the exit a walk through every object
