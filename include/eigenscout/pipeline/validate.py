"""The `validate` task."""

from collections.abc import Callable

from msgspec.structs import asdict

from eigenscout.config import Config
from eigenscout.core.check import CheckResult
from eigenscout.core.progress import Progress, silent
from eigenscout.core.sport import Sport
from eigenscout.errors import StoreError
from eigenscout.ingest.admit import Admitter
from eigenscout.ingest.findings import QualityRow, kept_out
from eigenscout.ingest.guards import check_quarantine
from eigenscout.ingest.ledger import Changes, Ledger
from eigenscout.ingest.ledger_file import save_ledger
from eigenscout.ingest.scan import Batch, discard, reading_rules, scan
from eigenscout.ingest.segment_files import lost_segments, merge_small_segments, new_segments_undone
from eigenscout.ingest.source_keys import follow_moves
from eigenscout.ingest.staging import check_visible, claim
from eigenscout.ingest.warnings import run_warnings, standing_warnings
from eigenscout.pipeline.state import StoreState
from eigenscout.sports.registry import sport_of
from eigenscout.store.store import LEDGER, SEGMENTS, Store, check_work_folder
from eigenscout.validation.expectations import check_tables_exist
from eigenscout.validation.gate import load_great_expectations


class Admission(Changes, frozen=True):
    """What `validate` changed, and what its user should be told."""

    kept_out: tuple[QualityRow, ...] = ()  # all that stands in quarantine
    rejected: tuple[QualityRow, ...] = ()  # those of them that this run put there
    warnings: tuple[str, ...] = ()
    checks: tuple[CheckResult, ...] = ()  # this run's, passed and failed


def validate(
    config: Config, staged: str | None = None, *, accept_withdrawals: bool = False, progress: Progress = silent
) -> Admission:
    """Admit the matches that pass and quarantine the rest. Without a usable `staged` batch, ingest first."""
    return validate_and_keep(config, staged, accept_withdrawals, progress)[0]


def validate_and_keep(
    config: Config,
    staged: str | None,
    accept_withdrawals: bool,
    progress: Progress,
    on_batch: Callable[[Ledger, Batch], None] = lambda *_: None,
) -> tuple[Admission, StoreState]:
    """Also returns the store's state, so that a process that goes on to publish need not read it again.

    `on_batch` is told of the batch before it is validated.
    """
    store, sport = Store(config.store, config.storage_options), sport_of(config)
    check_tables_exist(config.expectations, sport)
    if staged:
        check_work_folder(staged)
        check_visible(store, staged)
    with store.lock("ingest"):
        state = StoreState(store)
        ledger, file = state.ledger, state.ledger_file
        _check_sport(ledger, sport, store)
        if newer := state.newer_release():
            ledger.generation = max(ledger.generation, state.catalog.ledger_generation)
        lost = lost_segments(store, ledger.segments)
        warnings = [f"{path} was {fault}, and has been restored from its copy." for path, fault in file.faults.items()]
        must_save = follow_moves(ledger, config) or store.upgrading or bool(warnings or newer)
        warnings += [f"{SEGMENTS}/{name} was {fault}, so the sources were read again." for name, fault in lost.items()]

        batch = claim(store, staged) if staged else None
        if batch and (lost or not _is_current(batch, ledger, sport, store)):
            discard(store, batch)
            batch = None
        batch = batch or scan(config, sport, store, ledger, progress, load_great_expectations, lost=lost)
        on_batch(ledger, batch)

        before, changes = set(kept_out(ledger, ledger.excluded)), Changes()
        admitter = Admitter(ledger, config, sport, store, lost, accept_withdrawals, newer is not None)
        if must_save or admitter.is_due(batch):
            progress("Validating", 0, 0)
            with new_segments_undone(ledger, store):
                changes = admitter.admit(batch)
                if newer and not (accept_withdrawals or state.has_matches_of(newer)):
                    raise _old_ledger(store, newer.release_id)
            merge_small_segments(ledger, store)
            save_ledger(ledger, file, store)
            warnings += [sentence for found in batch.scans for sentence in found.skipped]
            warnings += admitter.warnings + run_warnings(ledger, {*changes.added, *changes.corrected})
        if store.upgrading:
            store.finish_upgrade()
    check_quarantine(ledger, admitter.checks)
    standing = tuple(kept_out(ledger, ledger.excluded))
    rejected = tuple(one for one in standing if one not in before)
    warnings += standing_warnings(ledger)
    admission = Admission(
        **asdict(changes), kept_out=standing, rejected=rejected, warnings=tuple(warnings), checks=tuple(admitter.checks)
    )
    return admission, state


def _is_current(batch: Batch, ledger: Ledger, sport: Sport, store: Store) -> bool:
    """A staged batch that another run has overtaken may be older than the ledger."""
    return (
        batch.generation == ledger.generation
        and all(found.reading_rules == reading_rules(sport) for found in batch.scans)
        and all(segment.derivation_rules == sport.derivation_rules for segment in batch.segments.values())
        and not lost_segments(store, batch.segments)
    )


def _old_ledger(store: Store, release_id: str) -> StoreError:
    return StoreError(
        f"{store}/{LEDGER} is missing or older than the published tables: it lacks matches or corrections that the "
        f"release {release_id} was made from. Nothing was changed. Restore private/ and recovery/ from a newer "
        "backup, or run with sources that have them all. To go on with what is left, add --accept-withdrawals."
    )


def _check_sport(ledger: Ledger, sport: Sport, store: Store) -> None:
    if ledger.id_scheme != sport.id_scheme and any(ledger.versions()):
        raise StoreError(
            f"The store {store} holds matches of another sport, or read with another [match_table]. "
            "Restore that setting, or name a new store with --store."
        )
