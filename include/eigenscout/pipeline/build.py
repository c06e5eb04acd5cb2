"""The second step of publishing: from a plan to the files of its release."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from threading import Lock

import pyarrow as pa

from eigenscout.core.check import CheckResult
from eigenscout.core.cohort import Cohort
from eigenscout.core.digest import digest
from eigenscout.core.matches import Finding
from eigenscout.core.sport import Statistics
from eigenscout.core.table import Table
from eigenscout.errors import EigenscoutError
from eigenscout.ingest.segments import Segments
from eigenscout.models.axis_history import AxisHistory, find_axis_history
from eigenscout.models.fit import FittedModel, fit
from eigenscout.models.job import FitJob
from eigenscout.models.memo import AxesMemo
from eigenscout.pipeline.fit import gather_tables
from eigenscout.pipeline.kept_tables import KeptTables
from eigenscout.pipeline.plan import DAY_ERRORS, ReleasePlan, RunInputs
from eigenscout.publish.encoding import encode_release
from eigenscout.publish.release import ReleaseFiles
from eigenscout.store.store import AXES
from eigenscout.system.workers import MOST_THREADS, one_blas_thread, thread_pool
from eigenscout.validation.features import judge_features
from eigenscout.validation.matches import match_results
from eigenscout.validation.outputs import judge_outputs

THREADS_FROM_MATCHES = 5000  # with fewer, the arrays are so short that threads only fight over the interpreter


class BuildCache:
    """The work that `days` share, so that the matches are read once."""

    def __init__(self, inputs: RunInputs, days: Collection[date]) -> None:
        self._inputs, self._days, self._load = inputs, tuple(days), Segments(inputs.store)
        self.matches = inputs.admitted.up_to(max(days))
        self._timelines: dict[tuple[str, Cohort], KeptTables] = {}
        self._memos: dict[str, AxesMemo] = {}
        self._reading = Lock()  # the totals and each model have a thread, and the first to come reads for all

    def totals(self, day: date) -> dict[Table, pa.Table]:
        if not self._inputs.has_matches:
            return {}
        with self._reading:
            totals = self._statistics.totals
        return totals(day)

    def match_checks(self, plan: ReleasePlan) -> list[CheckResult]:
        """What the gate of the `validate` task has found in the release's matches."""
        inputs, findings = self._inputs, [Finding(row.check, row.detail) for row in plan.findings]
        if not inputs.has_matches:
            return []
        matches = inputs.admitted.up_to(plan.entry.as_of)
        return match_results(matches, self._load, inputs.sport, inputs.config.expectations, findings)

    def timeline(self, name: str, cohort: Cohort) -> KeptTables:
        with self._reading:
            if (name, cohort) not in self._timelines:
                self._timelines[name, cohort] = KeptTables(self._statistics.timeline(name, cohort), self._days)
        return self._timelines[name, cohort]

    def memo(self, name: str) -> AxesMemo:
        if name not in self._memos:
            stored = self._inputs.store.files.read(f"{AXES}/{name}")
            self._memos[name] = AxesMemo(self._inputs.settings_id, stored.content if stored else None)
        return self._memos[name]

    def save(self) -> None:
        if changed := {f"{AXES}/{name}": memo.dump() for name, memo in self._memos.items() if memo.changed}:
            self._inputs.store.files.write(changed)

    @cached_property
    def _statistics(self) -> Statistics:
        return self._inputs.sport.statistics(self.matches, self._load)


@dataclass(frozen=True)
class StagedFits:
    """What the tasks `features` and `fit`, or another process, made for a release."""

    made_for: str  # the release's id or, before that is known, its `fit_digest`
    jobs: Sequence[FitJob]
    models: Sequence[FittedModel]
    totals: dict[Table, pa.Table] | None = None


def fit_digest(plan: ReleasePlan) -> str:
    """Of all that a release's fits and totals depend on."""
    return digest(plan.entry.as_of, plan.entry.matches, plan.entry.settings_id, plan.cohorts)


def fit_unchecked(plan: ReleasePlan) -> StagedFits:
    """In one thread, since the other core is busy."""
    cache = BuildCache(plan.inputs, [plan.entry.as_of])
    with one_blas_thread:
        jobs = [_fit_job(name, plan, cache) for name in plan.inputs.config.models]
        cache.save()
        return StagedFits(fit_digest(plan), jobs, [fit(job) for job in jobs], cache.totals(plan.entry.as_of))


def build(
    plans: Sequence[ReleasePlan], cache: BuildCache, staged: StagedFits | None = None
) -> dict[ReleasePlan, ReleaseFiles | EigenscoutError]:
    """Each plan's files, or the error that stops its day."""
    try:
        return _build_together(plans, cache, staged)
    except DAY_ERRORS as error:  # a check could not even run, perhaps on only one of the days
        if len(plans) == 1:
            return {plans[0]: error}
        return {plan: build([plan], cache, staged)[plan] for plan in plans}


def fit_jobs(plan: ReleasePlan, cache: BuildCache) -> list[FitJob]:
    """Each model's feature table, with what its fit must know of earlier days."""
    with thread_pool(MOST_THREADS if len(cache.matches) >= THREADS_FROM_MATCHES else 1) as threads:
        return list(threads.map(lambda name: _fit_job(name, plan, cache), plan.inputs.config.models))


def _build_together(
    plans: Sequence[ReleasePlan], cache: BuildCache, staged: StagedFits | None
) -> dict[ReleasePlan, ReleaseFiles | EigenscoutError]:
    """Features, gate, fit, gate, encoding. Each gate judges all the days in one pass."""
    results: dict[ReleasePlan, ReleaseFiles | EigenscoutError] = {}
    expectations = plans[0].inputs.config.expectations
    given = {plan: staged for plan in plans if staged and staged.made_for in (plan.entry.release_id, fit_digest(plan))}
    jobs, checks, outputs = {}, {}, {}

    @contextmanager
    def failing_alone(plan: ReleasePlan) -> Iterator[None]:
        try:
            yield
        except DAY_ERRORS as error:
            results[plan] = error

    with thread_pool(1) as beside:
        working = {plan: beside.submit(fit_jobs, plan, cache) for plan in plans if plan not in given}
        # In this thread, they can reuse the memory that validation has freed.
        totals = {plan: (plan in given and given[plan].totals) or cache.totals(plan.entry.as_of) for plan in plans}
        for plan in plans:
            with failing_alone(plan):
                jobs[plan] = given[plan].jobs if plan in given else working.pop(plan).result()
        for plan, report in zip(jobs, judge_features(list(jobs.values()), expectations), strict=True):
            with failing_alone(plan):
                checks[plan] = report.require(cache.match_checks(plan))
                models = given[plan].models if plan in given else [fit(job) for job in jobs[plan]]
                outputs[plan] = gather_tables(models, totals[plan], plan.findings), models
    jobs.clear()
    for plan, report in zip(outputs, judge_outputs(list(outputs.values()), expectations), strict=True):
        with failing_alone(plan):
            tables, models = outputs[plan]
            files = encode_release(plan.draft_manifest, models, tables, report.require(checks[plan]))
            results[plan] = ReleaseFiles(dict(files))
    return results


def _fit_job(name: str, plan: ReleasePlan, cache: BuildCache) -> FitJob:
    settings, day = plan.inputs.config.models[name], plan.entry.as_of
    if name in plan.inputs.sheets:
        table, axis_history = plan.inputs.sheets[name], AxisHistory()
    else:
        timeline = cache.timeline(name, plan.cohorts.get(name, Cohort()))
        table = timeline.table(day)
        timeline.drop(day)
        axis_history = find_axis_history(timeline, settings, day, plan.previous_day, cache.memo(name))
    return FitJob(table, settings.threshold, settings.standardize, axis_history)
