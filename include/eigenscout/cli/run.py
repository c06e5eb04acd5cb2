"""`eigenscout run` and `eigenscout backfill`."""

from __future__ import annotations

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from eigenscout.cli.options import ConfigFile, PlayersFile, RegisterFiles, StoreLocation, date_option
from eigenscout.cli.output import progress_bar, say_lines
from eigenscout.cli.settings import command_config
from eigenscout.errors import EigenscoutError

if TYPE_CHECKING:
    from eigenscout.config import Config

_COHORT = "Whom to fit"
_SAFEGUARDS = "Safeguards"

Sources = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[SOURCE]...",
        help="A Cricsheet JSON zip, a folder, one file or a URL. Default: the config's, or Cricsheet's IPL archive.",
    ),
]
Competitions = Annotated[
    list[str] | None,
    typer.Option(
        "--competition", metavar="NAME", help="As Cricsheet names it. Repeat to pool.", rich_help_panel=_COHORT
    ),
]
Format = Annotated[
    str | None,
    typer.Option("--format", metavar="FORMAT", help="T20, Hundred, ODI, ODM, Test or MDM.", rich_help_panel=_COHORT),
]
Gender = Annotated[
    str | None,
    typer.Option("--gender", metavar="male|female", help="Men's or women's matches.", rich_help_panel=_COHORT),
]
OtherLeagues = Annotated[
    list[str] | None,
    typer.Option(
        "--other-league",
        metavar="NAME",
        help="Also place its players on the axes. Repeatable.",
        rich_help_panel=_COHORT,
    ),
]
AcceptWithdrawals = Annotated[
    bool,
    typer.Option(
        "--accept-withdrawals",
        help="Withdraw what an archive has lost, and admit corrections that lose rows.",
        rich_help_panel=_SAFEGUARDS,
    ),
]
ChangeCohort = Annotated[
    bool,
    typer.Option(
        "--change-cohort",
        help="Let an existing model cover other matches, or go without --players or --register.",
        rich_help_panel=_SAFEGUARDS,
    ),
]


def run(
    sources: Sources = None,
    as_of: Annotated[date | None, date_option("--as-of", "Use matches up to this date. Default: today, UTC.")] = None,
    config: ConfigFile = None,
    store: StoreLocation = None,
    players: PlayersFile = None,
    register: RegisterFiles = None,
    competition: Competitions = None,
    format: Format = None,
    gender: Gender = None,
    other_leagues: OtherLeagues = None,
    accept_withdrawals: AcceptWithdrawals = False,
    change_cohort: ChangeCohort = False,
    republish: Annotated[
        bool, typer.Option(help="Replace the history that a correction or new settings have outdated.")
    ] = True,
) -> None:
    """Ingest new matches, validate them, fit the models and publish the tables."""
    from eigenscout import pipeline
    from eigenscout.pipeline.summary import describe_run

    settings = _configure(config, sources, store, players, register, competition, format, gender, other_leagues)
    try:
        with progress_bar() as progress:
            done = pipeline.run(
                settings,
                as_of,
                accept_withdrawals=accept_withdrawals,
                change_cohort=change_cohort,
                republish=republish,
                progress=progress,
            )
    except EigenscoutError as error:
        say_lines(getattr(error, "__notes__", ()))  # what ingest did first
        raise
    say_lines(describe_run(done.outcome, done.changes))


def backfill(
    start: Annotated[date, date_option("--from", "The first date.")],
    end: Annotated[date, date_option("--to", "The last date.")],
    sources: Sources = None,
    config: ConfigFile = None,
    store: StoreLocation = None,
    players: PlayersFile = None,
    register: RegisterFiles = None,
    competition: Competitions = None,
    format: Format = None,
    gender: Gender = None,
    other_leagues: OtherLeagues = None,
    accept_withdrawals: AcceptWithdrawals = False,
    change_cohort: ChangeCohort = False,
) -> None:
    """Publish every match day in a range of dates, filling history/."""
    from eigenscout.pipeline.backfill import backfill, check_complete
    from eigenscout.pipeline.summary import describe_backfill

    settings = _configure(config, sources, store, players, register, competition, format, gender, other_leagues)
    with progress_bar() as progress:
        done = backfill(
            settings, start, end, accept_withdrawals=accept_withdrawals, change_cohort=change_cohort, progress=progress
        )
    say_lines(describe_backfill(done))
    check_complete(done.days)


def _configure(
    file: Path | None,
    sources: list[str] | None,
    store: str | None,
    players: str | None,
    register: list[str] | None,
    competition: list[str] | None,
    format: str | None,
    gender: str | None,
    other_leagues: list[str] | None,
) -> Config:
    cohort = {"competition": competition, "format": format, "gender": gender, "other_leagues": other_leagues}
    return command_config(file, sources=sources, store=store, players=players, register=register, cohort=cohort)
