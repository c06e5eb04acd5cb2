"""`eigenscout status`, `rollback`, `unpin` and `forget`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from eigenscout.cli.options import ConfigFile, StoreLocation
from eigenscout.cli.output import say, say_line, say_models, say_outdated, shortened
from eigenscout.cli.settings import command_config

if TYPE_CHECKING:
    from eigenscout.pipeline.status import Status
    from eigenscout.store import Store


def status(
    config: ConfigFile = None,
    store: StoreLocation = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print everything, as JSON.")] = False,
) -> None:
    """Show freshness, the current release, what last changed and what is in quarantine."""
    import json

    import msgspec

    from eigenscout.pipeline import status, today

    state = status.status(open_store(config, store), today())
    if as_json:
        say(json.dumps(msgspec.to_builtins(state), indent=2))
    else:
        _describe(state)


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
    from eigenscout.pipeline.validate import forget

    changes = forget(open_store(config, store), source, accept_withdrawals=accept_withdrawals)
    say(f"Forgotten, and {len(changes.withdrawn):,} matches withdrawn. The next run will publish that.")


def open_store(file: Path | None, location: str | None) -> Store:
    from eigenscout.store import Store

    config = command_config(file, store=location)
    return Store(config.store, config.storage_options)


def _describe(state: Status) -> None:
    say_line("Store", state.store)
    if state.release_id:
        pin = "; pinned until `eigenscout unpin`" if state.pinned else ""
        say_line("Release", f"{state.release_id}, as of {state.as_of}{pin}")
        behind = "up to date with the store" if state.up_to_date else "behind the store's matches or settings"
        say_line("Freshness", f"{state.age_days:,} days since its last match day; {behind}")
    else:
        say_line("Release", "none yet")
    if state.matches:
        say_line("Matches", f"{state.matches:,}, the newest on {state.newest_match}")
        say_line("Sources", shortened([f"{source['name']} ({source['matches']:,})" for source in state.sources], 8))
    say_models(state.models)
    if state.changed_at:
        changes = state.last_changes
        lists = [
            f"{kind}: {shortened(ids, 8)}" for kind in changes.__struct_fields__ if (ids := getattr(changes, kind))
        ]
        say_line("Changed", f"{state.changed_at:%Y-%m-%d %H:%M} UTC: {changes}", *lists)
    say_line(
        "Quarantine", *([f"{row['source']}: {row['file']}: {row['detail']}" for row in state.quarantine] or ["empty"])
    )
    say_line("History", f"{state.history_days:,} match days")
    say_outdated(state.outdated)
    if state.releases:
        say_line("Releases", shortened([release.release_id for release in reversed(state.releases)], 4))
