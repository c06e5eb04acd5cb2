"""Which version of a match counts where sources differ at the same revision."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from eigenscout.core.matches import Match
from eigenscout.ingest.ledger import Ledger


def settle_ties(
    ledger: Ledger, read: Sequence[str], before: Mapping[str, Match], fresh: Collection[str] = ()
) -> dict[str, str]:
    """The winning digest of each such match, by its id.

    `read` holds the keys of this run's sources, of which the first wins. A source that is left out keeps a place
    that it had won `before`, unless the challenger's digest is `fresh`.
    """
    if len(ledger.sources) < 2:
        return {}
    ranked = sorted(ledger.sources, key=lambda source: read.index(source.key) if source.key in read else len(read))
    winners = {}
    for match_id, holders in Counter(match.id for match in ledger.held()).items():
        if holders == 1:
            continue
        versions = [(s.key in read, m) for s in ranked if (m := s.matches.get(match_id)) and not m.faults]
        latest = max((match.revision for _, match in versions), default=0)
        # Each digest in order of rank, and whether a source of this run holds it.
        tied: dict[str, bool] = {}
        for is_read, match in versions:
            if match.revision == latest:
                tied.setdefault(match.digest, is_read)
        if len(tied) > 1:
            first, standing = next(iter(tied)), before[match_id].digest if match_id in before else ""
            stands = standing in tied and not tied[standing] and first not in fresh
            winners[match_id] = standing if stands else first
    return winners
