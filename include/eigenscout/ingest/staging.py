"""Hand a batch from the `ingest` task to the `validate` task."""

import zlib

import msgspec

from eigenscout.errors import StoreError
from eigenscout.ingest.scan import Batch
from eigenscout.store.store import CLAIMED, Store

BATCH_FILE = "batch.json"
_CLAIMS_REMEMBERED = 400


def stage(store: Store, batch: Batch) -> str:
    """Returns the batch's folder within the store."""
    folder, content = store.new_work_folder(), msgspec.json.encode(batch)
    store.files.write({f"{folder}/{BATCH_FILE}": content, f"{folder}/checksum": _checksum(content)})
    return folder


def check_visible(store: Store, folder: str) -> None:
    """Without this, workers that do not share the store would each start a new one, and publish from it."""
    if not store.files.listing(folder) and folder.encode() not in _claimed(store):
        raise StoreError(
            f"The batch that ingest staged is not in {store}/{folder}. Every task must see the same store: "
            "use an s3:// URL or a shared volume. If they do, the batch has expired: run again from ingest."
        )


def claim(store: Store, folder: str) -> Batch | None:
    """Take a staged batch. Returns None if an earlier try has taken it, or if it is damaged."""
    content, checksum = store.files.read_many([f"{folder}/{BATCH_FILE}", f"{folder}/checksum"]).values()
    store.files.write({CLAIMED: b"\n".join([*_claimed(store)[-_CLAIMS_REMEMBERED:], folder.encode()])})
    store.files.delete_folder(folder)
    return msgspec.json.decode(content, type=Batch) if content and _checksum(content) == checksum else None


def _claimed(store: Store) -> list[bytes]:
    found = store.files.read(CLAIMED)
    return found.content.splitlines() if found else []


def _checksum(content: bytes) -> bytes:
    return str(zlib.crc32(content)).encode()
