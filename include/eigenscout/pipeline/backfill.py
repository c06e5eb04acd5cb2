"""Many dates' work: ingest once, then publish each match day."""

from collections.abc import Iterator, Sequence
from concurrent.futures import as_completed
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from eigenscout.config import Config
from eigenscout.core.progress import Progress, silent
from eigenscout.errors import ConfigError, EigenscoutError, TooLittleDataError
from eigenscout.ingest.ledger import Changes
from eigenscout.pipeline.plan import RunInputs, as_of_date, plan
from eigenscout.pipeline.publish import publish_each
from eigenscout.pipeline.validate import validate
from eigenscout.publish.catalog import history_is_intact, read_catalog, read_pointer
from eigenscout.store.store import HISTORY
from eigenscout.system.workers import process_pool, worker_count

# A process spends about as long importing Great Expectations as on this many days.
DAYS_PER_WORKER = 25


@dataclass(frozen=True)
class DayResult:
    day: date
    release_id: str | None  # None where there was too little data to fit, or a pin held it back
    built: bool = False
    problem: str = ""


@dataclass(frozen=True)
class Backfill:
    changes: Changes
    days: tuple[DayResult, ...]  # by date
    outdated: tuple[date, ...]
    location: str  # of history/


def backfill(
    config: Config,
    start: date,
    end: date,
    *,
    accept_withdrawals: bool = False,
    change_cohort: bool = False,
    progress: Progress = silent,
) -> Backfill:
    """Give what `run` gives for each date from `start` to `end`. Pass the result's days to `check_complete`."""
    check_range(start, end)
    changes = validate(config, accept_withdrawals=accept_withdrawals, progress=progress)
    inputs = RunInputs(config, change_cohort=change_cohort)
    days = _match_days(inputs, start, end)
    results, due = _set_aside_done(inputs, days)
    for result in _publish_in_pool(inputs, due):
        results.append(result)
        progress("Backfilling", len(results), len(days))
    results.sort(key=lambda result: result.day)
    outdated = inputs.admitted.outdated(read_catalog(inputs.store)[0], inputs.settings_id)
    return Backfill(changes, tuple(results), tuple(outdated), inputs.store.location(HISTORY))


def check_range(start: date, end: date) -> None:
    if start > end:
        raise ConfigError(f"The backfill would start on {start}, after its end on {end}. Swap the dates.")


def match_days(config: Config, start: date, end: date) -> list[date]:
    """The as-of dates that runs from `start` to `end` would publish, oldest first."""
    check_range(start, end)
    return _match_days(RunInputs(config), start, end)


def split_days(days: Sequence[date], most_shares: int) -> list[list[date]]:
    """Even shares, each worth a process. The latest is first, so that the pointer moves once and not for each."""
    count = max(1, min(len(days) // DAYS_PER_WORKER, most_shares))
    size = max(1, -(-len(days) // count))
    return [list(days[max(end - size, 0) : end]) for end in range(len(days), 0, -size)]


def publish_days(config: Config, days: Sequence[date], *, change_cohort: bool = False) -> list[DayResult]:
    """Publish one share of a backfill's days."""
    inputs = RunInputs(config, change_cohort=change_cohort)
    done, due = _set_aside_done(inputs, days)
    return [*done, *_publish(inputs, due)]


def check_complete(results: Sequence[DayResult]) -> None:
    """Days that cannot be published do not stop the others, but a backfill that has some has not succeeded."""
    if failed := sorted((result for result in results if result.problem), key=lambda result: result.day):
        span = f"{len(failed)} days from {failed[0].day} to {failed[-1].day}" if len(failed) > 1 else failed[0].day
        raise EigenscoutError(f"Nothing could be published for {span}. {failed[-1].problem}")


def _match_days(inputs: RunInputs, start: date, end: date) -> list[date]:
    if not inputs.has_matches:
        raise ConfigError("Every model reads a sheet, and a sheet has no past to backfill. Use `eigenscout run`.")
    first, last = inputs.admitted.last_day(start) or start, as_of_date(inputs, end)
    return [day for day in inputs.admitted.days if first <= day <= last]


def _set_aside_done(inputs: RunInputs, days: Sequence[date]) -> tuple[list[DayResult], list[date]]:
    """Set aside days whose history is right, so that a rerun does not rebuild what retention has removed."""
    store, catalog, admitted = inputs.store, inputs.catalog, inputs.admitted
    if not (current := read_pointer(store).value):
        return [], list(days)

    def is_right(day: date) -> bool:
        # A commit is also what moves the pointer and drops withdrawn dates.
        if day == max(days) and (day >= (admitted.last_day(current.as_of) or day) or admitted.withdrawn(catalog)):
            return False
        with suppress(TooLittleDataError):
            return catalog.history.get(day) == plan(inputs, day).entry and history_is_intact(store, catalog, day)
        return False

    done = {day: DayResult(day, catalog.history[day].release_id) for day in days if is_right(day)}
    return list(done.values()), [day for day in days if day not in done]


def _publish_in_pool(inputs: RunInputs, days: Sequence[date]) -> Iterator[DayResult]:
    own, *others = split_days(days, worker_count(len(days))) or [[]]
    if not others:
        yield from _publish(inputs, own)
        return
    with process_pool(len(others)) as pool:
        shares = [pool.submit(publish_days, inputs.config, one, change_cohort=inputs.change_cohort) for one in others]
        yield from _publish(inputs, own)
        for share in as_completed(shares):
            yield from share.result()


def _publish(inputs: RunInputs, days: Sequence[date]) -> Iterator[DayResult]:
    for day, outcome in publish_each(inputs, days):
        if isinstance(outcome, Exception):
            yield DayResult(day, None, problem=str(outcome))
        else:
            yield DayResult(day, outcome.release.manifest.release_id, outcome.built)
