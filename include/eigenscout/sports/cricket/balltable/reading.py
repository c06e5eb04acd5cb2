"""Read tables of deliveries into the facts of play, and have them scored as Cricsheet's JSON is."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import msgspec
import numpy as np

from eigenscout.core.files import SourceFile
from eigenscout.core.matches import Finding, Match, Reading, Rejection
from eigenscout.errors import InputError
from eigenscout.sports.cricket.balltable.assembly import facts_of
from eigenscout.sports.cricket.balltable.batch import DeliveryBatch, Part
from eigenscout.sports.cricket.balltable.cards import Lineup, check_lineups, read_cards
from eigenscout.sports.cricket.balltable.fixtures import Fixture, read_fixtures
from eigenscout.sports.cricket.balltable.grouping import PIECE_ROWS, no_match, whole_matches
from eigenscout.sports.cricket.balltable.innings import read_innings
from eigenscout.sports.cricket.balltable.match_lists import MatchLists
from eigenscout.sports.cricket.balltable.opening import IrregularTextError, OpenTable, open_table, open_whole
from eigenscout.sports.cricket.balltable.order import CONTINUATION, drop_repeats, refuse_continuations, sort_by_play
from eigenscout.sports.cricket.balltable.presets import find_layout
from eigenscout.sports.cricket.balltable.register import BY_REGISTER_KEY, BY_REGISTER_NAME, Person, PlayerIds
from eigenscout.sports.cricket.balltable.runs import find_hidden_noballs, read_runs
from eigenscout.sports.cricket.balltable.settings import BallTable
from eigenscout.sports.cricket.balltable.wickets import read_wickets
from eigenscout.sports.cricket.credit import CSV2, JOINED_BY_ID, JOINED_BY_NAME, TABLE
from eigenscout.sports.cricket.files import USE_JSON, lists_matches, match_id_in_name
from eigenscout.sports.cricket.scoring import score

_SNIFFED_BYTES = 4096
_JOINED = {BY_REGISTER_NAME: JOINED_BY_NAME, BY_REGISTER_KEY: JOINED_BY_ID}


@dataclass(frozen=True)
class TableReader:
    settings: BallTable
    options: dict[str, str]  # the competition, format and gender that the models ask for
    ids: PlayerIds

    def read(self, files: Iterable[SourceFile]) -> Iterator[Reading]:
        lists = MatchLists(self.settings)
        rejections: list[Rejection] = []
        skipped: list[str] = []
        for parts in _batched(part for file in files for part in self._parts(file, rejections, skipped)):
            yield self._read_batch(parts, lists)
        yield Reading([], {}, rejections, skipped)

    def _parts(self, file: SourceFile, rejections: list[Rejection], skipped: list[str]) -> Iterator[Part]:
        try:
            try:
                yield from self._parts_of(file, open_table(file, self.settings), skipped)
            except IrregularTextError:
                yield from self._parts_of(file, open_whole(file, self.settings), skipped)
        except InputError as error:
            detail = str(error).removeprefix(file.name).lstrip(",: ").removesuffix(".")
            if _is_unrelated_text(file):
                skipped.append(f"{file.name}: {detail}.")
            else:
                rejections.append(Rejection(file.name, match_id_in_name(file.name), None, "table", detail))

    def _parts_of(self, file: SourceFile, table: OpenTable, skipped: list[str]) -> Iterator[Part]:
        if not (layout := find_layout(table.headers, self.settings)):
            if match_id_in_name(file.name):
                raise InputError(f"it is not a table with a row per delivery. {USE_JSON}")
            if not lists_matches(file.name, self.settings):
                skipped.append(f"{file.name} has no columns for the batter, the bowler and the over.")
            return
        yield from whole_matches(file, table, layout)

    def _read_batch(self, parts: list[Part], lists: MatchLists) -> Reading:
        if not len(batch := DeliveryBatch(parts)):
            return Reading([], {}, ())
        sort_by_play(batch, self.settings.first_over)
        _refuse_rows_of_no_match(batch)
        fixtures = read_fixtures(batch, self.settings, self.options, lists)
        refuse_continuations(batch)
        read_runs(batch)
        balls_per_over = [fixture.facts["balls_per_over"] if fixture else 0 for fixture in fixtures]
        drop_repeats(batch, balls_per_over)
        find_hidden_noballs(batch, balls_per_over)
        sides = read_innings(batch, fixtures)
        lineups = read_cards(batch, fixtures, sides, self.ids)
        wickets = read_wickets(batch, lineups)
        check_lineups(batch, lineups)

        good = {at: fixture for at, fixture in enumerate(fixtures) if fixture and at not in batch.faults}
        rejections = _rejections(batch, fixtures)
        if not good:
            return Reading([], {}, rejections)
        self._note_ids(batch, {at: lineups[at] for at in good})
        matches = [_with_origin(batch, at, fixture.match, lineups[at]) for at, fixture in good.items()]
        return replace(score(matches, facts_of(batch, good, sides, lineups, wickets)), rejections=rejections)

    def _note_ids(self, batch: DeliveryBatch, lineups: dict[int, Lineup]) -> None:
        """One note for each file, on its last match."""
        people: dict[int, dict[str, Person]] = defaultdict(dict)  # by file and by id
        last_match = {}
        for at, lineup in lineups.items():
            last_match[part := int(batch.part_numbers[at])] = at
            people[part] |= {person.id: person for person, _ in lineup.cards}
        for part, at in last_match.items():
            if note := self.ids.note(people[part].values()):
                batch.notes[at].append(note)


def _batched(parts: Iterable[Part]) -> Iterator[list[Part]]:
    """Small files of one layout are worked on together, and a long file a piece at a time."""
    batch, rows = list[Part](), 0
    for part in parts:
        if batch and (part.layout, part.rows.schema) != (batch[0].layout, batch[0].rows.schema):
            yield batch
            batch, rows = [], 0
        batch.append(part)
        if (rows := rows + len(part.rows)) >= PIECE_ROWS // 2:
            yield batch
            batch, rows = [], 0
    if batch:
        yield batch


def _is_unrelated_text(file: SourceFile) -> bool:
    """Whether a file that cannot be read shows that it never held deliveries."""
    if not file.size or match_id_in_name(file.name) or not file.name.lower().endswith((".csv", ".tsv", ".txt")):
        return False
    with file.open() as stream:
        return b"bowl" not in stream.read(_SNIFFED_BYTES).replace(b"\0", b"").lower()


def _refuse_rows_of_no_match(batch: DeliveryBatch) -> None:
    """Such a row's whole file is kept out, for this reason before any other."""
    for at in (at for at, match_id in enumerate(batch.ids) if not match_id):
        detail = no_match(batch.values["row"][batch.edges()[at]], batch.layout)
        in_file = np.flatnonzero(batch.part_numbers == batch.part_numbers[at]).tolist()
        batch.faults |= dict.fromkeys(in_file, Finding("match_id", detail))


def _rejections(batch: DeliveryBatch, fixtures: Sequence[Fixture | None]) -> list[Rejection]:
    rejections = []
    for at, fault in sorted(batch.faults.items()):
        file, fixture = batch.parts[batch.part_numbers[at]].file, fixtures[at]
        day = fixture.match.day if fixture else None
        reach = batch.reaches[at] if fault.check == CONTINUATION else 0
        rejections.append(Rejection(file.name, batch.ids[at] or None, day, fault.check, fault.detail, reach))
    return rejections


def _with_origin(batch: DeliveryBatch, at: int, match: Match, lineup: Lineup) -> Match:
    sources = {person.source for person, _ in lineup.cards}
    origin = next((origin for source, origin in _JOINED.items() if source in sources), TABLE)
    return msgspec.structs.replace(
        match,
        origin=CSV2 if batch.layout.preset == "csv2" else origin,
        notes=tuple(batch.notes.get(at, ())),
        reach=batch.reaches[at],
    )
