"""The `publish` task: plan, build and commit one date, and then whatever that leaves outdated in history."""

from __future__ import annotations

import logging
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING

from eigenscout.config import Config
from eigenscout.core.progress import Progress, silent
from eigenscout.errors import EigenscoutError
from eigenscout.pipeline.backfill import republish_outdated
from eigenscout.pipeline.commit import Outcome
from eigenscout.pipeline.days import publish_each
from eigenscout.pipeline.plan import RunInputs
from eigenscout.pipeline.state import StoreState
from eigenscout.publish.manifest import MANIFEST
from eigenscout.store.store import check_work_folder
from eigenscout.system.locations import display

if TYPE_CHECKING:
    from eigenscout.pipeline.build import StagedFits

log = logging.getLogger(__name__)


def publish(
    config: Config,
    day: date,
    *,
    release_id: str = "",
    folder: str | None = None,
    staged: StagedFits | None = None,
    change_cohort: bool = False,
    republish: bool = True,
    saved: StoreState | None = None,
    progress: Progress = silent,
) -> Outcome:
    """Publish the fits in `folder` as `release_id`, or those `staged` in memory. If they are overtaken, fit afresh."""
    inputs = RunInputs(config, change_cohort, saved)
    progress("Publishing", 0, 0)
    staged = _read_staged(inputs, release_id, folder) if folder else staged
    [(_, outcome)] = publish_each(inputs, [day], staged, spare=True)
    if isinstance(outcome, EigenscoutError):
        raise outcome
    if folder:
        inputs.store.files.delete_folder(folder)
    if not inputs.has_matches:
        return outcome
    if inputs.state.is_overtaken():
        inputs = RunInputs(config, inputs.change_cohort)
    republished = []
    # A sheet has no past, so only a backfill that is asked for may put today's sheet into earlier dates.
    if republish and outcome.is_current and not inputs.sheets:
        republished = republish_outdated(inputs, outcome.release.manifest.as_of, progress)
    outdated = inputs.admitted.outdated(inputs.catalog, inputs.settings_id)
    reasons = inputs.admitted.not_rebuilt(inputs.catalog, outdated)
    return replace(outcome, republished=tuple(republished), outdated=tuple(outdated), not_rebuilt=reasons)


def _read_staged(inputs: RunInputs, release_id: str, folder: str) -> StagedFits | None:
    """Raises an error where a file is damaged, since whatever damaged it may have harmed others."""
    from eigenscout.pipeline.build import StagedFits
    from eigenscout.pipeline.fit import read_fit, read_staged_job

    check_work_folder(folder)
    store, options, names = inputs.store, inputs.config.storage_options, list(inputs.config.models)
    store.require()
    found = store.files.listing(folder)
    needed = [f"{folder}/{name}{ending}" for name in names for ending in (".parquet", f"/{MANIFEST}")]
    if missing := [path for path in needed if path not in found]:
        log.warning(
            "%s is missing, so this task fits afresh if it must. An earlier try may have used it up, or the config "
            "may have changed since the task `features` ran.",
            display(store.location(missing[0])),
        )
        return None
    jobs = [read_staged_job(store.location(f"{folder}/{name}.parquet"), options) for name in names]
    return StagedFits(release_id, jobs, [read_fit(store.location(f"{folder}/{name}"), options) for name in names])
