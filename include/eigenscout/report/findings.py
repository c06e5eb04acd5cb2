"""The quality page: what is in quarantine, what Great Expectations checked, and what was noted."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from eigenscout.core.check import CheckResult
from eigenscout.ingest.findings import kept_out
from eigenscout.ingest.ledger_file import read_ledger
from eigenscout.publish.catalog import read_catalog
from eigenscout.publish.release import Release, find_release
from eigenscout.report.page import render
from eigenscout.store import Store

MOST_ROWS = 200  # of files or of notes


@dataclass(frozen=True)
class RunFindings:
    """What a run found that no release holds."""

    run: str | None = None  # None for the page of the store as it stands, where `checks` are the last run's
    release_id: str | None = None
    checks: Sequence[CheckResult] = ()
    quarantined: Sequence[Mapping[str, Any]] = ()


def render_findings(
    store: Store, found: RunFindings, links: Sequence[object] = (), reword: Callable[[str], str] = str
) -> bytes:
    """Quarantine comes from the ledger, because a run that quarantines too much publishes no release to hold it."""
    store.require()
    release = _release(store, found)
    ledger = read_ledger(store)[0]
    standing = [row._asdict() for row in kept_out(ledger, ledger.excluded)]
    of_run = {(row["source"], row["file"]) for row in found.quarantined}
    stopped = any(check.gate != "matches" for check in found.checks)  # the later gates leave results only on failure
    published = _published_checks(release) if release and not stopped else []
    checks = [*found.checks, *(check for check in published if not found.checks or check.gate != "matches")]
    by_table = defaultdict(list)
    for check in checks:
        by_table[check.table].append(check)
    return render(
        "findings",
        styles=("page", "findings"),
        links=links,
        found=found,
        manifest=release.manifest if release else None,
        stopped=stopped,
        standing=[row for row in standing if (row["source"], row["file"]) not in of_run],
        checks=checks,
        by_table=by_table,
        notes=[row for row in release.table("quality").to_pylist() if row["outcome"] == "noted"] if release else [],
        reword=reword,
        most=MOST_ROWS,
    )


def _release(store: Store, found: RunFindings) -> Release | None:
    pointer = None if found.run else read_catalog(store)[0].current
    release_id = pointer.release_id if pointer else found.release_id
    return find_release(store, release_id) if release_id else None


def _published_checks(release: Release) -> list[CheckResult]:
    return msgspec.convert(release.table("checks").to_pylist(), list[CheckResult]) if release.has("checks") else []
