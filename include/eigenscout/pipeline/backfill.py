"""Many dates' work: a range of match days that is asked for, or those that have become outdated."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import as_completed
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from datetime import date
from itertools import chain

from eigenscout.config import Config
from eigenscout.core.check import CheckResult, FailedChecksError
from eigenscout.core.digest import digest
from eigenscout.core.progress import Progress, silent
from eigenscout.errors import ConfigError, EigenscoutError, TooLittleDataError
from eigenscout.pipeline.days import publish_each
from eigenscout.pipeline.plan import RunInputs, as_of_date, plan
from eigenscout.pipeline.validate import Admission, validate_and_keep
from eigenscout.publish.catalog import FailedRebuild, read_catalog
from eigenscout.publish.history import damaged_days
from eigenscout.publish.transaction import publish_transaction
from eigenscout.sports.registry import COMMON_TABLES
from eigenscout.store.store import HISTORY
from eigenscout.system.workers import process_pool, worker_count

# A process spends about as long importing Great Expectations as on this many days.
DAYS_PER_WORKER = 25


@dataclass(frozen=True)
class DayResult:
    day: date
    release_id: str | None  # None where there was too little data to fit, a check failed, or a pin held it back
    built: bool = False
    problem: str = ""
    checks: tuple[CheckResult, ...] = ()  # all that were run, where one of them failed


@dataclass(frozen=True)
class Backfill:
    changes: Admission
    days: tuple[DayResult, ...]  # by date
    outdated: tuple[date, ...]
    not_rebuilt: Mapping[date, str]  # why some of `outdated` cannot be replaced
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
    _check_range(start, end)
    changes, saved = validate_and_keep(config, None, accept_withdrawals, progress)
    inputs = RunInputs(config, change_cohort, saved)
    done, due = _set_aside_done(inputs, _match_days(inputs, start, end))
    results = sorted([*done, *_publish_in_pool(inputs, due, progress, "Backfilling")], key=lambda result: result.day)
    outdated = inputs.admitted.outdated(inputs.catalog, inputs.settings_id)
    reasons, location = inputs.admitted.not_rebuilt(inputs.catalog, outdated), inputs.store.location(HISTORY)
    return Backfill(changes, tuple(results), tuple(outdated), reasons, location)


def _check_range(start: date, end: date) -> None:
    if start > end:
        raise ConfigError(f"The backfill would start on {start}, after its end on {end}. Swap the dates.")


def match_days(config: Config, start: date, end: date) -> list[date]:
    """The as-of dates that runs from `start` to `end` would publish, oldest first."""
    _check_range(start, end)
    return _match_days(RunInputs(config), start, end)


def split_days(days: Sequence[date], most_shares: int) -> list[list[date]]:
    """Even shares, each worth a process. The latest is first, so that the pointer moves once and not for each."""
    count = max(1, min(len(days) // DAYS_PER_WORKER, most_shares))
    size = max(1, -(-len(days) // count))
    return [list(days[max(end - size, 0) : end]) for end in range(len(days), 0, -size)]


def publish_days(config: Config, days: Sequence[date], *, change_cohort: bool = False) -> list[DayResult]:
    """Publish one share of a backfill's days."""
    inputs = RunInputs(config, change_cohort)
    done, due = _set_aside_done(inputs, days)
    return [*done, *_publish(inputs, due)]


def check_complete(results: Sequence[DayResult]) -> None:
    """Days that cannot be published do not stop the others, but a backfill that has some has not succeeded."""
    if failed := sorted((result for result in results if result.problem), key=lambda result: result.day):
        span = f"{len(failed)} days from {failed[0].day} to {failed[-1].day}" if len(failed) > 1 else failed[0].day
        raise EigenscoutError(f"Nothing could be published for {span}. {failed[-1].problem}")


def republish_outdated(inputs: RunInputs, before: date, progress: Progress = silent) -> list[date]:
    """Replace the outdated history before a date, and return the dates replaced.

    Each batch is committed as it is built, so a later run carries on where this one is cut short. A date that cannot
    be rebuilt keeps its files, and is not tried again until its matches, the settings or the expectations change.
    """
    catalog, matches = inputs.catalog, inputs.admitted.digests
    if catalog.settings_id != inputs.settings_id:
        return []  # another run has since published with newer settings
    keys = {
        day: digest(matches[day], inputs.settings_id, inputs.expectations)
        for day in inputs.admitted.outdated(catalog, inputs.settings_id)
        if day < before and day in matches
    }
    tried = {day: failure.inputs for day, failure in catalog.failed_rebuilds.items()}
    due = [day for day, key in keys.items() if tried.get(day) != key]
    results = _publish_in_pool(inputs, due, progress, "Replacing outdated history") if due else []
    if failures := {one.day: FailedRebuild(keys[one.day], one.problem) for one in results if one.problem}:
        with publish_transaction(inputs.store, COMMON_TABLES) as transaction:
            transaction.catalog.failed_rebuilds |= failures
        inputs.catalog = transaction.catalog
    return sorted(result.day for result in results if result.release_id)


def _match_days(inputs: RunInputs, start: date, end: date) -> list[date]:
    if not inputs.has_matches:
        raise ConfigError("Every model reads a sheet, and a sheet has no past to backfill. Use `eigenscout run`.")
    first, last = inputs.admitted.last_day(start) or start, as_of_date(inputs, end)
    return [day for day in inputs.admitted.days if first <= day <= last]


def _set_aside_done(inputs: RunInputs, days: Sequence[date]) -> tuple[list[DayResult], list[date]]:
    """Set aside days whose history is right, so that a rerun does not rebuild what retention has removed."""
    catalog, admitted = inputs.catalog, inputs.admitted
    with suppress(TooLittleDataError):
        plan(inputs, max(days))  # a mistake in the config stops the backfill, rather than each of its days
    if not catalog.current:
        return [], list(days)
    unsound = set(damaged_days(inputs.store, catalog, reread=set(days)))
    # A commit is also what moves the pointer and drops withdrawn dates.
    if max(days) >= (admitted.last_day(catalog.current.as_of) or date.min) or admitted.withdrawn(catalog):
        unsound.add(max(days))

    def is_right(day: date) -> bool:
        with suppress(TooLittleDataError, ConfigError):
            return day in catalog.history and catalog.history[day] == plan(inputs, day).entry
        return False

    done = {
        day: DayResult(day, catalog.history[day].release_id) for day in days if day not in unsound and is_right(day)
    }
    return list(done.values()), [day for day in days if day not in done]


def _publish_in_pool(inputs: RunInputs, days: Sequence[date], progress: Progress, step: str) -> list[DayResult]:
    own, *others = split_days(days, worker_count(len(days))) or [[]]
    results = []
    with process_pool(len(others)) if others else nullcontext() as pool:
        shares = [pool.submit(_publish_share, inputs.config, inputs.change_cohort, one) for one in others if pool]
        for result in chain(_publish(inputs, own), (one for share in as_completed(shares) for one in share.result())):
            results.append(result)
            progress(step, len(results), len(days))
    inputs.catalog = read_catalog(inputs.store)[0]  # with what the other processes have committed
    return results


def _publish_share(config: Config, change_cohort: bool, days: Sequence[date]) -> list[DayResult]:
    return list(_publish(RunInputs(config, change_cohort), days))


def _publish(inputs: RunInputs, days: Sequence[date]) -> Iterator[DayResult]:
    for day, outcome in publish_each(inputs, days):
        if isinstance(outcome, EigenscoutError):
            checks = outcome.results if isinstance(outcome, FailedChecksError) else ()
            yield DayResult(day, None, problem=str(outcome), checks=checks)
        else:
            yield DayResult(day, outcome.release.manifest.release_id, outcome.built)
