"""Many dates' work: ingest once, then publish each match day."""

from collections.abc import Iterator, Sequence
from concurrent.futures import as_completed
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from eigenscout.config import Config
from eigenscout.core.progress import Progress, silent
from eigenscout.errors import ConfigError, EigenscoutError, PinnedError, TooLittleDataError
from eigenscout.ingest.ledger import Changes
from eigenscout.pipeline.plan import Snapshot
from eigenscout.pipeline.publisher import Publisher
from eigenscout.pipeline.validate import validate
from eigenscout.publish.catalog import history_is_intact, read_catalog, read_pointer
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
    publisher = Publisher(config, end, change_cohort=change_cohort)
    days = _match_days(publisher.snapshot, start, end)
    results = []
    for result in _spread(publisher, days, change_cohort):
        results.append(result)
        progress("Backfilling", len(results), len(days))
    snapshot = publisher.snapshot
    outdated = snapshot.record.outdated(read_catalog(snapshot.store)[0], snapshot.recipe)
    return Backfill(changes, tuple(sorted(results, key=lambda result: result.day)), tuple(outdated))


def check_range(start: date, end: date) -> None:
    if start > end:
        raise ConfigError(f"The backfill would start on {start}, after its end on {end}. Swap the dates.")


def match_days(config: Config, start: date, end: date) -> list[date]:
    """The as-of dates that runs from `start` to `end` would publish, oldest first."""
    check_range(start, end)
    return _match_days(Snapshot(config), start, end)


def publish_days(config: Config, days: Sequence[date], *, change_cohort: bool = False) -> list[DayResult]:
    """Publish one share of a backfill's days."""
    publisher = Publisher(config, max(days), change_cohort=change_cohort)
    done, due = _sort_out(publisher, days)
    return [*done, *_publish_each(publisher, due)]


def check_complete(results: Sequence[DayResult]) -> None:
    """Days that cannot be published do not stop the others, but a backfill that has some has not succeeded."""
    if failed := sorted((result for result in results if result.problem), key=lambda result: result.day):
        span = f"{len(failed)} days from {failed[0].day} to {failed[-1].day}" if len(failed) > 1 else failed[0].day
        raise EigenscoutError(f"Nothing could be published for {span}. {failed[-1].problem}")


def _match_days(snapshot: Snapshot, start: date, end: date) -> list[date]:
    if not snapshot.has_matches:
        raise ConfigError("Every model reads a sheet, and a sheet has no past to backfill. Use `eigenscout run`.")
    snapshot.plan(end)  # says why, if there is nothing to publish
    first = snapshot.record.last_day(start) or start
    return [day for day in snapshot.record.days if first <= day <= end]


def _spread(publisher: Publisher, days: Sequence[date], change_cohort: bool) -> Iterator[DayResult]:
    done, due = _sort_out(publisher, days)
    yield from done
    workers = worker_count(len(due) // DAYS_PER_WORKER)
    if workers < 2:
        yield from _publish_each(publisher, due)
        return
    # This process takes a share too: the last, so that the pointer moves once and not for every day.
    size = -(-len(due) // workers)
    *others, own = (due[start : start + size] for start in range(0, len(due), size))
    with process_pool(len(others)) as pool:
        config = publisher.snapshot.config
        shares = [pool.submit(publish_days, config, share, change_cohort=change_cohort) for share in others]
        yield from _publish_each(publisher, own)
        for share in as_completed(shares):
            yield from share.result()


def _sort_out(publisher: Publisher, days: Sequence[date]) -> tuple[list[DayResult], list[date]]:
    """Set aside days whose history is right, so that a rerun does not rebuild what retention has removed."""
    snapshot = publisher.snapshot
    store, catalog, record = snapshot.store, snapshot.catalog, snapshot.record
    current = read_pointer(store).value
    if not current:
        return [], list(days)

    def is_right(day: date) -> bool:
        # Delivering is also what moves the pointer and drops withdrawn dates.
        if day == max(days) and (day >= (record.last_day(current.as_of) or day) or record.withdrawn(catalog)):
            return False
        with suppress(TooLittleDataError):
            return catalog.history.get(day) == publisher.plan(day).edition and history_is_intact(store, catalog, day)
        return False

    done = {day: DayResult(day, catalog.history[day].release_id) for day in days if is_right(day)}
    return list(done.values()), [day for day in days if day not in done]


def _publish_each(publisher: Publisher, days: Sequence[date]) -> Iterator[DayResult]:
    for day in sorted(days, reverse=True):
        try:
            outcome = publisher.publish(day)
        except (TooLittleDataError, PinnedError) as error:
            yield DayResult(day, None, problem=str(error))
        else:
            yield DayResult(day, outcome.release.manifest.release_id, outcome.built)
    publisher.save_memos()
