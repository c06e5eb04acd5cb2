"""`eigenscout status`, `verify`, `rollback`, `unpin` and `forget`."""

import json
from typing import Annotated

import msgspec
import typer

from eigenscout.cli.options import ConfigFile, StoreLocation
from eigenscout.cli.output import say, say_lines
from eigenscout.cli.settings import open_store

AsJson = Annotated[bool, typer.Option("--json", help="Print everything, as JSON.")]


def status(
    config: ConfigFile = None,
    store: StoreLocation = None,
    as_json: AsJson = False,
) -> None:
    """Show freshness, the current release, what last changed and what is in quarantine."""
    from eigenscout.pipeline import status, today
    from eigenscout.pipeline.summary import describe_status

    state = status.status(open_store(config, store), today())
    if as_json:
        say(json.dumps(msgspec.to_builtins(state), indent=2))
    else:
        say_lines(describe_status(state))


def verify(config: ConfigFile = None, store: StoreLocation = None, as_json: AsJson = False) -> None:
    """Check every file of the store, and say what the next run will mend. Exits with 1 if anything is wrong."""
    from eigenscout.pipeline.summary import describe_problems
    from eigenscout.pipeline.verify import verify

    problems = verify(open_store(config, store))
    if as_json:
        say(json.dumps({"whole": not problems, "problems": [problem._asdict() for problem in problems]}, indent=2))
    else:
        say_lines(describe_problems(problems))
    raise typer.Exit(1 if problems else 0)


def rollback(
    release: Annotated[
        str | None, typer.Argument(metavar="ID_OR_DATE", help="The release to return to. Default: the previous one.")
    ] = None,
    config: ConfigFile = None,
    store: StoreLocation = None,
) -> None:
    """Return to an earlier release, and pin it until `eigenscout unpin`."""
    from eigenscout.pipeline.rollback import rollback

    manifest = rollback(open_store(config, store), release).manifest
    say(f"{manifest.release_id}, as of {manifest.as_of}, is now current and pinned.")
    say("Runs will build but not commit until you run `eigenscout unpin`.")


def unpin(config: ConfigFile = None, store: StoreLocation = None) -> None:
    """Lift a rollback's pin, so that the next run commits."""
    from eigenscout.pipeline.rollback import unpin

    pinned = unpin(open_store(config, store))
    say(f"{pinned} is no longer pinned. The next run will commit." if pinned else "No release was pinned.")


def forget(
    source: Annotated[
        str, typer.Argument(metavar="SOURCE", help="A source's path, URL or name, or a deleted file's name.")
    ],
    config: ConfigFile = None,
    store: StoreLocation = None,
    accept_withdrawals: Annotated[
        bool, typer.Option("--accept-withdrawals", help="Withdraw the matches that nothing else holds.")
    ] = False,
) -> None:
    """Drop a source that is no longer read, or what a deleted file has left in the store."""
    from eigenscout.pipeline.forget import forget

    changes = forget(open_store(config, store), source, accept_withdrawals=accept_withdrawals)
    say(f"Forgotten: {changes}. The next run will publish that." if changes else "Forgotten. No match has changed.")
