"""The `ingest` task."""

import msgspec

from eigenscout.config import Config
from eigenscout.core.progress import Progress, silent
from eigenscout.ingest.identity import follow_moves
from eigenscout.ingest.ledger import read_ledger
from eigenscout.ingest.scan import scan
from eigenscout.sports.registry import sport_of
from eigenscout.store import Store

BATCH_FILE = "batch.json"


def ingest(config: Config, *, progress: Progress = silent) -> str:
    """Read what is new or changed, and return the folder, within the store, where it waits for `validate`."""
    store = Store(config.store, config.storage_options)
    ledger = read_ledger(store)[0]
    follow_moves(ledger, config)
    batch = scan(config, sport_of(config), store, ledger, progress)
    folder = store.new_work_folder()
    store.files.write({f"{folder}/{BATCH_FILE}": msgspec.json.encode(batch)})
    return folder
