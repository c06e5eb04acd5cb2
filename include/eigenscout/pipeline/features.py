"""The `features` task."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

from eigenscout.config import Config
from eigenscout.pipeline.publisher import Publisher

if TYPE_CHECKING:
    pass


@dataclass(frozen=True)
class FitTask:
    model: str
    source: str  # the feature table, as a path or URL
    output: str  # the folder in which `publish` looks for the fit


@dataclass(frozen=True)
class Features:
    """What `features` leaves for the later stages. There are no tasks when the release is already built."""

    release_id: str
    folder: str | None  # within the store
    tasks: tuple[FitTask, ...]


def features(config: Config, day: date, *, change_cohort: bool = False) -> Features:
    """Write each model's validated feature table into the store, for `fit.fit_to_folder`."""
    publisher = Publisher(config, day, change_cohort=change_cohort)
    plan, store = publisher.plan(day), publisher.snapshot.store
    if publisher.is_built(plan):
        return Features(plan.edition.release_id, None, ())
    from eigenscout.models.job import job_to_parquet

    folder = store.new_work_folder()
    store.files.write(
        {f"{folder}/{job.table.model}.parquet": job_to_parquet(job) for job in publisher.builder.jobs(plan)}
    )
    publisher.save_memos()
    at = store.location(folder)
    tasks = tuple(FitTask(name, f"{at}/{name}.parquet", f"{at}/{name}") for name in config.models)
    return Features(plan.edition.release_id, folder, tasks)
