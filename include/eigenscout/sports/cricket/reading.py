"""Read Cricsheet's JSON files into the facts of play, and have them scored."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

import msgspec
import numpy as np
from numpy.typing import NDArray

from eigenscout.core.matches import Match, Reading, Rejection
from eigenscout.sports.cricket.cricsheet import Extras, MatchFile
from eigenscout.sports.cricket.facts import FACTS, Columns, Tables, fact_table, owners, with_super_overs_apart
from eigenscout.sports.cricket.headers import UnreadableMatchError, header, match_id_of
from eigenscout.sports.cricket.rules import format_of
from eigenscout.sports.cricket.scorebook import BALL_COLUMNS, Scorebook, flatten
from eigenscout.sports.cricket.scoring import score

_decoder = msgspec.json.Decoder(MatchFile)


def read_matches(files: Iterable[tuple[str, bytes]]) -> Reading:
    """The matches come by format and gender, so that the stored rows of a model's cohort lie together."""
    read, rejections = [], []
    for name, content in files:
        decoded = None
        try:
            decoded = _decode(content)
            read.append((_header(name, decoded), flatten(decoded)))
        except UnreadableMatchError as error:
            day = decoded.info.dates[-1] if decoded else None
            rejections.append(Rejection(name, match_id_of(name), day, error.check, str(error)))
    if not read:
        return Reading([], {}, rejections)
    matches, books = zip(*sorted(read, key=lambda pair: (pair[0].format, pair[0].gender)), strict=True)
    return replace(score(matches, _facts(books)), rejections=rejections)


def _decode(content: bytes) -> MatchFile:
    try:
        encoding = json.detect_encoding(content)
        decoded = _decoder.decode(content if encoding == "utf-8" else content.decode(encoding))
    except msgspec.ValidationError as error:
        raise UnreadableMatchError("structure", f"not a Cricsheet match: {error}. Correct or remove the file") from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise UnreadableMatchError("json", f"not valid JSON, or cut off: {error}. Copy the file again") from None
    if (version := decoded.meta.data_version).partition(".")[0] != "1":
        raise UnreadableMatchError("data_version", f"format {version[:20]} is not 1.x: upgrade eigenscout")
    return decoded


def _header(file: str, decoded: MatchFile) -> Match:
    info = decoded.info
    match = header(
        match_id_of(file),
        file,
        info.dates,
        competition=info.event.name.strip() if info.event and info.event.name else "",
        season=str(info.season),  # one season comes as both 2012 and "2012"
        match_format=format_of(info.match_type, info.balls_per_over),
        gender=info.gender,
    )
    international = info.team_type == "international"
    return msgspec.structs.replace(match, revision=decoded.meta.revision, international=international)


def _facts(books: Sequence[Scorebook]) -> Tables:
    tables = {"deliveries": fact_table("deliveries", _deliveries(books))}
    for name, rows in {
        "matches": [[book.match] for book in books],
        "innings": [book.innings for book in books],
        "cards": [book.cards for book in books],
        "wickets": [book.wickets for book in books],
    }.items():
        columns = dict(zip(FACTS[name], zip(*chain.from_iterable(rows), strict=True), strict=False))
        tables[name] = fact_table(name, {"match": owners(list(map(len, rows))), **columns})
    return with_super_overs_apart(tables, np.array([book.main_innings for book in books]))


def _deliveries(books: Sequence[Scorebook]) -> Columns:
    sizes = np.array([len(book) for book in books])

    def rows_at(positions: Sequence[list[int]]) -> NDArray[np.int64]:
        firsts: NDArray[np.int64] = np.repeat(np.cumsum(sizes) - sizes, list(map(len, positions)))
        return firsts + _joined(positions)

    over_sizes = _joined(book.over_sizes for book in books)
    columns: Columns = {
        "match": owners(sizes),
        "innings": np.repeat(_joined(book.over_innings for book in books).astype(np.int8), over_sizes),
        "over": np.repeat(_joined(book.over_numbers for book in books).astype(np.int16), over_sizes),
        **_byte_columns([book.balls for book in books], BALL_COLUMNS),
        **{name: np.zeros(sizes.sum(), np.int8) for name in ("non_boundary", *Extras.__struct_fields__)},
    }
    columns["non_boundary"][rows_at([book.non_boundaries for book in books])] = 1
    with_extras = rows_at([book.with_extras for book in books])
    for name, runs in _byte_columns([book.extras for book in books], Extras.__struct_fields__).items():
        columns[name][with_extras] = runs
    return columns


def _joined(numbers: Iterable[list[int]]) -> NDArray[np.int64]:
    return np.fromiter(chain.from_iterable(numbers), np.int64)


def _byte_columns(rows: Sequence[bytearray], names: Sequence[str]) -> Columns:
    return dict(zip(names, np.frombuffer(b"".join(rows), np.int8).reshape(-1, len(names)).T.copy(), strict=True))
