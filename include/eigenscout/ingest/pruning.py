"""Which versions the store lets go of. Deleting a file, or a match from a file, withdraws nothing by itself."""

from collections.abc import Iterator

from eigenscout.core.matches import Match
from eigenscout.core.sport import Sport
from eigenscout.ingest.ledger import Ledger, SourceState, Version
from eigenscout.ingest.rule import Rule


def settle(ledger: Ledger, sport: Sport) -> dict[str, list[Match]]:
    """Drop what has been replaced, and choose among the rest. Returns what has left each full archive, by its key."""
    withdrawn = {source.key: _withdraw(source) for source in ledger.sources if source.full}
    for source in ledger.sources:
        _drop(source, set(_never_used(source)))
    # A match whose id has been mended must not stand in the way of the match that the old id belongs to.
    renamed = [(source, old, new) for source in ledger.sources for old, new in _renamed(source)]
    for source in ledger.sources:
        _drop(source, {old for its, old, _ in renamed if its is source})
    Rule(ledger, sport).apply()
    if failed := [(source, old) for source, old, new in renamed if not new.usable]:
        for source, old in failed:
            source.versions.append(old)
        Rule(ledger, sport).apply()
    lost_its_place = False
    for source in ledger.sources:
        replaced = set(_replaced(source))
        lost_its_place |= any(version.counts for version in replaced)
        _drop(source, replaced)
    if lost_its_place:
        Rule(ledger, sport).apply()
    for version in ledger.versions():
        version.has_counted |= version.counts
    return withdrawn


def _drop(source: SourceState, versions: set[Version]) -> None:
    if versions:
        source.versions = [version for version in source.versions if version not in versions]


def _withdraw(source: SourceState) -> list[Match]:
    listed = {version.match.id for version in source.versions if version.listed}
    listed |= {one.match_id for seen in source.files.values() for one in seen.rejections if one.match_id}
    gone = [version for version in source.versions if version.match.id not in listed]
    _drop(source, set(gone))
    return [version.match for version in gone if version.usable]


def _never_used(source: SourceState) -> Iterator[Version]:
    """Versions that never counted, once their file has been repaired, or has been removed from quarantine."""
    unused = [version for version in source.versions if not (version.listed or version.has_counted)]
    by_id = source.versions_of({version.match.id for version in unused})
    for old in unused:
        if not old.usable or any(new.listed and new.match.file == old.match.file for new in by_id[old.match.id]):
            yield old


def _renamed(source: SourceState) -> Iterator[tuple[Version, Version]]:
    """Each version that has left its file, with the one that gives its very play there under another id."""
    left = {(old.match.file, key): old for old in source.versions if not old.listed for key in _plays(old)}
    found = {
        old: new
        for new in (source.versions if left else ())
        for key in _plays(new)
        if new.listed and (old := left.get((new.match.file, key))) and old.match.id != new.match.id
    }
    return iter(found.items())


def _plays(version: Version) -> tuple[str, ...]:
    return (version.figures, *version.match.play_digests)


def _replaced(source: SourceState) -> Iterator[Version]:
    """Versions that are in no file any more, and whose place another has taken for good."""
    for versions in source.versions_of({one.match.id for one in source.versions if not one.listed}).values():
        for at, old in enumerate(versions):
            if old.listed:
                continue
            others = (new for position, new in enumerate(versions) if new.listed or position > at)
            if heir := next((new for new in others if _replaces(new, old, source)), None):
                heir.accepted |= old.accepted
                if heir.figures == old.figures:
                    heir.has_counted |= old.has_counted
                    heir.arrived = max(heir.arrived, old.arrived)
                yield old


def _replaces(new: Version, old: Version, source: SourceState) -> bool:
    if (new.match.digest, new.match.revision) == (old.match.digest, old.match.revision):
        return True
    is_successor = new.listed and (source.full or new.match.file == old.match.file)
    is_no_worse = (not new.match.placeholder, new.match.revision) >= (not old.match.placeholder, old.match.revision)
    return is_successor and new.usable and is_no_worse
