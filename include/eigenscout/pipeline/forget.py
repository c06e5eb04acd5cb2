"""Drop a source, or what a deleted file has left in the store."""

from eigenscout.config import parse_config
from eigenscout.errors import InputError, StoreError
from eigenscout.ingest.guards import MOST_WITHDRAWALS
from eigenscout.ingest.ledger import Changes, Ledger, SourceState
from eigenscout.ingest.ledger_file import save_ledger
from eigenscout.ingest.rule import Rule
from eigenscout.ingest.source_keys import source_key
from eigenscout.pipeline.state import StoreState
from eigenscout.store import Store
from eigenscout.system.locations import display


def forget(store: Store, location: str, *, accept_withdrawals: bool = False) -> Changes:
    """`location` is a source's path, URL or bare name, or the name of a file that a source has lost."""
    store.require()
    with store.lock("ingest"):
        state = StoreState(store)
        if release := state.newer_release():  # which saving it would hide
            raise StoreError(
                f"The ledger of {store} is older than the release {release.release_id}. "
                "Nothing was changed. Run `eigenscout run` first."
            )
        ledger, before = state.ledger, state.ledger.counting()
        if source := _find_source(ledger, location):
            ledger.sources.remove(source)
        else:
            _forget_file(ledger, location, accept_withdrawals)
        # An objection may have been to a version that has just gone. The next run judges them all again.
        Rule(ledger, None).apply()
        ledger.reviewed = ""
        changes = ledger.changes_since(before)
        if (withdrawn := len(before) - len(ledger.counting())) > MOST_WITHDRAWALS and not accept_withdrawals:
            raise InputError(
                f"No other source holds {withdrawn:,} of the matches of {display(location)}. "
                "Nothing was changed. To withdraw them, add --accept-withdrawals."
            )
        ledger.record(changes)
        save_ledger(ledger, state.ledger_file, store)
    return changes


def _find_source(ledger: Ledger, location: str) -> SourceState | None:
    [given] = parse_config({"sources": location}, origin="The options").sources
    named = [source for source in ledger.sources if source.name == location]
    # Where an archive has moved and kept its name, the name means the one that is no longer read.
    left_out = [source for source in named if source.key not in ledger.order]
    if len(named) > 1 and len(left_out) == 1:
        return left_out[0]
    return ledger.source(source_key(given)) or (named[0] if len(named) == 1 else None)


def _forget_file(ledger: Ledger, location: str, accept_withdrawals: bool) -> None:
    """Drop the versions that the file no longer gives. A match that nothing else holds goes only if that is asked."""
    files = {version.match.file for version in ledger.versions()}
    name = max((file for file in files if f"/{location}".endswith(f"/{file}")), key=len, default=None)
    if name is None:
        raise StoreError(
            f"{display(location)} is not exactly one of the store's sources, nor a file that one of them had. "
            f"The sources are {', '.join(source.name for source in ledger.sources)}. "
            "Give the path from which it was read, or a name that only it has."
        )
    gone = {version for version in ledger.versions() if version.match.file == name and not version.listed}
    if not gone:
        raise InputError(f"{name} was still there at the last run. Delete it, run once, and then forget it.")
    if not accept_withdrawals:
        held = {ledger.twins.get(one.match.id, one.match.id) for one in ledger.versions() if one not in gone}
        alone = {version for version in gone if version.counts and version.match.id not in held}
        if not (gone := gone - alone):
            raise InputError(
                f"No other file holds the matches of {name} ({len(alone):,}). "
                "Nothing was changed. To withdraw them, add --accept-withdrawals."
            )
    ledger.drop(gone)
