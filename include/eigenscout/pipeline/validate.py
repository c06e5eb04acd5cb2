"""The `validate` task."""

import msgspec
from msgspec.structs import replace

from eigenscout.config import Config
from eigenscout.core.progress import Progress, silent
from eigenscout.core.sport import Sport
from eigenscout.errors import StoreError
from eigenscout.ingest.admit import admit, is_due
from eigenscout.ingest.compaction import save
from eigenscout.ingest.guards import check_quarantine
from eigenscout.ingest.identity import follow_moves, sources_by_key
from eigenscout.ingest.ledger import Changes, Ledger, read_ledger
from eigenscout.ingest.scan import Batch, discard, scan
from eigenscout.pipeline.forget import forget  # noqa: F401  (until cli/store.py has moved)
from eigenscout.pipeline.ingest import BATCH_FILE
from eigenscout.sports.registry import sport_of
from eigenscout.store import Store
from eigenscout.store.store import SEGMENTS
from eigenscout.validation.expectations import check_tables_exist
from eigenscout.validation.gate import load_great_expectations


def validate(
    config: Config, staged: str | None = None, *, accept_withdrawals: bool = False, progress: Progress = silent
) -> Changes:
    """Admit the matches that pass and quarantine the rest. Without a usable `staged` batch, ingest first."""
    store, sport = Store(config.store, config.storage_options), sport_of(config)
    check_tables_exist(config.expectations, sport)
    with store.lock("ingest"):
        ledger, document = read_ledger(store)
        _check_sport(ledger, sport, store)
        moved = follow_moves(ledger, config)
        batch = _claim(store, staged, ledger, usable=not accept_withdrawals) if staged else None
        batch = batch or scan(config, sport, store, ledger, progress, load_great_expectations, retry=accept_withdrawals)
        changes = Changes()
        if moved or is_due(batch, ledger, config, sport):
            progress("Validating", 0, 0)
            try:
                changes = admit(batch, ledger, config, sport, store, accept_withdrawals)
            except Exception:
                discard(store, batch)
                raise
            save(ledger, document, store)
    # A source that is left out cannot repair its files, but new expectations judge its matches too.
    keys = sources_by_key(config)
    sources = [source if source.key in keys else replace(source, quarantine={}) for source in ledger.sources]
    check_quarantine(sources, config.exclude_matches)
    return changes


def _claim(store: Store, folder: str, ledger: Ledger, *, usable: bool) -> Batch | None:
    """Take a staged batch. One that another run has overtaken may be older than the ledger, and is dropped."""
    found = store.files.read(f"{folder}/{BATCH_FILE}")
    if not found:
        return None
    store.files.delete_folder(folder)
    batch = msgspec.json.decode(found.content, type=Batch)
    swept = batch.segments and {f"{SEGMENTS}/{name}" for name in batch.segments} - store.files.listing(SEGMENTS).keys()
    if usable and batch.generation == ledger.generation and not swept:
        return batch
    discard(store, batch)
    return None


def _check_sport(ledger: Ledger, sport: Sport, store: Store) -> None:
    if ledger.layout != sport.layout and any(ledger.held()):
        raise StoreError(
            f"The store {store} holds matches of another sport, or read with another [match_table]. "
            "Restore that setting, or name a new store with --store."
        )
