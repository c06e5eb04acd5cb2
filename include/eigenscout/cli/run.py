"""`eigenscout run` and `eigenscout backfill`."""

from datetime import date
from typing import TYPE_CHECKING, Annotated, Any

import typer

from eigenscout.cli.options import (
    ConfigFile,
    PlayersFile,
    RegisterFiles,
    StoreLocation,
    date_option,
    with_shared_options,
)
from eigenscout.cli.output import progress_bar, say_lines
from eigenscout.cli.settings import command_config
from eigenscout.errors import EigenscoutError

if TYPE_CHECKING:
    from eigenscout.config import Config


def _cohort_option(name: str, metavar: str, help: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help, rich_help_panel="Whom to fit")


def _safeguard(name: str, help: str) -> Any:
    return typer.Option(name, help=help, rich_help_panel="Safeguards")


AcceptWithdrawals = Annotated[
    bool, _safeguard("--accept-withdrawals", "Withdraw what an archive has lost, and admit corrections that lose rows.")
]
ChangeCohort = Annotated[
    bool,
    _safeguard("--change-cohort", "Let an existing model cover other matches, or go without --players or --register."),
]


def _configure(
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="SOURCE",
            help="A Cricsheet JSON zip, a folder, one file or a URL. Default: the config's, or Cricsheet's IPL zip.",
        ),
    ] = None,
    config: ConfigFile = None,
    store: StoreLocation = None,
    players: PlayersFile = None,
    register: RegisterFiles = None,
    competition: Annotated[
        list[str] | None, _cohort_option("--competition", "NAME", "As Cricsheet names it. Repeat to pool.")
    ] = None,
    format: Annotated[str | None, _cohort_option("--format", "FORMAT", "T20, Hundred, ODI, ODM, Test or MDM.")] = None,
    gender: Annotated[str | None, _cohort_option("--gender", "male|female", "Men's or women's matches.")] = None,
    other_leagues: Annotated[
        list[str] | None, _cohort_option("--other-league", "NAME", "Also place its players on the axes. Repeatable.")
    ] = None,
) -> "Config":
    cohort = {"competition": competition, "format": format, "gender": gender, "other_leagues": other_leagues}
    return command_config(config, sources=sources, store=store, players=players, register=register, cohort=cohort)


@with_shared_options(_configure)
def run(
    config: "Config",
    as_of: Annotated[date | None, date_option("--as-of", "Use matches up to this date. Default: today, UTC.")] = None,
    republish: Annotated[
        bool, typer.Option(help="Replace the history that a correction or new settings have outdated.")
    ] = True,
    accept_withdrawals: AcceptWithdrawals = False,
    change_cohort: ChangeCohort = False,
) -> None:
    """Ingest new matches, validate them, fit the models and publish the tables."""
    from eigenscout import pipeline
    from eigenscout.pipeline.summary import describe_run

    safeguards = {"accept_withdrawals": accept_withdrawals, "change_cohort": change_cohort}
    try:
        with progress_bar() as progress:
            done = pipeline.run(config, as_of, republish=republish, progress=progress, **safeguards)
    except EigenscoutError as error:
        say_lines(getattr(error, "__notes__", ()))  # what ingest did first
        raise
    say_lines(describe_run(done.outcome, done.changes))


@with_shared_options(_configure)
def backfill(
    config: "Config",
    start: Annotated[date, date_option("--from", "The first date.")],
    end: Annotated[date, date_option("--to", "The last date.")],
    accept_withdrawals: AcceptWithdrawals = False,
    change_cohort: ChangeCohort = False,
) -> None:
    """Publish every match day in a range of dates, filling history/."""
    from eigenscout.pipeline.backfill import backfill, check_complete
    from eigenscout.pipeline.summary import describe_backfill

    with progress_bar() as progress:
        done = backfill(
            config, start, end, accept_withdrawals=accept_withdrawals, change_cohort=change_cohort, progress=progress
        )
    say_lines(describe_backfill(done))
    check_complete(done.days)
