"""The `publish` task."""

from __future__ import annotations

from datetime import date
from typing import TYPE_CHECKING

from eigenscout.config import Config
from eigenscout.core.progress import Progress, silent
from eigenscout.errors import StoreError
from eigenscout.pipeline.deliver import Outcome
from eigenscout.pipeline.publisher import Publisher

if TYPE_CHECKING:
    from eigenscout.models.fit import FittedModel
    from eigenscout.store import Store


def publish(
    config: Config,
    day: date,
    *,
    release_id: str = "",
    folder: str | None = None,
    change_cohort: bool = False,
    progress: Progress = silent,
) -> Outcome:
    """Publish the fits in `folder` as `release_id`. Where they are missing or overtaken, fit afresh."""
    publisher = Publisher(config, day, change_cohort=change_cohort, progress=progress)
    store = publisher.snapshot.store
    outcome = publisher.publish(day, (release_id, _collect_fits(config, store, folder) if folder else ()))
    publisher.save_memos()
    if folder:
        store.files.delete_folder(folder)
    return outcome


def _collect_fits(config: Config, store: Store, folder: str) -> list[FittedModel]:
    from eigenscout.pipeline.fit import read_fit

    try:
        return [read_fit(store.location(f"{folder}/{name}"), config.storage_options) for name in config.models]
    except StoreError:
        return []  # an earlier try of this task has used them up
