"""The state of a store. It reads the state files and the current release, and no match."""

from datetime import date, datetime
from typing import Any

from msgspec import Struct

from eigenscout.ingest.findings import kept_out
from eigenscout.ingest.ledger import Changes
from eigenscout.ingest.warnings import standing_warnings
from eigenscout.models.summary import ModelSummary
from eigenscout.pipeline.admitted import AdmittedMatches
from eigenscout.pipeline.state import StoreState
from eigenscout.publish.catalog import Pointer
from eigenscout.publish.release import find_release
from eigenscout.publish.verify import verify_current, verify_history
from eigenscout.store import Store
from eigenscout.store.store import SEGMENTS


class Status(Struct, frozen=True):
    store: str
    release_id: str | None
    as_of: date | None
    age_days: int | None  # from `as_of` to today
    pinned: bool
    up_to_date: bool  # the current release covers every match admitted up to today, and nothing is `damaged`
    matches: int
    newest_match: date | None
    sources: list[dict[str, str | int]]  # all that hold matches, read lately or not
    models: dict[str, ModelSummary]
    last_changes: Changes
    changed_at: datetime | None
    quarantine: list[dict[str, Any]]  # the fields of each QualityRow
    history_days: int
    outdated: list[date]
    not_rebuilt: dict[date, str]  # why a run does not replace some of `outdated`
    damaged: list[str]  # the files, or dates of history, that are missing or changed
    failed_checks: list[str]  # those of the current release that were not critical
    warnings: list[str]
    releases: list[Pointer]


def status(store: Store, today: date) -> Status:
    store.require()
    state = StoreState(store)
    ledger, catalog = state.ledger, state.catalog
    admitted, current = AdmittedMatches(ledger, catalog.excluded), catalog.current
    release = find_release(store, current.release_id) if current else None
    due = admitted.last_day(max(today, current.as_of) if current else today)
    wanted = (admitted.digests[due] if due else "", catalog.settings_id)
    damaged = [problem.path for problem in (*verify_current(store, catalog), *verify_history(store, catalog))]
    damaged += sorted({f"{SEGMENTS}/{name}" for name in ledger.segments} - store.files.listing(SEGMENTS).keys())
    outdated = admitted.outdated(catalog, catalog.settings_id) if current and current.matches else []
    return Status(
        store=str(store),
        release_id=current.release_id if current else None,
        as_of=current.as_of if current else None,
        age_days=(today - current.as_of).days if current else None,
        pinned=catalog.pinned is not None,
        up_to_date=bool(current and (current.matches, current.settings_id) == wanted and not damaged),
        matches=len(admitted.matches),
        newest_match=admitted.days[-1] if admitted.days else None,
        sources=[{"name": source.name, "matches": len(source.matches)} for source in ledger.sources],
        models=release.manifest.models if release else {},
        last_changes=ledger.last_changes,
        changed_at=ledger.changed_at,
        quarantine=[row._asdict() for row in kept_out(ledger, catalog.excluded)],
        history_days=len(catalog.history),
        outdated=outdated,
        not_rebuilt=admitted.not_rebuilt(catalog, outdated),
        damaged=damaged,
        failed_checks=release.manifest.warnings if release else [],
        warnings=standing_warnings(ledger),
        releases=[Pointer(one.release_id, one.as_of) for one in catalog.by_date()],
    )
