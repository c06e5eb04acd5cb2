"""Drop from the store what a source no longer vouches for."""

from eigenscout.config import parse_config
from eigenscout.errors import InputError, StoreError
from eigenscout.ingest.compaction import save
from eigenscout.ingest.guards import MOST_WITHDRAWALS
from eigenscout.ingest.identity import source_key
from eigenscout.ingest.ledger import Changes, read_ledger
from eigenscout.store import Store
from eigenscout.system.locations import display


def forget(store: Store, location: str, *, accept_withdrawals: bool = False) -> Changes:
    """Drop a source, known by its path, its URL or its bare name, and withdraw the matches that no other holds."""
    store.require()
    [source] = parse_config({"sources": location}, origin="The options").sources
    with store.lock("ingest"):
        ledger, document = read_ledger(store)
        known = ledger.source(source_key(source))
        found = [known] if known else [one for one in ledger.sources if one.name == location]
        if len(found) != 1:
            names = ", ".join(one.name for one in ledger.sources)
            raise StoreError(
                f"{display(location)} is not exactly one of the store's sources: {names}. "
                "Give the path from which it was read, or a name that only it has."
            )
        ledger.sources.remove(found[0])
        withdrawn = sorted(found[0].matches.keys() - {match.id for match in ledger.held()})
        if len(withdrawn) > MOST_WITHDRAWALS and not accept_withdrawals:
            raise InputError(
                f"No other source holds {len(withdrawn):,} of the matches of {source.name}. "
                "Nothing was changed. To withdraw them, add --accept-withdrawals."
            )
        ledger.record(changes := Changes(withdrawn=tuple(withdrawn)))
        save(ledger, document, store)
    return changes
