"""Check ingest's files, and say what a run will mend."""

from eigenscout.core.problem import Problem
from eigenscout.errors import StoreError
from eigenscout.ingest.ledger import Ledger
from eigenscout.ingest.ledger_file import read_ledger
from eigenscout.ingest.segment_files import lost_segments
from eigenscout.store.mirrored import RECOVERY
from eigenscout.store.store import FORMAT_FILE, LEDGER, SEGMENTS, Store


def verify_ingest(store: Store) -> list[Problem]:
    problems = []
    if store.format is None:
        problems.append(Problem(FORMAT_FILE, "is missing or damaged", "A run writes it again.", True))
    try:
        ledger, file = read_ledger(store)
    except StoreError:
        fault = f"cannot be used, and has no whole copy in {RECOVERY}/"
        return [*problems, Problem(LEDGER, fault, "Restore the store from a backup, or build a new one.", False)]
    for path, fault in file.faults.items():
        problems.append(Problem(path, f"is {fault}", "A run restores it from the other copy.", True))
    lost = lost_segments(store, ledger.segments)
    if lost and read_ledger(store)[0].generation != ledger.generation:  # a run has merged segments meanwhile
        return verify_ingest(store)
    return problems + [_lost_segment(ledger, name, f"is {fault}") for name, fault in lost.items()]


def _lost_segment(ledger: Ledger, name: str, fault: str) -> Problem:
    read = [source for source in ledger.sources if source.key in ledger.order]
    at_hand = {version.match.digest for source in read for version in source.versions if version.listed}
    held = [version.match for version in ledger.versions() if version.counts and version.match.segment == name]
    if gone := [match for match in held if match.digest not in at_hand]:
        remedy = (
            f"The sources no longer have {len(gone):,} of its {len(held):,} matches, such as those of {gone[0].file}. "
            "Restore it from a backup, give those files to a run again, or run with --accept-withdrawals to drop them."
        )
        return Problem(f"{SEGMENTS}/{name}", fault, remedy, False)
    return Problem(f"{SEGMENTS}/{name}", fault, "A run reads its matches again from the sources.", True)
