"""Plan, build and commit any number of days, starting again whenever another run gets ahead."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import date
from typing import TYPE_CHECKING

from eigenscout.errors import EigenscoutError
from eigenscout.pipeline.commit import Outcome, commit
from eigenscout.pipeline.plan import DAY_ERRORS, ReleasePlan, RunInputs, plan
from eigenscout.publish.release import ReleaseFiles, stored_files
from eigenscout.store.files import OvertakenError

if TYPE_CHECKING:
    from eigenscout.pipeline.build import BuildCache, StagedFits

ATTEMPTS = 20
# The days of a batch share each gate's pass through Great Expectations, and a commit. They are all in memory.
DAYS_PER_BATCH = 25
ROWS_PER_BATCH = 1_000_000


def publish_each(
    inputs: RunInputs, days: Sequence[date], staged: StagedFits | None = None, *, spare: bool = False
) -> Iterator[tuple[date, Outcome | EigenscoutError]]:
    """Publish `days`, the latest first. A day that cannot be published gives its error, and does not stop the rest."""
    given = inputs
    remaining, size, attempts = sorted(days, reverse=True), 1, 0
    cache: BuildCache | None = None
    while remaining:
        plans, results = _plan_each(inputs, remaining[:size])
        try:
            files = {one: stored_files(inputs.store, one.entry.release_id) for one in plans.values()}
            built: dict[ReleasePlan, ReleaseFiles | EigenscoutError] = {}
            if missing := [one for one, found in files.items() if not found]:
                from eigenscout.pipeline.build import BuildCache, build  # a night with nothing new never loads it

                cache = cache or BuildCache(inputs, remaining)
                built = build(missing, cache, staged)
            ready = {one: found for one in files if isinstance(found := files[one] or built[one], ReleaseFiles)}
            outcomes = commit(inputs, ready, spare=spare) if ready else {}
        except OvertakenError:
            if (attempts := attempts + 1) == ATTEMPTS:
                raise
            inputs, cache = RunInputs(inputs.config, inputs.change_cohort), None
            continue
        given.catalog = inputs.catalog  # the caller judges history by it, also after a new start
        errors = {one: error for one, error in built.items() if isinstance(error, EigenscoutError)}
        yield from results.items()
        yield from ((day, errors.get(one) or outcomes[one.entry.as_of]) for day, one in plans.items())
        del remaining[:size]
        attempts, size = 0, _batch_size(list(ready.values())) or size
    if cache:
        cache.save()


def _plan_each(inputs: RunInputs, days: Sequence[date]) -> tuple[dict[date, ReleasePlan], dict[date, EigenscoutError]]:
    plans: dict[date, ReleasePlan] = {}
    errors: dict[date, EigenscoutError] = {}
    for day in days:
        try:
            plans[day] = plan(inputs, day)
        except DAY_ERRORS as error:
            errors[day] = error
    return plans, errors


def _batch_size(releases: Sequence[ReleaseFiles]) -> int | None:
    rows = max((sum(file.rows for file in one.manifest.files.values()) for one in releases), default=0)
    return min(max(ROWS_PER_BATCH // rows, 1), DAYS_PER_BATCH) if rows else None
