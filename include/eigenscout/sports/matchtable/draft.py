"""Draft the settings of a match table from its headers and cells, for the user to check."""

import heapq
import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from eigenscout.errors import InputError
from eigenscout.sheets.dates import read_dates
from eigenscout.sheets.headers import why_no_statistic, words
from eigenscout.sheets.keys import headed_as_names, joined
from eigenscout.sheets.limits import LIMITS
from eigenscout.sheets.names import NAME_HEADERS, TEAM_HEADERS
from eigenscout.sheets.numbers import NumberReader, holds_text
from eigenscout.sheets.reading import parse_sheet
from eigenscout.sheets.samples import sample_column
from eigenscout.sheets.sheet import AmbiguityError, Sheet, SheetColumn, listing
from eigenscout.sheets.vocabulary import Vocabulary
from eigenscout.sports.drafting import MOST_FILES_TRIED, as_toml, files_at
from eigenscout.sports.matchtable.dating import number_in
from eigenscout.sports.matchtable.settings import UNKNOWN_DAY, MatchTableSettings
from eigenscout.sports.matchtable.sport import MatchTables
from eigenscout.system.locations import display

_PLAYER_IDS = ("athlete id", "person id", "gsis id", "element")
_FULL_NAMES = ("player display name", "display name", "full name", "athlete display name")
_MATCHES = ("match id", "game id", "fixture id", "event id", "fixture", "match", "match no", "match number", "game")
_ROUNDS = ("week", "round", "gameweek", "gw", "matchweek", "matchday")
_SEASONS = ("season", "year")
_DATE = re.compile(r"((match|game|start|fixture) )?(date|datetime)( .+)?|kick ?off( time)?|game ?day|day")


def draft_match_table(location: str, vocabulary: Vocabulary) -> str:
    """The TOML for a file, or for the largest fitting file of a folder or a zip."""
    unknown = {"models": {}, "match_table": dict.fromkeys(("player", "match", "date"), "?")}
    expected, refusals = (*NAME_HEADERS, *_MATCHES, "date"), []
    with files_at(location, MatchTables(MatchTableSettings.model_validate(unknown))) as files:
        readable = (file for file in files if file.size <= LIMITS.bytes)
        for file in heapq.nlargest(MOST_FILES_TRIED, readable, key=lambda file: file.size):
            try:
                sheet = parse_sheet(file.read(), file.name, expected=expected, vocabulary=vocabulary)
                return "\n".join(_lines(sheet)) + "\n"
            except InputError as error:
                refusals.append(error)
    raise next(iter(refusals), InputError(f"{display(location)} holds no table of {LIMITS.bytes:,} bytes or less."))


def _lines(sheet: Sheet) -> Iterator[str]:
    names = [full] if (full := sheet.find(*_FULL_NAMES)) else headed_as_names(sheet)
    ids = sheet.find(*sheet.vocabulary.id_headers, *_PLAYER_IDS) or _plain_id(sheet, names)
    dated, season, round_ = _date_column(sheet), sheet.find(*_SEASONS), sheet.find(*_ROUNDS)
    match = _match_key(sheet, dated, season, round_)
    if not (ids or names) or not (dated or round_):
        lacking = "players" if not (ids or names) else "dates or rounds"
        raise InputError(
            f"{sheet.name} has no column of {lacking}, only {listing([column.label for column in sheet.columns], 20)}. "
            "For a row per player, use `eigenscout fit`. Otherwise run `eigenscout init`, and fill in [match_table]."
        )
    yield "[match_table]"
    yield f"player = {_value(ids) if ids else _value(*names)}"
    if ids and names:
        yield f"name = {_value(*names)}"
    if team := sheet.find(*TEAM_HEADERS):
        yield f"team = {_value(team)}"
    yield f"match = {_value(*match)}"
    if dated:
        yield f"date = {_value(dated)}"
        try:
            read_dates(sheet, dated, None)
        except AmbiguityError:
            yield '# Check: the dates do not say which comes first. Add date_order = "day-first" or "month-first".'
    elif round_:
        yield from _rounds(round_, season)
    yield from _model(sheet, {*names, *match, *filter(None, (ids, dated, season, round_))})


def _plain_id(sheet: Sheet, names: list[SheetColumn]) -> SheetColumn | None:
    """A column headed `id` may number rows or matches. It is the players' if it recurs, each time with one name."""
    if not (column := sheet.find("id")) or not names:
        return None
    pairs = set(zip(column.texts, joined(names), strict=True))
    return column if len(pairs) == len(set(column.texts)) < len(sheet.rows) else None


def _date_column(sheet: Sheet) -> SheetColumn | None:
    for column in sheet.columns:
        if _DATE.fullmatch(words(column.name)) and "birth" not in column.name.casefold():
            readings = read_dates(sheet, column, "day-first"), read_dates(sheet, column, "month-first")
            if 2 * max(sum(map(bool, days)) for days in readings) > len(sheet.rows):
                return column
    return None


def _match_key(
    sheet: Sheet, dated: SheetColumn | None, season: SheetColumn | None, round_: SheetColumn | None
) -> list[SheetColumn]:
    """Small numbers start again each season. Without an id, one day's or one round's rows count as a match."""
    if column := sheet.find(*_MATCHES):
        ids = set(column.texts)
        has_several_days = dated and len(set(zip(column.texts, dated.texts, strict=True))) > 1.5 * len(ids)
        is_numbered = all(len(text) < 4 for text in ids)
        return list(filter(None, [dated if has_several_days else season if is_numbered else None, column]))
    return list(filter(None, [dated, sheet.find(*TEAM_HEADERS)] if dated else [season, round_]))


def _rounds(round_: SheetColumn, season: SheetColumn | None) -> Iterator[str]:
    has_years = season and any(1800 <= (number_in(text) or 0) < 2200 for text in set(season.texts))
    by_season = f", season = {_value(season)}" if season and has_years else ""
    yield "# The file has no dates. Fill in `first`, the day of round 1."
    yield f'rounds = {{ round = {_value(round_)}{by_season}, first = "{UNKNOWN_DAY}", days = 7 }}'


def _model(sheet: Sheet, keys: set[SheetColumn]) -> Iterator[str]:
    yield "\n[models.players]"
    if sample := sample_column(sheet):
        yield f"sample = {_value(sample)}"
    yield "min_sample = 0   # players with less are projected onto the axes of the rest"
    yield "\n# Take the # off the features that you want. A rate is { sum = ..., per = ..., scale = 90 }."
    yield "[models.players.features]"
    reader = NumberReader(sheet)
    for column in sheet.columns:
        if column in keys or not column.name or holds_text(column):
            continue
        with suppress(AmbiguityError):
            numbers = reader.read(column)
            if len(known := numbers.known) and np.ptp(known) and not why_no_statistic(sheet, column, numbers):
                name = column.name if re.fullmatch(r"[A-Za-z0-9_]+", column.name) else _value(column)
                yield f"# {name} = {{ mean = {_value(column)} }}"


def _value(*columns: SheetColumn) -> str:
    labels = [column.label for column in columns]
    return as_toml(labels if len(labels) > 1 else labels[0])
