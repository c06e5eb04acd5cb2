"""`eigenscout status`, `rollback`, `unpin` and `forget`."""

from typing import Annotated

import typer

from eigenscout.cli.options import ConfigFile, StoreLocation
from eigenscout.cli.output import say, say_lines
from eigenscout.cli.settings import open_store


def status(
    config: ConfigFile = None,
    store: StoreLocation = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print everything, as JSON.")] = False,
) -> None:
    """Show freshness, the current release, what last changed and what is in quarantine."""
    import json

    import msgspec

    from eigenscout.pipeline import status, today
    from eigenscout.pipeline.summary import describe_status

    state = status.status(open_store(config, store), today())
    if as_json:
        say(json.dumps(msgspec.to_builtins(state), indent=2))
    else:
        say_lines(describe_status(state))


def rollback(
    release: Annotated[
        str | None, typer.Argument(metavar="[ID_OR_DATE]", help="The release to return to. Default: the previous one.")
    ] = None,
    config: ConfigFile = None,
    store: StoreLocation = None,
) -> None:
    """Return to an earlier release, and pin it until `eigenscout unpin`."""
    from eigenscout.publish import commit

    manifest = commit.rollback(open_store(config, store), release).manifest
    say(f"{manifest.release_id}, as of {manifest.as_of}, is now current and pinned.")
    say("Runs will build but not commit until you run `eigenscout unpin`.")


def unpin(config: ConfigFile = None, store: StoreLocation = None) -> None:
    """Lift a rollback's pin, so that the next run commits."""
    from eigenscout.publish import commit

    pinned = commit.unpin(open_store(config, store))
    say(f"{pinned} is no longer pinned. The next run will commit." if pinned else "No release was pinned.")


def forget(
    source: Annotated[str, typer.Argument(metavar="SOURCE", help="Its path or URL, or its name if no other has it.")],
    config: ConfigFile = None,
    store: StoreLocation = None,
    accept_withdrawals: Annotated[bool, typer.Option("--accept-withdrawals", help="Withdraw more than five.")] = False,
) -> None:
    """Drop a source that is no longer read, with the matches that only it holds."""
    from eigenscout.pipeline.forget import forget

    changes = forget(open_store(config, store), source, accept_withdrawals=accept_withdrawals)
    say(f"Forgotten, and {len(changes.withdrawn):,} matches withdrawn. The next run will publish that.")
