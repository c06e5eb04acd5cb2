"""Which versions the store lets go of. Deleting a file, or a match from a file, withdraws nothing by itself."""

from collections.abc import Iterator

from eigenscout.core.matches import Match
from eigenscout.core.sport import Sport
from eigenscout.ingest.ledger import Ledger, SourceState, Version
from eigenscout.ingest.rule import Rule


def settle(ledger: Ledger, sport: Sport) -> dict[str, list[Match]]:
    """Drop what has been replaced, and choose among the rest. Returns what has left each full archive, by its key."""
    withdrawn = {source.key: _withdrawn(source) for source in ledger.sources if source.full}
    ledger.drop(version for versions in withdrawn.values() for version in versions)
    ledger.drop(version for source in ledger.sources for version in _never_used(source))
    # A match whose id has been mended must not stand in the way of the match that the old id belongs to.
    renamed = [(source, old, new) for source in ledger.sources for old, new in _renamed(source).items()]
    ledger.drop(old for _, old, _ in renamed)
    Rule(ledger, sport).apply()
    if failed := [(source, old) for source, old, new in renamed if not new.usable]:
        for source, old in failed:
            source.versions.append(old)
        Rule(ledger, sport).apply()
    ledger.drop(replaced := [version for source in ledger.sources for version in _replaced(source)])
    if any(version.counts for version in replaced):
        Rule(ledger, sport).apply()
    for version in ledger.versions():
        version.has_counted |= version.counts
    return {key: [version.match for version in versions if version.usable] for key, versions in withdrawn.items()}


def _withdrawn(source: SourceState) -> list[Version]:
    listed = {version.match.id for version in source.versions if version.listed}
    listed |= {one.match_id for seen in source.files.values() for one in seen.rejections if one.match_id}
    return [version for version in source.versions if version.match.id not in listed]


def _never_used(source: SourceState) -> Iterator[Version]:
    """Versions that never counted, once their file has been repaired, or has been removed from quarantine."""
    unused = [version for version in source.versions if not (version.listed or version.has_counted)]
    by_id = source.versions_of({version.match.id for version in unused})
    for old in unused:
        if not old.usable or any(new.listed and new.match.file == old.match.file for new in by_id[old.match.id]):
            yield old


def _renamed(source: SourceState) -> dict[Version, Version]:
    """Each version that has left its file, with the one that gives its very play there under another id."""
    left = {(old.match.file, key): old for old in source.versions if not old.listed for key in _plays(old)}
    return {
        old: new
        for new in (source.versions if left else ())
        for key in _plays(new)
        if new.listed and (old := left.get((new.match.file, key))) and old.match.id != new.match.id
    }


def _plays(version: Version) -> tuple[str, ...]:
    return (version.figures, *version.match.play_digests)


def _replaced(source: SourceState) -> Iterator[Version]:
    """Versions that are in no file any more, and whose place another has taken for good."""
    for versions in source.versions_of({one.match.id for one in source.versions if not one.listed}).values():
        for at, old in enumerate(versions):
            if old.listed:
                continue
            others = (new for position, new in enumerate(versions) if new.listed or position > at)
            if successor := next((new for new in others if _replaces(new, old, source)), None):
                successor.accepted |= old.accepted
                if successor.figures == old.figures:
                    successor.has_counted |= old.has_counted
                    successor.arrived = max(successor.arrived, old.arrived)
                yield old


def _replaces(new: Version, old: Version, source: SourceState) -> bool:
    if (new.match.digest, new.match.revision) == (old.match.digest, old.match.revision):
        return True
    is_in_its_place = new.listed and (source.full or new.match.file == old.match.file)
    is_no_worse = (not new.match.placeholder, new.match.revision) >= (not old.match.placeholder, old.match.revision)
    return is_in_its_place and new.usable and is_no_worse
