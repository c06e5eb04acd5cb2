"""The `ingest` task."""

from eigenscout.config import Config
from eigenscout.core.progress import Progress, silent
from eigenscout.ingest.ledger_file import read_ledger
from eigenscout.ingest.scan import scan
from eigenscout.ingest.source_keys import follow_moves
from eigenscout.ingest.staging import stage
from eigenscout.sports.registry import sport_of
from eigenscout.store import Store


def ingest(config: Config, *, progress: Progress = silent) -> str:
    """Read what is new or changed, and return the folder, within the store, where it waits for `validate`."""
    store = Store(config.store, config.storage_options)
    ledger = read_ledger(store)[0]
    follow_moves(ledger, config)
    return stage(store, scan(config, sport_of(config), store, ledger, progress))
