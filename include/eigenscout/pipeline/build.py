"""The second step of publishing: from a plan to the files of its release."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import cached_property

import pyarrow as pa

from eigenscout.core.cohort import Cohort
from eigenscout.core.features import Timeline
from eigenscout.core.table import Table
from eigenscout.ingest.segments import Segments
from eigenscout.models.axis_history import AxesMemo, AxisHistory, find_axis_history
from eigenscout.models.fit import FittedModel, fit
from eigenscout.models.job import FitJob
from eigenscout.pipeline.plan import ReleasePlan, RunInputs
from eigenscout.publish.encoding import encode_release, gather_tables
from eigenscout.store.store import AXES
from eigenscout.system.workers import MOST_THREADS, thread_pool
from eigenscout.validation.features import check_features
from eigenscout.validation.outputs import check_outputs

THREADS_FROM_MATCHES = 5000  # with fewer, the arrays are so short that threads only fight over the interpreter


class BuildCache:
    """The work that all days up to `last_day` share, so that the matches are read once."""

    def __init__(self, inputs: RunInputs, last_day: date) -> None:
        self._inputs, self._load = inputs, Segments(inputs.store)
        self.matches = inputs.admitted.up_to(last_day)
        self._timelines: dict[tuple[str, Cohort], Timeline] = {}
        self._memos: dict[str, AxesMemo] = {}

    @cached_property
    def totals(self) -> Callable[[date], dict[Table, pa.Table]]:
        return self._inputs.sport.totals(self.matches, self._load)

    def timeline(self, name: str, cohort: Cohort) -> Timeline:
        if (name, cohort) not in self._timelines:
            self._timelines[name, cohort] = self._inputs.sport.timeline(name, cohort, self.matches, self._load)
        return self._timelines[name, cohort]

    def memo(self, name: str) -> AxesMemo:
        if name not in self._memos:
            stored = self._inputs.store.files.read(f"{AXES}/{name}")
            self._memos[name] = AxesMemo(self._inputs.settings_id, stored.content if stored else None)
        return self._memos[name]

    def save(self) -> None:
        if changed := {f"{AXES}/{name}": memo.dump() for name, memo in self._memos.items() if memo.changed}:
            self._inputs.store.files.write(changed)


def build(plan: ReleasePlan, cache: BuildCache, models: Sequence[FittedModel] = ()) -> dict[str, bytes]:
    """`models` are the fits of `fit_jobs`, where other tasks have made them."""
    with thread_pool() as threads:
        totals = threads.submit(lambda: cache.totals(plan.entry.as_of) if plan.inputs.has_matches else {})
        models = models or [fit(job) for job in fit_jobs(plan, cache)]
    tables = gather_tables(models, totals.result(), plan.findings)
    check_outputs(tables, models, plan.inputs.config.expectations)
    return encode_release(plan.draft_manifest, models, tables)


def fit_jobs(plan: ReleasePlan, cache: BuildCache) -> list[FitJob]:
    """Each model's validated feature table, with what its fit must know of earlier days."""
    with thread_pool(MOST_THREADS if len(cache.matches) >= THREADS_FROM_MATCHES else 1) as threads:
        jobs = list(threads.map(lambda name: _fit_job(name, plan, cache), plan.inputs.config.models))
    check_features([job.table for job in jobs], plan.inputs.config.expectations)
    return jobs


def _fit_job(name: str, plan: ReleasePlan, cache: BuildCache) -> FitJob:
    settings, day = plan.inputs.config.models[name], plan.entry.as_of
    if name in plan.inputs.sheets:
        table, axis_history = plan.inputs.sheets[name], AxisHistory()
    else:
        timeline = cache.timeline(name, plan.cohorts.get(name, Cohort()))
        table = timeline.table(day)
        axis_history = find_axis_history(timeline, settings, day, plan.previous_day, cache.memo(name))
    return FitJob(table, settings.threshold, settings.standardize, axis_history)
