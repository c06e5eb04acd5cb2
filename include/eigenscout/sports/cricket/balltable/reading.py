"""Read tables of deliveries into the facts of play, and have them scored as Cricsheet's JSON is."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa

from eigenscout.core.files import SourceFile
from eigenscout.core.matches import Finding, Match, Reading, Rejection
from eigenscout.errors import InputError
from eigenscout.sports.cricket.balltable.batch import Batch, Part
from eigenscout.sports.cricket.balltable.beside import MatchLists
from eigenscout.sports.cricket.balltable.cards import Lineup, check_sizes, read_cards
from eigenscout.sports.cricket.balltable.fixtures import Fixture, read_fixtures
from eigenscout.sports.cricket.balltable.grouping import PIECE_ROWS, whole_matches
from eigenscout.sports.cricket.balltable.innings import Sides, read_innings
from eigenscout.sports.cricket.balltable.opening import IrregularTextError, OpenTable, open_table, open_whole
from eigenscout.sports.cricket.balltable.order import drop_repeats, sort_by_play
from eigenscout.sports.cricket.balltable.presets import find_layout
from eigenscout.sports.cricket.balltable.register import BY_REGISTER, PlayerIds
from eigenscout.sports.cricket.balltable.runs import read_runs
from eigenscout.sports.cricket.balltable.settings import BallTable
from eigenscout.sports.cricket.balltable.wickets import read_wickets
from eigenscout.sports.cricket.credit import CSV2, JOINED_TABLE, TABLE
from eigenscout.sports.cricket.facts import FACTS, Tables, fact_table, owners, places, with_super_overs_apart
from eigenscout.sports.cricket.files import USE_JSON, lists_matches, match_id_in_name
from eigenscout.sports.cricket.scoring import score

_SNIFFED_BYTES = 4096


@dataclass(frozen=True)
class TableReader:
    settings: BallTable
    options: dict[str, str]  # the competition, format and gender that the models ask for
    ids: PlayerIds

    def read(self, files: Iterable[SourceFile]) -> Iterator[Reading]:
        """Small files of one layout are worked on together, and a long file a piece at a time."""
        lists, waiting, rows = MatchLists(self.settings), list[Part](), 0
        rejections: list[Rejection] = []
        skipped: list[str] = []
        for part in (part for file in files for part in self._parts(file, rejections, skipped)):
            if waiting and (part.layout, part.rows.schema) != (waiting[0].layout, waiting[0].rows.schema):
                yield self._read_batch(Batch(waiting), lists)
                waiting, rows = [], 0
            waiting.append(part)
            if (rows := rows + len(part.rows)) >= PIECE_ROWS // 2:
                yield self._read_batch(Batch(waiting), lists)
                waiting, rows = [], 0
        if waiting:
            yield self._read_batch(Batch(waiting), lists)
        yield Reading([], {}, rejections, skipped)

    def _parts(self, file: SourceFile, rejections: list[Rejection], skipped: list[str]) -> Iterator[Part]:
        given = 0
        try:
            try:
                for part in self._parts_of(file, open_table(file, self.settings), skipped):
                    given += 1
                    yield part
            except IrregularTextError:
                if given:
                    raise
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
        for piece in whole_matches(table, layout):
            yield Part(file, layout, piece.rows, piece.first_over)

    def _read_batch(self, batch: Batch, lists: MatchLists) -> Reading:
        if not len(batch):
            return Reading([], {}, ())
        sort_by_play(batch, self.settings.first_over)
        _refuse_rows_of_no_match(batch)
        fixtures = read_fixtures(batch, self.settings, self.options, lists)
        read_runs(batch)
        drop_repeats(batch, [fixture.facts["balls_per_over"] if fixture else 0 for fixture in fixtures])
        sides = read_innings(batch, fixtures)
        lineups = read_cards(batch, fixtures, sides, self.ids)
        wickets = read_wickets(batch, lineups)
        check_sizes(batch, lineups)

        good = {at: fixture for at, fixture in enumerate(fixtures) if fixture and at not in batch.faults}
        rejections = _rejections(batch, fixtures)
        if not good:
            return Reading([], {}, rejections)
        self._note_ids(batch, {at: lineups[at] for at in good})
        matches = [_with_origin(batch, at, fixture.match, lineups[at]) for at, fixture in good.items()]
        return replace(score(matches, _facts(batch, good, sides, lineups, wickets)), rejections=rejections)

    def _note_ids(self, batch: Batch, lineups: dict[int, Lineup]) -> None:
        """One note for each file, on its last match."""
        players: dict[int, dict[str, tuple[str, str]]] = {}
        last_match = {}
        for at, lineup in lineups.items():
            last_match[part := int(batch.part_numbers[at])] = at
            known = players.setdefault(part, {})
            known |= {card[0]: (card[1], source) for card, source in zip(lineup.cards, lineup.sources, strict=True)}
        for part, at in last_match.items():
            if note := self.ids.note(players[part]):
                batch.notes[at].append(note)


def _is_unrelated_text(file: SourceFile) -> bool:
    """Whether a file that cannot be read shows that it never held deliveries."""
    if match_id_in_name(file.name) or not file.name.lower().endswith((".csv", ".tsv", ".txt")):
        return False
    with file.open() as stream:
        return b"bowl" not in stream.read(_SNIFFED_BYTES).replace(b"\0", b"").lower()


def _refuse_rows_of_no_match(batch: Batch) -> None:
    for at in (at for at, match_id in enumerate(batch.ids) if not match_id):
        row, header = batch.values["row"][np.searchsorted(batch.match, at)], batch.layout.headers["match"].strip()
        detail = f"row {row}, column '{header}': a delivery has no match, so any match may be short of one. Fill it in"
        in_file = np.flatnonzero(batch.part_numbers == batch.part_numbers[at]).tolist()
        batch.faults |= dict.fromkeys(in_file, Finding("match_id", detail))


def _rejections(batch: Batch, fixtures: Sequence[Fixture | None]) -> list[Rejection]:
    rejections = []
    for at, fault in sorted(batch.faults.items()):
        file, fixture = batch.parts[batch.part_numbers[at]].file, fixtures[at]
        day = fixture.match.day if fixture else None
        rejections.append(Rejection(file.name, batch.ids[at] or None, day, fault.check, fault.detail))
    return rejections


def _with_origin(batch: Batch, at: int, match: Match, lineup: Lineup) -> Match:
    origin = CSV2 if batch.layout.preset == "csv2" else JOINED_TABLE if BY_REGISTER in lineup.sources else TABLE
    return msgspec.structs.replace(match, origin=origin, notes=tuple(batch.notes.get(at, ())))


def _facts(
    batch: Batch, good: dict[int, Fixture], sides: Sequence[Sides], lineups: Sequence[Lineup], wickets: dict[str, Any]
) -> Tables:
    """The facts of the good matches, which are numbered again from 0."""
    rows = [fixture.facts | _judged_winner(fixture, sides[at]) for at, fixture in good.items()]
    innings = [len(sides[at].batting) for at in good]
    cards = [card for at in good for card in lineups[at].cards]
    columns: dict[str, dict[str, Any]] = {
        "matches": {"match": range(len(good)), **{name: [row[name] for row in rows] for name in FACTS["matches"]}},
        "innings": {
            "match": owners(innings),
            "innings": places(innings) + 1,
            "team": [sides[at].teams[side] for at in good for side in sides[at].batting],
        },
        "cards": {
            "match": owners([len(lineups[at].cards) for at in good]),
            **dict(zip(FACTS["cards"], zip(*cards, strict=True), strict=True)),
        },
    }
    tables = {name: fact_table(name, table) for name, table in columns.items()}
    numbers = np.full(len(sides), -1, np.int32)
    numbers[list(good)] = range(len(good))
    for name, of_all in (("deliveries", batch.values), ("wickets", wickets)):
        tables[name] = fact_table(name, of_all)
        if len(good) < len(sides):
            match = numbers[tables[name]["match"].to_numpy()]
            tables[name] = tables[name].set_column(0, "match", pa.array(match)).filter(match >= 0)
    return with_super_overs_apart(tables, np.array([sides[at].main_innings for at in good]))


def _judged_winner(fixture: Fixture, sides: Sides) -> dict[str, str]:
    """A winner who is spelt unlike both teams cannot be held against their runs."""
    return {} if fixture.facts["winner"] in sides.teams else {"winner": ""}
