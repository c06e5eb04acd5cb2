"""What a run tells its user of the ledger, where a match may count otherwise than they expect."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from eigenscout.core.matches import Finding, Match
from eigenscout.ingest.entries import name_order
from eigenscout.ingest.findings import same_match
from eigenscout.ingest.ledger import Ledger, Version

_MOST_SENTENCES = 5  # of one kind


def standing_warnings(ledger: Ledger) -> list[str]:
    """What stays true until the user acts."""
    twins, deleted, by_arrival, unread = [], defaultdict(list), defaultdict(list), set()
    for source, version, winners_source, winner in ledger.outranked():
        if not version.listed or source.key not in ledger.order or winner.match.id in ledger.excluded:
            continue
        if version.match.id != winner.match.id and winners_source is source and winner.listed:
            twins.append(f"{same_match(version.match, winner.match)}.")
        elif version.figures != winner.figures and winners_source.key not in ledger.order:
            unread.add(winners_source.key)
        elif version.figures != winner.figures and not winner.listed and not version.match.placeholder:
            place = version.match.file if winners_source is source else source.name
            deleted[winner.match.file, place].append(version.match)
        elif winners_source is source and _standing(version) == _standing(winner):
            by_arrival[winner].append(version)
    return [
        *_few(twins),
        *_few([_deleted_file(name, place, matches) for (name, place), matches in deleted.items()]),
        *_few(_unlike_a_new_store(by_arrival)),
        *_left_out_sources(ledger, unread),
    ]


def run_warnings(ledger: Ledger, arrived: Collection[str]) -> list[str]:
    """What is worth saying once, of the run that has just been recorded. `arrived` holds its new and corrected ids."""
    unused: dict[tuple[str, str], list[Match]] = defaultdict(list)
    twins: dict[tuple[str, str], list[Match]] = defaultdict(list)
    for source, version, winners_source, winner in ledger.outranked():
        is_elsewhere = winners_source is not source
        used = winners_source.name if is_elsewhere else winner.match.file
        if version.match.id != winner.match.id:
            if is_elsewhere and ledger.generation in (version.saved, winner.saved):
                twins[source.name, used].append(version.match)
        elif version.saved == ledger.generation > winner.saved and version.figures != winner.figures:
            unused[source.name if is_elsewhere else version.match.file, used].append(version.match)
    repeated = [
        f"{used} has the play of {name}'s {_named(matches)} under another id. Each match counts once, from {used}."
        for (name, used), matches in twins.items()
    ]
    passed_over = [
        f"{name} has other figures for {_named(matches)} than {used}, which still counts: "
        "it has a higher revision, an earlier source or newer figures."
        for (name, used), matches in unused.items()
    ]
    return [*_oddities(ledger, arrived), *_few(passed_over), *repeated]


def _oddities(ledger: Ledger, arrived: Collection[str]) -> list[str]:
    """A reader's notes tend to repeat through a file, so each kind is given once for it."""
    compared: list[str] = []
    read: dict[tuple[str, str], list[tuple[Match, Finding]]] = defaultdict(list)
    for version in ledger.versions():
        if version.counts and (match := version.match).id in arrived:
            compared += [f"{match.file}: {one.detail}" for one in (*version.notes, *ledger.notes.get(match.digest, ()))]
            for note in match.notes:
                read[match.file, note.check].append((match, note))
    repaired = [
        f"{file}, {_named([match for match, _ in found])}: {found[0][1].detail}" for (file, _), found in read.items()
    ]
    return [*_few(compared), *_few(repaired)]


def _deleted_file(name: str, place: str, outranked: Sequence[Match]) -> str:
    return (
        f"{name} is gone or no longer has {_named(outranked)}, but its figures still count, and not those in "
        f'{place}. To drop them, run `eigenscout forget "{name}"`.'
    )


def _standing(version: Version) -> tuple[str, int, bool]:
    """Where this is equal within a source, only their arrival decides between two versions."""
    return version.match.id, version.match.revision, version.match.placeholder


def _unlike_a_new_store(rivals: Mapping[Version, Sequence[Version]]) -> list[str]:
    """In a new store all files arrive together, so there the last name wins."""
    differing = defaultdict(list)
    for winner, others in rivals.items():
        last = max(winner, *others, key=lambda version: name_order(version.match.file))
        if last.figures != winner.figures:
            differing[winner.match.file, last.match.file].append(winner.match)
    return [
        f"{used} counts for {_named(matches)} because its figures came later, but a new store would take those in "
        f"{last}, whose name sorts last. To make the two agree, correct {last}, or rename {used} to sort after it."
        for (used, last), matches in differing.items()
    ]


def _left_out_sources(ledger: Ledger, outranking: Collection[str]) -> Iterator[str]:
    """An archive that has moved goes on holding its matches, so that the new one cannot withdraw them."""
    left_out = [source for source in ledger.sources if source.key not in ledger.order]
    listed = [source for source in ledger.sources if source.key in ledger.order] if left_out else []
    elsewhere = {match_id for source in listed for match_id in source.matches}
    for source in left_out:
        held = source.matches
        may_be_archive = source.full or not source.reading_rules  # format 1 did not record which sources are
        if source.key in outranking or (may_be_archive and held & elsewhere):
            alone = f", {len(held - elsewhere):,} of them in no source of the run" * bool(held - elsewhere)
            effect = "some of its versions count" if source.key in outranking else "they cannot be withdrawn"
            is_namesake = any(other is not source and other.name == source.name for other in ledger.sources)
            yield (
                f"{'An earlier ' * is_namesake}{source.name} is no longer read, but still holds {len(held):,} "
                f"{'match' if len(held) == 1 else 'matches'}{alone}, and {effect}. "
                f'If it has moved or is done with, run `eigenscout forget "{source.name}"`.'
            )


def _named(matches: Sequence[Match]) -> str:
    ids = list(dict.fromkeys(match.id for match in matches))
    return f"match {ids[0]}" + f" and {len(ids) - 1:,} more" * (len(ids) > 1)


def _few(sentences: list[str]) -> list[str]:
    more = len(sentences) - _MOST_SENTENCES
    return sentences if more <= 1 else [*sentences[:_MOST_SENTENCES], f"There are {more:,} more of that kind."]
