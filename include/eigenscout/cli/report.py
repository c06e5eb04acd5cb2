"""`eigenscout report`."""

from pathlib import Path
from typing import Annotated

import typer

from eigenscout.cli.options import ConfigFile, PlayersFile, RegisterFiles, StoreLocation, WantedRelease
from eigenscout.cli.output import say_line, shortened
from eigenscout.cli.settings import command_config
from eigenscout.errors import ConfigError


def report(
    out: Annotated[
        Path, typer.Option("--out", metavar="FILE", help="FILE.html for the page; .png or .svg for the map alone.")
    ],
    folder: Annotated[
        str | None, typer.Argument(metavar="[DIR]", help="A folder written by `eigenscout fit`, instead of a store.")
    ] = None,
    config: ConfigFile = None,
    store: StoreLocation = None,
    release: WantedRelease = None,
    model: Annotated[
        str | None,
        typer.Option("--model", metavar="NAME", help="The model to open on, or to draw. Default: the first."),
    ] = None,
    shortlist: Annotated[
        str | None, typer.Option("--shortlist", metavar="SHEET", help="Your own list of players, by name or id.")
    ] = None,
    worksheet: Annotated[
        str | None, typer.Option("--worksheet", metavar="NAME", help="The shortlist's worksheet, if it has several.")
    ] = None,
    players: PlayersFile = None,
    register: RegisterFiles = None,
) -> None:
    """Write the coach's chart: one page that works offline."""
    from eigenscout.publish.release import open_folder, open_release
    from eigenscout.report import write_report
    from eigenscout.report.content import unjoined_by_reason
    from eigenscout.store import Store

    if folder and (store or release):
        raise ConfigError("A folder holds one set of tables. Give either the folder, or --store and --release.")
    settings = command_config(config, store=store, players=players, register=register)
    options = settings.storage_options
    tables = open_folder(folder, options) if folder else open_release(Store(settings.store, options), release)
    listed = None
    if shortlist:
        from eigenscout.scouting.shortlist import read_shortlist

        names = dict(zip(*tables.table("players", ["player_id", "player"]).to_pydict().values(), strict=True))
        listed = read_shortlist(shortlist, names, settings, worksheet)
        lines = [f"{len(rows):,} {words}: {shortened(rows, 5)}" for words, rows in unjoined_by_reason(listed).items()]
        say_line("Shortlist", f"{len(listed.players):,} players joined", *lines)
    say_line("Report", str(write_report(tables, out, model=model, shortlist=listed)))
