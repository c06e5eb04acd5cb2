"""When ingest must stop the run. Each verdict follows from the ledger alone, so a retry gives the same one."""

from collections.abc import Collection, Mapping, Sequence

from eigenscout.core.matches import Match, Rejection
from eigenscout.errors import InputError, ValidationError
from eigenscout.ingest.ledger import Ledger, SourceState

MOST_WITHDRAWALS = 5
MOST_QUARANTINED_SHARE = 0.02
QUARANTINE_STREAK = 5

_ACCEPT = "Nothing was changed. If the archive is stale or partial, download it again; if it is right, run with"


def check_withdrawals(ledger: Ledger, dropped: Mapping[str, Sequence[Match]]) -> None:
    """`dropped` holds, by source key, the matches that have just left a full archive."""
    for source in ledger.sources:
        if gone := dropped.get(source.key):
            last_seen = max(match.day for match in gone)
            newest = max((match.day for match in source.matches.values()), default=None)
            if newest is None or newest < last_seen:
                raise InputError(
                    f"{source.name} has gone back in time: it held a match of {last_seen}, and its newest is now "
                    f"{newest or 'missing'}. {_ACCEPT} --accept-withdrawals."
                )
    withdrawn = sorted({match.id for gone in dropped.values() for match in gone} - {m.id for m in ledger.held()})
    if len(withdrawn) > MOST_WITHDRAWALS:
        names = ", ".join(source.name for source in ledger.sources if dropped.get(source.key))
        raise InputError(
            f"{len(withdrawn):,} matches have disappeared from {names} ({', '.join(withdrawn[:5])}, ...), "
            f"and the limit is {MOST_WITHDRAWALS} a run. {_ACCEPT} --accept-withdrawals."
        )


def check_quarantine(sources: Sequence[SourceState], excluded: Collection[str]) -> None:
    recent = []
    for source in sources:
        bad = {one.file: one for one in source.rejections() if one.match_id not in excluded}
        _check_share(source, excluded)
        recent += [bad[name] for name, quarantine in source.quarantine.items() if quarantine.recent and name in bad]
    if len(recent) >= QUARANTINE_STREAK:
        raise _refusal(f"{len(recent):,} files have been quarantined since a match was last admitted", recent)


def _check_share(source: SourceState, excluded: Collection[str]) -> None:
    """Counts matches, since one file may hold a season. A file that cannot say which counts for those it last held."""
    bad = {
        name: one
        for one in source.rejections()
        for name in ([one.match_id] if one.match_id else source.files[one.file].matches or [one.file])
        if name not in excluded
    }
    total = len(bad.keys() | source.matches.keys()) if len(bad) > 1 else 0
    if total and len(bad) > MOST_QUARANTINED_SHARE * total:
        share = f"{len(bad):,} of the {total:,} matches of {source.name} are in quarantine"
        raise _refusal(f"{share}, and the limit is {MOST_QUARANTINED_SHARE:.0%}", list(dict.fromkeys(bad.values())))


def describe(rejections: Sequence[Rejection]) -> str:
    lines = [f"\n  {one.file}: {one.detail}" for one in rejections[:5]]
    return "".join(lines) + ("\n  ... `eigenscout status` lists them all" if len(rejections) > 5 else "")


def _refusal(reason: str, rejections: Sequence[Rejection]) -> ValidationError:
    return ValidationError(
        f"{reason}, so nothing was published:{describe(rejections)}\n"
        "Repair or remove those files, or list their matches in `exclude_matches`, and run again."
    )
