"""The `publish` task: plan, build, commit."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import TYPE_CHECKING

from eigenscout.config import Config
from eigenscout.core.progress import Progress, silent
from eigenscout.errors import PinnedError, StoreError, TooLittleDataError
from eigenscout.pipeline.commit import Outcome, commit
from eigenscout.pipeline.plan import RunInputs, plan
from eigenscout.publish.release import stored_files
from eigenscout.store.files import OvertakenError

if TYPE_CHECKING:
    from eigenscout.models.fit import FittedModel

ATTEMPTS = 20  # for each day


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
    inputs = RunInputs(config, change_cohort=change_cohort)
    fits = {release_id: _collect_fits(inputs, folder)} if folder else {}
    progress("Publishing", 0, 0)
    [(_, outcome)] = publish_each(inputs, [day], fits)
    if isinstance(outcome, Exception):
        raise outcome
    if folder:
        inputs.store.files.delete_folder(folder)
    return outcome


def publish_each(
    inputs: RunInputs, days: Sequence[date], fits: Mapping[str, Sequence[FittedModel]] = {}
) -> Iterator[tuple[date, Outcome | TooLittleDataError | PinnedError]]:
    """Publish `days`, the latest first. `fits` holds the models that other tasks have fitted, by release id."""
    remaining, attempts, cache = sorted(days), 0, None
    while remaining:
        result: Outcome | TooLittleDataError | PinnedError
        try:
            planned = plan(inputs, remaining[-1])
            if not (files := stored_files(inputs.store, planned.entry.release_id)):
                from eigenscout.pipeline.build import BuildCache, build  # a night with nothing new never loads it

                cache = cache or BuildCache(inputs, remaining[-1])
                files = build(planned, cache, fits.get(planned.entry.release_id, ()))
            result = commit(planned, files)
        except (TooLittleDataError, PinnedError) as error:
            result = error
        except OvertakenError:
            if (attempts := attempts + 1) == ATTEMPTS:
                raise
            inputs, cache = RunInputs(inputs.config, change_cohort=inputs.change_cohort), None
            continue
        attempts = 0
        yield remaining.pop(), result
    if cache:
        cache.save()


def _collect_fits(inputs: RunInputs, folder: str) -> list[FittedModel]:
    from eigenscout.pipeline.fit import read_fit

    config = inputs.config
    try:
        return [read_fit(inputs.store.location(f"{folder}/{name}"), config.storage_options) for name in config.models]
    except StoreError:
        return []  # an earlier try of this task has used them up
