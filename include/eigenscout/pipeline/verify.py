"""Check every file of a store, and say what a run will mend. Nothing is changed."""

from eigenscout.core.problem import Problem
from eigenscout.errors import StoreError
from eigenscout.ingest.ledger import Ledger
from eigenscout.ingest.segment_files import lost_segments
from eigenscout.pipeline.state import StoreState
from eigenscout.publish.verify import verify_published
from eigenscout.store.mirrored import RECOVERY
from eigenscout.store.store import FORMAT_FILE, LEDGER, SEGMENTS, Store


def verify(store: Store) -> list[Problem]:
    store.require()
    return verify_ingest(store) + verify_published(store)


def verify_ingest(store: Store) -> list[Problem]:
    problems = [] if store.format else [Problem(FORMAT_FILE, "is missing or damaged", "A run writes it again.", True)]
    try:
        state = StoreState(store)
    except StoreError:
        fault = f"cannot be used, and has no whole copy in {RECOVERY}/"
        return [*problems, Problem(LEDGER, fault, "Restore the store from a backup, or build a new one.", False)]
    for path, fault in state.ledger_file.faults.items():
        problems.append(Problem(path, f"is {fault}", "A run restores it from the other copy.", True))
    lost = lost_segments(store, state.ledger.segments)
    if lost and state.is_overtaken():  # a run has merged segments meanwhile
        return verify_ingest(store)
    problems += [_lost_segment(state.ledger, name, f"is {fault}") for name, fault in lost.items()]
    if release := state.newer_release():
        remedy = "Restore private/ and recovery/ from a newer backup, or run with sources that have every match."
        problems.append(Problem(LEDGER, f"is missing or older than the release {release.release_id}", remedy, False))
    return problems


def _lost_segment(ledger: Ledger, name: str, fault: str) -> Problem:
    read = [source for source in ledger.sources if source.key in ledger.order]
    at_hand = {version.match.digest for source in read for version in source.versions if version.listed}
    held = [match for match in ledger.admitted().values() if match.segment == name]
    if gone := [match for match in held if match.digest not in at_hand]:
        remedy = (
            f"The sources no longer have {len(gone):,} of its {len(held):,} matches, such as those of {gone[0].file}. "
            "Restore it from a backup, give those files to a run again, or run with --accept-withdrawals to drop them."
        )
        return Problem(f"{SEGMENTS}/{name}", fault, remedy, False)
    return Problem(f"{SEGMENTS}/{name}", fault, "A run reads its matches again from the sources.", True)
