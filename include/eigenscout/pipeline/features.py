"""The `features` task."""

from dataclasses import dataclass
from datetime import date

from eigenscout.config import Config
from eigenscout.pipeline.plan import RunInputs, plan
from eigenscout.publish.release import stored_files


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
    """Write each model's feature table into the store, for `fit_staged`. `publish` validates it along with the fit."""
    inputs = RunInputs(config, change_cohort)
    inputs.store.require()
    planned, store = plan(inputs, day), inputs.store
    if stored_files(store, planned.entry.release_id):
        return Features(planned.entry.release_id, None, ())
    from eigenscout.models.job import job_to_parquet
    from eigenscout.pipeline.build import BuildCache, fit_jobs

    folder, cache = store.new_work_folder(), BuildCache(inputs, [day])
    store.files.write({f"{folder}/{job.table.model}.parquet": job_to_parquet(job) for job in fit_jobs(planned, cache)})
    cache.save()
    at = store.location(folder)
    tasks = tuple(FitTask(name, f"{at}/{name}.parquet", f"{at}/{name}") for name in config.models)
    return Features(planned.entry.release_id, folder, tasks)
