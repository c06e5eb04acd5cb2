"""From a plan to the files of its release: features, fit and encoding."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import cached_property

import pyarrow as pa

from eigenscout.core.cohort import Cohort
from eigenscout.core.features import Timeline
from eigenscout.core.table import Table
from eigenscout.models.axis_history import AxesMemo, AxisHistory, find_axis_history
from eigenscout.models.fit import FittedModel, fit
from eigenscout.models.job import FitJob
from eigenscout.pipeline.plan import Plan, Snapshot
from eigenscout.publish.encoding import encode_release, gather_tables
from eigenscout.store.segments import Segments
from eigenscout.store.store import AXES
from eigenscout.system.workers import MOST_THREADS, thread_pool
from eigenscout.validation.features import check_features
from eigenscout.validation.outputs import check_outputs

THREADS_FROM_MATCHES = 5000  # with fewer, the arrays are so short that threads only fight over the interpreter


class Builder:
    """Builds the releases of any days up to `last_day`, reading the matches once."""

    def __init__(self, snapshot: Snapshot, last_day: date) -> None:
        self._snapshot = snapshot
        self.record = snapshot.record
        self._matches = snapshot.record.up_to(last_day)
        self._load = Segments(snapshot.store)
        self._timelines: dict[tuple[str, Cohort], Timeline] = {}
        self._memos: dict[str, AxesMemo] = {}

    def jobs(self, plan: Plan) -> list[FitJob]:
        """Each model's validated feature table, with what its fit must know of earlier days."""
        with thread_pool(MOST_THREADS if len(self._matches) >= THREADS_FROM_MATCHES else 1) as threads:
            jobs = list(threads.map(lambda name: self._job(name, plan), self._snapshot.config.models))
        check_features([job.table for job in jobs], self._snapshot.config.expectations)
        return jobs

    def files(self, plan: Plan, models: Sequence[FittedModel] = ()) -> dict[str, bytes]:
        """`models` are those of `jobs`, where other tasks have fitted them."""
        with thread_pool() as threads:
            totals = threads.submit(lambda: self._totals(plan.edition.as_of) if self._snapshot.has_matches else {})
            models = models or [fit(job) for job in self.jobs(plan)]
        tables = gather_tables(models, totals.result(), plan.findings)
        check_outputs(tables, models, self._snapshot.config.expectations)
        return encode_release(plan.heading, models, tables)

    def save_memos(self) -> None:
        if changed := {f"{AXES}/{name}": memo.dump() for name, memo in self._memos.items() if memo.changed}:
            self._snapshot.store.files.write(changed)

    @cached_property
    def _totals(self) -> Callable[[date], dict[Table, pa.Table]]:
        return self._snapshot.sport.totals(self._matches, self._load)

    def _job(self, name: str, plan: Plan) -> FitJob:
        settings, day = self._snapshot.config.models[name], plan.edition.as_of
        if name in self._snapshot.sheets:
            table, axis_history = self._snapshot.sheets[name], AxisHistory()
        else:
            timeline = self._timeline(name, plan.cohorts.get(name, Cohort()))
            table = timeline.table(day)
            axis_history = find_axis_history(timeline, settings, day, plan.previous_day, self._memo(name))
        return FitJob(table, settings.threshold, settings.standardize, axis_history)

    def _timeline(self, name: str, cohort: Cohort) -> Timeline:
        if (name, cohort) not in self._timelines:
            self._timelines[name, cohort] = self._snapshot.sport.timeline(name, cohort, self._matches, self._load)
        return self._timelines[name, cohort]

    def _memo(self, name: str) -> AxesMemo:
        if name not in self._memos:
            stored = self._snapshot.store.files.read(f"{AXES}/{name}")
            self._memos[name] = AxesMemo(self._snapshot.recipe, stored.content if stored else None)
        return self._memos[name]
