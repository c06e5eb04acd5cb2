"""Which version of each match a source holds, once its new files are taken in."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from eigenscout.core.matches import Finding, Match, Rejection
from eigenscout.core.sport import Sport
from eigenscout.ingest.entries import name_order
from eigenscout.ingest.ledger import Quarantine, SeenFile, SourceState
from eigenscout.ingest.scan import Scan

Faults = Mapping[str, tuple[Finding, ...]]  # by Match.digest


def enter(
    scan: Scan, source: SourceState, stored: Mapping[str, Match], faults: Faults, sport: Sport, *, trusting: bool
) -> list[str]:
    """Apply one source's news, and return the files that it newly quarantines. `trusting` overrules objections."""
    rejected = list(scan.rejections)
    versions: dict[str, dict[str, str]] = defaultdict(dict)
    arrivals = []
    for match in scan.matches:
        held, failed = source.matches.get(match.id), faults.get(match.digest, ())
        differs = not held or held.digest != match.digest
        if held and differs:
            seen = source.files.get(match.file)
            is_old = bool(seen and _is_old(match, seen, scan))
            if not (trusting or is_old) and (objection := sport.objection(held, match)):
                failed += (Finding("not_a_correction", objection),)
            if seen and (is_old or not failed) and _was_corrected_since(match, held, seen, scan, trusting):
                versions[match.file][match.id] = match.digest
                continue
        if failed and differs:
            rejected += [Rejection(match.file, match.id, match.day, one.check, one.detail) for one in failed]
            continue
        versions[match.file][match.id] = match.digest
        if not held or match.revision >= held.revision:
            source.matches[match.id] = replace(match, faults=failed, segment=stored.get(match.digest, match).segment)
            arrivals += [match] if differs else []
    news = _note_files(scan, source, versions, rejected)
    _drop_old_ids(source, arrivals)
    source.place, source.reading_rules, source.conditions = scan.place, sport.reading_rules, scan.conditions
    return news


def _is_old(match: Match, seen: SeenFile, scan: Scan) -> bool:
    """Whether its file has given this version before. The same bytes give another digest under new reading rules."""
    earlier = seen.matches.get(match.id)
    return bool(earlier) and (earlier == match.digest or seen.stamp == scan.stamps[match.file])


def _was_corrected_since(match: Match, held: Match, seen: SeenFile, scan: Scan, trusting: bool) -> bool:
    """Reading a file again must not undo what another file has corrected."""
    if held.file == match.file or match.revision > held.revision or (len(seen.matches) == 1 and held.file in scan.gone):
        return False
    if _is_old(match, seen, scan):
        return True
    # Straight out of quarantine, nothing says which came first. Their names decide, as in a rebuild.
    is_retried = seen.stamp == scan.stamps[match.file] and not trusting
    return is_retried and name_order(match.file) < name_order(held.file)


def _note_files(
    scan: Scan, source: SourceState, versions: dict[str, dict[str, str]], rejected: Sequence[Rejection]
) -> list[str]:
    rejections: dict[str, list[Rejection]] = defaultdict(list)
    for rejection in rejected:
        rejections[rejection.file].append(rejection)
        if rejection.match_id:
            versions[rejection.file][rejection.match_id] = ""
    earlier = {name: source.quarantine.pop(name, None) for name in (*scan.gone, *scan.stamps)}
    for name in scan.gone:
        del source.files[name]
    for name, stamp in scan.stamps.items():
        # A file too broken to say which matches it holds still vouches for those that it held.
        is_mute = any(not rejection.match_id for rejection in rejections.get(name, ()))
        last_known = source.files[name].matches if is_mute and name in source.files else {}
        source.files[name] = SeenFile(stamp, last_known | versions[name])
    news = []
    for name, reasons in rejections.items():
        if (same := earlier[name]) and same.rejections == reasons:
            source.quarantine[name] = same
        else:
            source.quarantine[name] = Quarantine(reasons)
            news.append(name)
    return news


def _drop_old_ids(source: SourceState, arrivals: Sequence[Match]) -> None:
    """A match that has left its file, while its very figures arrived there under a new id, has been renamed."""
    if renamed := {(match.file, match.play_digest) for match in arrivals if match.play_digest}:
        for match_id in source.matches.keys() - source.listed():
            if ((held := source.matches[match_id]).file, held.play_digest) in renamed:
                del source.matches[match_id]
