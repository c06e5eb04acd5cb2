"""Find the table in a grid: its columns, and its rows among totals and notes."""

import re
from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eigenscout.core.matches import Finding
from eigenscout.errors import InputError
from eigenscout.sheets.cells import Cells, Mask, Positions, as_mask, matching
from eigenscout.sheets.grid import Grid, Row
from eigenscout.sheets.header_row import WORD, column_name, find_header, name_places, names_players
from eigenscout.sheets.sheet import Sheet, SheetColumn
from eigenscout.sheets.vocabulary import Vocabulary

_MARGIN = 60  # the rows at each end among which titles and footnotes are sought
_FOOTNOTE = re.compile(r"[#*†©`]|(sources?|notes?|generated|exported|(last )?updated|data from)\b", re.IGNORECASE)
_REMARKS = re.compile(r"|notes?|comments?|remarks?", re.IGNORECASE)
_TOTAL = r"((grand|sub)[ -]?)?totals?:?"
_SUMMARY = (
    r".+ (totals?|averages?|avg\.?)"  # as Excel's Subtotal writes them: "Ashmere Total"
    r"|(grand|sub)?-?totals?( (général|general|geral|of .*|for .*))?|(all|\d+) (players|teams)|all|team"
    r"|((team|squad|season|league|overall)[ -]?)?(sum|averages?|avg\.?|mean|median|overall)"
    r"|totale|totaal|gesamt(ergebnis|summe)?|summe|mittelwert|durchschnitt|moyenne|promedio"
)


def find_table(grid: Grid, name: str, expected: Collection[str], vocabulary: Vocabulary) -> Sheet:
    is_filled = np.array([column.filled for column in grid.columns], bool, ndmin=2)  # (columns, rows)
    body = np.flatnonzero(is_filled.any(axis=0))
    if grid.header:
        header, first_number, left_out = grid.header, 0, {}
    elif len(body):
        opening = grid.rows(body[:_MARGIN])
        header, start = find_header(opening, expected)
        body, first_number = body[start + 1 :], 1
        left_out = _footnotes(grid, body[-_MARGIN:], header)
        left_out |= dict.fromkeys(_copies(grid, body, opening[: start + 1]), "repeats the header")
    else:
        raise InputError(f"{name} is empty. It needs a header, and rows under it.")
    totals = _totals(grid, body, is_filled.argmax(axis=0), header, expected, vocabulary)
    left_out |= dict.fromkeys(totals, "is a totals row")
    body = body[~np.isin(body, list(left_out))]
    numbers, widths, is_filled = body + first_number, grid.widths[body], is_filled[:, body]

    if _has_row_names(grid, body, header):
        header = ["", *header]
    if len(overflows := np.flatnonzero(is_filled[len(header) :].any(axis=0))):
        raise InputError(
            f"{name}, row {numbers[overflows[0]]}: {widths[overflows[0]]} cells under a header of {len(header)}. "
            "Put quotation marks around any cell that holds the separator, or give the column a header."
        )
    if grid.ends_in_mid_line and len(body) > 1 and body[-1] == len(grid.widths) - 1 and widths[-1] < widths[:-1].min():
        raise InputError(
            f"{name}, row {numbers[-1]}: the file ends in the middle of this row. Copy it again, or finish the row."
        )
    columns = tuple(
        SheetColumn(title, position, cells.take(body))
        for position, (title, cells) in enumerate(zip(map(column_name, header), grid.columns, strict=False))
        if title or is_filled[position].any()
    )
    needed = max((column.position + 1 for column in columns if not _REMARKS.fullmatch(column.name)), default=0)
    short = {int(at): int(widths[at]) for at in np.flatnonzero(widths < needed)}
    skipped = tuple(Finding("row_left_out", f"Row {at + first_number} {why}.") for at, why in sorted(left_out.items()))
    return Sheet(name, columns, numbers.tolist(), grid.delimiter, skipped, grid.key, short, vocabulary)


def _copies(grid: Grid, body: Positions, above: list[Row]) -> list[int]:
    """The rows that repeat the header, or the upper row of a header of two."""
    copies: list[int] = []
    for row in [row for row in above[-2:-1] if len(row) - row.count("") > 1] + above[-1:]:
        same = body
        # Words first, since they rule out nearly every row at once.
        for at in sorted(range(len(row)), key=lambda at: not WORD.search(row[at])):
            if len(same):
                same = same[as_mask(pc.equal(grid.columns[at].take(same).strings, row[at]))]
        copies += same.tolist()
    return copies


def _totals(
    grid: Grid, body: Positions, first_filled: Positions, header: Row, expected: Collection[str], vocabulary: Vocabulary
) -> list[int]:
    """Rows that begin with Total, or have such a word in place of a name. Beside a name, "Average" is a trait."""

    def is_summary(labels: pa.Array) -> Mask:
        pattern = "|".join([_SUMMARY, *vocabulary.summaries])
        return matching(labels, f"({pattern}) ?(:|\\(.*\\))?") & ~matching(labels, "(above|below).*")

    places = name_places(header, list(expected)[:1])
    places += [at for at, title in enumerate(header) if names_players(title, vocabulary)]
    names = (grid.columns[places[0]] if places else Cells(pa.repeat("", len(grid.widths)))).take(body)
    found = is_summary(names.text)
    for place in np.unique(first_filled[body]):
        begins_here = np.flatnonzero(first_filled[body] == place)
        labels = grid.columns[place].take(body[begins_here]).text
        summaries = is_summary(labels)
        rows = begins_here[summaries]
        is_nameless = matching(names.take(rows).strings, "[-–—]?" if expected else r"\PL*")
        found[rows] |= is_nameless | matching(labels.filter(summaries), _TOTAL)
    # Where most rows say so, as under a header "Split", the word describes the players' rows.
    return body[found].tolist() if 2 * found.sum() <= len(body) else []


def _footnotes(grid: Grid, closing: Positions, header: Row) -> dict[int, str]:
    """Lone cells under the table, from the first that reads as a note or stands after a gap."""
    rows = [list(filter(None, row)) for row in grid.rows(closing)]
    is_wide = len(header) - header.count("") > 2
    start = len(rows)
    for at in range(len(rows) - 1, 0, -1):
        first, *others = rows[at]
        is_ranked_player = others and re.match(r"#\d", first)
        if _FOOTNOTE.match(first) and len(others) < 2 and WORD.search(first) and not is_ranked_player:
            start = at
        elif others:
            break
        elif is_wide and closing[at] > closing[at - 1] + 1:
            start = at
    return {int(closing[at]): f"is a note under the table: {rows[at][0]!r:.60}" for at in range(start, len(rows))}


def _has_row_names(grid: Grid, body: Positions, header: Row) -> bool:
    """R's write.table gives them no header cell. Beside a column of names they are numbers, or a cell is astray."""
    if not len(body) or np.any(grid.widths[body] != len(header) + 1):
        return False
    first, last = (grid.columns[at].take(body) for at in (0, len(header)))
    return bool(last.filled.any() and (0 not in name_places(header) or matching(first.text, r"\d+").all()))
