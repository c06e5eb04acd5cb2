"""When ingest must stop the run. Each verdict follows from the ledger alone, so a retry gives the same one."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from eigenscout.core.check import CheckResult, FailedChecksError
from eigenscout.core.matches import Match, Rejection
from eigenscout.errors import InputError, StoreError
from eigenscout.ingest.ledger import Ledger, SourceState
from eigenscout.store.store import SEGMENTS, Store

MOST_WITHDRAWALS = 5
MOST_QUARANTINED_SHARE = 0.02
QUARANTINE_STREAK = 5

_ACCEPT = "Nothing was changed. If the archive is stale or partial, download it again; if it is right, run with"


def check_withdrawals(ledger: Ledger, dropped: Mapping[str, Sequence[Match]]) -> None:
    """`dropped` holds, by source key, the matches that have just left a full archive."""
    for source in ledger.sources:
        if gone := dropped.get(source.key):
            last_seen = max(match.day for match in gone)
            newest = max((one.match.day for one in source.versions if one.usable), default=None)
            if newest is None or newest < last_seen:
                raise InputError(
                    f"{source.name} has gone back in time: it held a match of {last_seen}, and its newest is now "
                    f"{newest or 'missing'}. {_ACCEPT} --accept-withdrawals."
                )
    held = {version.match.id for version in ledger.versions()}
    withdrawn = sorted({match.id for gone in dropped.values() for match in gone} - held)
    if len(withdrawn) > MOST_WITHDRAWALS:
        names = ", ".join(source.name for source in ledger.sources if dropped.get(source.key))
        raise InputError(
            f"{len(withdrawn):,} matches have disappeared from {names} ({', '.join(withdrawn[:5])}, ...), "
            f"and the limit is {MOST_WITHDRAWALS} a run. {_ACCEPT} --accept-withdrawals."
        )


def check_nothing_is_lost(ledger: Ledger, lost: Collection[str], store: Store) -> None:
    """`lost` names segments that are missing or damaged. What the sources still had has been read again by now."""
    if missing := [one.match for one in ledger.versions() if one.counts and one.match.segment in lost]:
        files = list(dict.fromkeys(match.file for match in missing))
        raise StoreError(
            f"{store}/{SEGMENTS}/{missing[0].segment} is missing or damaged, and this run's sources no longer have "
            f"{len(missing):,} of the matches in use, from {', '.join(files[:5])}{' and more' * (len(files) > 5)}. "
            "Nothing was changed. Restore it from a backup, or give those files to a run again. "
            "To go on without them, run with --accept-withdrawals."
        )


def check_quarantine(ledger: Ledger, results: Sequence[CheckResult]) -> None:
    """`results` are those of this run's checks, which the error carries."""
    recent: list[Rejection] = []
    for source in ledger.sources:
        if source.key in ledger.order:
            found = list(source.rejections())
        else:  # it cannot repair its files, but new expectations judge its matches too
            found = [one for version in source.versions if version.has_counted for one in version.rejections()]
        found = [one for one in found if one.match_id not in ledger.excluded]
        _check_share(source, found, ledger.excluded, results)
        recent += {one.file: one for one in found if one.file in source.recently_quarantined}.values()
    if len(recent) >= QUARANTINE_STREAK:
        raise _refusal(f"{len(recent):,} files have been quarantined since a match was last admitted", recent, results)


def _check_share(
    source: SourceState, found: Sequence[Rejection], excluded: set[str], results: Sequence[CheckResult]
) -> None:
    """Counts matches, since one file may hold a season. A file that cannot say which counts for those it last held."""
    last_held: dict[str, list[str]] = defaultdict(list)
    for version in source.versions if found else ():
        last_held[version.match.file] += [version.match.id] * version.listed
    bad = {
        name: one
        for one in found
        for name in ([one.match_id] if one.match_id else last_held[one.file] or [one.file])
        if name not in excluded
    }
    total = len(bad.keys() | source.matches) if len(bad) > 1 else 0
    if total and len(bad) > MOST_QUARANTINED_SHARE * total:
        share = f"{len(bad):,} of the {total:,} matches of {source.name} are in quarantine"
        reason = f"{share}, and the limit is {MOST_QUARANTINED_SHARE:.0%}"
        raise _refusal(reason, list(dict.fromkeys(bad.values())), results)


def describe(rejections: Sequence[Rejection]) -> str:
    lines = [f"\n  {one.file}: {one.detail}" for one in rejections[:5]]
    return "".join(lines) + ("\n  ... `eigenscout status` lists them all" if len(rejections) > 5 else "")


def _refusal(reason: str, rejections: Sequence[Rejection], results: Sequence[CheckResult]) -> FailedChecksError:
    return FailedChecksError(
        f"{reason}, so nothing was published:{describe(rejections)}\n"
        "Repair or remove those files, or list their matches in `exclude_matches`, and run again.",
        tuple(results),
    )
