"""A table in a web page, which is what many sites export under the suffix .xls."""

from collections.abc import Iterator
from typing import Any

import lxml.html

from eigenscout.errors import InputError
from eigenscout.sheets.cells import plain_text
from eigenscout.sheets.grid import Grid, Row
from eigenscout.sheets.limits import LIMITS
from eigenscout.sheets.sheet import AmbiguityError, listing, setting

_ROWS, _CELLS = "./tr | ./*/tr", "./td | ./th"
_WIDEST_SPAN = 1_000  # as in browsers


def read_web_page(text: str, name: str, worksheet: str | None) -> Grid:
    """`worksheet` is a table's id or, if it has none, its number in the page."""
    page = lxml.html.document_fromstring(text.encode(), lxml.html.HTMLParser(encoding="utf-8"))
    for line_break in page.iter("br"):
        line_break.tail = f" {line_break.tail or ''}"
    found = page.xpath("//table[not(.//table)][count(.//tr) > 1]")  # one that holds another only arranges the page
    tables = {table.get("id") or str(number): table for number, table in enumerate(found, 1)}
    if not tables:
        raise InputError(f"{name} is a web page with no table in it. Save the table itself as CSV or xlsx.")
    if len(tables) > 1 and worksheet not in tables:
        names = listing([f"'{label}'" for label in tables], 20)
        raise AmbiguityError(f"{name} has several tables: {names}. Choose with {setting('worksheet', 'NAME')}.")
    return Grid.of_rows(_rows(tables.get(worksheet, found[0]), name), name)


def _rows(table: Any, name: str) -> Iterator[Row]:
    """A cell's text is repeated in each place that it spans, unless it is alone in its row, as a title is."""
    spanning: dict[int, tuple[str, int]] = {}  # by column: the text, and the row before which it ends
    for number, element in enumerate(table.xpath(_ROWS)):
        row = {column: text for column, (text, end) in spanning.items() if end > number}
        cells, column = element.xpath(_CELLS), 0
        for cell in cells:
            text = " ".join(plain_text(cell.text_content()).split())
            for _ in range(_span(cell, "colspan") if len(cells) > 1 else 1):
                while column in row:
                    column += 1
                row[column] = text
                spanning[column] = text, number + _span(cell, "rowspan")
            LIMITS.check(name, number, len(row))
        yield [row.get(column, "") for column in range(max(row, default=-1) + 1)]


def _span(cell: Any, attribute: str) -> int:
    written = cell.get(attribute, "").strip()
    return min(max(int(written[:9]), 1), _WIDEST_SPAN) if written.isdecimal() else 1
