"""Who each row of a player sheet is."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from eigenscout.errors import InputError
from eigenscout.sheets.header_row import names_players
from eigenscout.sheets.headers import are_distinct, is_counter, is_id, words
from eigenscout.sheets.names import is_placeholder_id
from eigenscout.sheets.numbers import holds_text
from eigenscout.sheets.settings import SheetModel
from eigenscout.sheets.sheet import AmbiguityError, Sheet, SheetColumn, listing, setting

_NEARLY_ALL = 0.75
_LETTER = re.compile(r"[^\W\d]")
_NAME_PARTS = re.compile(r"(?:(first|given|fore)|last|second|family|sur) ?name")


def find_key_and_names(sheet: Sheet, model: SheetModel) -> tuple[list[SheetColumn], list[SheetColumn]]:
    """The columns that tell rows apart, or none if only their numbers do; and those that name the players."""
    key, names = sheet.select(model.id or sheet.key), headed_as_names(sheet)
    id_headers = ("player_id", "athlete_id", *sheet.vocabulary.id_headers, "id")
    if not key and (column := sheet.find(*id_headers)) and _identifies(column):
        key = [column]
    if names:
        return key or names, names
    texts = (column for column in sheet.columns if holds_text(column) and not is_id(column))
    variety = {column: len({text for text in set(column.texts) if _LETTER.search(text)}) for column in texts}
    names = [column for column in variety if variety[column] > _NEARLY_ALL * len(sheet.rows)][:1]
    ids = [column for column in sheet.columns if is_id(column) and are_distinct(column.texts)]
    most_varied = sorted((column for column in variety if variety[column]), key=lambda column: -variety[column])
    return key or names or ids[:1] or most_varied[:1], names


def headed_as_names(sheet: Sheet) -> list[SheetColumn]:
    headers = {column: words(column.name) for column in sheet.columns}
    if named := [column for column in headers if names_players(headers[column], sheet.vocabulary)]:
        return [max(named, key=holds_text)]
    parts = {column: part for column, header in headers.items() if (part := _NAME_PARTS.fullmatch(header))}
    return sorted(parts, key=lambda column: not parts[column][1])  # the given name first


def _identifies(ids: SheetColumn) -> bool:
    """Not if any is blank, or if several players share one that stands for "unknown"."""
    counts = Counter(ids.texts)
    return "" not in counts and not any(count > 1 and is_placeholder_id(text) for text, count in counts.items())


def keys_of(sheet: Sheet, key: Sequence[SheetColumn]) -> list[str]:
    return joined(key) if key else [f"row {number}" for number in sheet.rows]


def joined(columns: Sequence[SheetColumn], separator: str = " / ") -> list[str]:
    if len(columns) == 1:
        return columns[0].texts
    return [separator.join(filter(None, parts)) for parts in zip(*(column.texts for column in columns), strict=True)]


def identical_rows(sheet: Sheet, keys: Sequence[object]) -> list[int]:
    """The positions of rows that repeat an earlier one in every cell but a row counter. Only equal `keys` can."""
    counts = Counter(keys)
    alike = np.array([at for at, key in enumerate(keys) if counts[key] > 1], np.intp)
    if not len(alike):
        return []
    columns = [
        column.cells.take(alike).strings.to_pylist() for column in sheet.columns if not is_counter(sheet, column)
    ]
    firsts: dict[tuple[object, ...], int] = {}
    rows = zip(alike.tolist(), *columns, strict=True)
    return [at for at, *cells in rows if firsts.setdefault((keys[at], *cells), at) != at]


def identify(
    sheet: Sheet, key: Sequence[SheetColumn], names: Sequence[SheetColumn], rows: Sequence[int], repeats: str | None
) -> dict[str, int]:
    """Map each player's id to a position among `rows`."""
    ids = keys_of(sheet, key)
    if blank := [sheet.rows[at] for at in rows if not ids[at]]:
        raise InputError(
            f"{sheet.name}, row {listing(blank)}: statistics with nothing under '{key[0].label}'. "
            f"Fill that in or delete the row, or name another key with {setting('id', 'COLUMN')}."
        )
    players = {ids[at]: at for at in reversed(rows)}
    if len(players) == len(rows) or repeats == "first":
        return players
    if repeats is None:
        raise _repeated_key(sheet, key, names, rows)
    return {ids[at] if players[ids[at]] == at else f"{ids[at]} (row {sheet.rows[at]})": at for at in rows}


def _repeated_key(
    sheet: Sheet, key: Sequence[SheetColumn], names: Sequence[SheetColumn], rows: Sequence[int]
) -> AmbiguityError:
    ids = joined(key)
    counts = Counter(ids[at] for at in rows)
    clashes = [at for at in rows if counts[ids[at]] > 1]
    first = ids[clashes[0]]
    others = sum(count > 1 for count in counts.values()) - 1
    labels = ",".join(column.label for column in key)
    # Statistics tell rows apart only by luck, so offer a year or a column of text.
    settles = next(
        (
            column.label
            for column in sheet.columns
            if (words(column.name) in ("year", "season") or is_id(column) or _is_text(column.texts[clashes[0]]))
            and are_distinct([(ids[at], column.texts[at]) for at in clashes])
        ),
        "COLUMN",
    )
    # Keeping each key's first row would drop players where a key stands for several.
    is_shared = any(len({(ids[at], part.texts[at]) for at in clashes}) > others + 1 for part in names)
    first_only = "" if is_shared else f"  {setting('repeats', 'first')} to use each key's first row\n"
    return AmbiguityError(
        f"{sheet.name}: the key '{labels}' repeats. {first!r} is in rows "
        f"{listing([sheet.rows[at] for at in clashes if ids[at] == first])}"
        f"{f', and {others:,} other keys repeat too' if others else ''}. Settle it with one of:\n"
        f"""  {setting("id", f'"{labels},{settles}"')} to tell the rows apart\n"""
        f"{first_only}  {setting('repeats', 'keep')} to take every row as another player"
    )


def _is_text(cell: str) -> bool:
    return bool(_LETTER.search(cell) or re.search(r"\d-\d", cell))
