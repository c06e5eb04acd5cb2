"""Find the table in a grid: its columns, and its rows among totals and notes."""

import re
from collections.abc import Collection, Sequence
from itertools import zip_longest

from eigenscout.core.matches import Finding
from eigenscout.errors import InputError
from eigenscout.sheets.formats import Grid
from eigenscout.sheets.header_row import (
    HEADER_SEARCH,
    WORD,
    Row,
    column_name,
    find_header,
    has_row_names,
    name_places,
    names_players,
)
from eigenscout.sheets.sheet import Sheet, SheetColumn, text_of

_NO_NAME = ("", "-", "–", "—")
_FOOTNOTE = re.compile(r"[#*†©`]|(sources?|notes?|generated|exported|(last )?updated|data from)\b", re.IGNORECASE)
_TOTAL = re.compile(r"((grand|sub)[ -]?)?totals?:?", re.IGNORECASE)
_SUMMARY = re.compile(
    r"""((?!above|below).+\ (totals?|averages?|avg\.?)  # as Excel's Subtotal writes them: "CSK Total"
        |(grand|sub)?-?totals?(\ (général|general|geral|of\ .*|for\ .*))?|(all|\d+)\ (players|teams)|all|team|extras
        |((team|squad|season|league|overall)[\ -]?)?(sum|averages?|avg\.?|mean|median|overall)
        |totale|totaal|gesamt(ergebnis|summe)?|summe|mittelwert|durchschnitt|moyenne|promedio
    )\ ?(:|\(.*\))?""",
    re.IGNORECASE | re.VERBOSE,
)


def find_table(grid: Grid, name: str, expected: Collection[str]) -> Sheet:
    filled = [at for at, row in enumerate(grid.rows) if row.count("") < len(row)]
    if not filled:
        raise InputError(f"{name} is empty. It needs a header, and rows under it.")
    opening = [grid.rows[at] for at in filled[:HEADER_SEARCH]]
    header, start = (opening[0], 0) if grid.has_schema else find_header(opening, expected)
    body = filled[start + 1 :]
    first_number = 0 if grid.has_schema else 1

    asides = {} if grid.has_schema else _footnotes(grid.rows, body, header)
    asides |= {at: "repeats the header" for at in body if grid.rows[at] == opening[start]}
    asides |= dict.fromkeys(_totals(grid.rows, body, header, expected), "is a totals row")
    body = [at for at in body if at not in asides]
    rows, numbers = [grid.rows[at] for at in body], [at + first_number for at in body]

    if has_row_names(header, rows):
        header = ["", *header]
    _refuse_overflow(rows, numbers, len(header), name)
    if grid.ends_in_mid_line and body[-1:] == [len(grid.rows) - 1]:
        _refuse_cut_off(rows, numbers[-1], name)
    cells = list(zip_longest(*rows, fillvalue=""))
    cells += [("",) * len(rows)] * (len(header) - len(cells))
    columns = [
        SheetColumn(column_name(title), position, column)
        for position, (title, column) in enumerate(zip(header, cells, strict=False))
        if column_name(title) or column.count("") < len(column)
    ]
    skipped = tuple(Finding("row_left_out", f"Row {at + first_number} {why}.") for at, why in sorted(asides.items()))
    return Sheet(name, tuple(columns), numbers, grid.delimiter, skipped, grid.key)


def _totals(rows: Sequence[Row], body: Sequence[int], header: Row, expected: Collection[str]) -> list[int]:
    """Rows that begin with Total, or have such a word in place of a name. Beside a name, "Average" is a trait."""
    places = [place for place, title in enumerate(header) if names_players(text_of(title))]
    places = name_places(header, list(expected)[:1]) or places
    firsts = [next(filter(None, rows[at]), "") for at in body]
    names = [rows[at][places[0]] if places and places[0] < len(rows[at]) else "" for at in body]
    words = {cell for cell in {*firsts, *names} if isinstance(cell, str) and _SUMMARY.fullmatch(cell)}
    found = [
        at
        for at, first, name in zip(body if words else (), firsts, names, strict=False)
        if name in words
        or (
            first in words
            and (name in _NO_NAME or _TOTAL.fullmatch(str(first)) or not (expected or WORD.search(str(name))))
        )
    ]
    # Where most rows say so, as under a header "Split", the word describes the players' rows.
    return found if 2 * len(found) <= len(body) else []


def _footnotes(rows: Sequence[Row], body: Sequence[int], header: Row) -> dict[int, str]:
    """Lone cells under the table, from the first that reads as a note or stands after a gap."""
    is_wide = len(header) - header.count("") > 2
    start = len(body)
    for place in range(len(body) - 1, 0, -1):
        first, *others = (cell for cell in rows[body[place]] if cell != "")
        is_ranked_player = others and re.match(r"#\d", str(first))
        if _FOOTNOTE.match(str(first)) and len(others) < 2 and WORD.search(str(first)) and not is_ranked_player:
            start = place
        elif others:
            break
        elif is_wide and body[place] > body[place - 1] + 1:
            start = place
    return {at: f"is a note under the table: {next(filter(None, rows[at]), '')!r:.60}" for at in body[start:]}


def _refuse_cut_off(rows: Sequence[Row], last_number: int, name: str) -> None:
    if len(rows[-1]) < min(map(len, rows[:-1]), default=0):
        raise InputError(
            f"{name}, row {last_number}: the file ends in the middle of this row. Copy it again, or finish the row."
        )


def _refuse_overflow(rows: Sequence[Row], numbers: Sequence[int], width: int, name: str) -> None:
    for row, number in zip(rows, numbers, strict=True):
        if len(row) > width and any(row[width:]):
            raise InputError(
                f"{name}, row {number}: {len(row)} cells under a header of {width}. "
                "Put quotation marks around any cell that holds the separator, or give the column a header."
            )
