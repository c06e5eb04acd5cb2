"""CSV, TSV and other delimited text."""

import csv
import io
from collections.abc import Iterator
from dataclasses import replace

import clevercsv

from eigenscout.errors import InputError
from eigenscout.sheets.grid import Grid, Row
from eigenscout.sheets.limits import LIMITS

_DELIMITERS = [",", ";", "\t", "|"]
_SAMPLE_LINES, _SAMPLE_LENGTH, _LONGEST_SAMPLE = 20, 2_000, 100_000


def read_delimited(text: str, name: str) -> Grid:
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    dialect = clevercsv.Detector().detect(_opening(text), delimiters=_DELIMITERS)
    if dialect is None:
        raise InputError(f"{name}: cannot tell what separates the columns. Save it as CSV or xlsx.")
    delimiter = dialect.delimiter or "\0"  # a single column
    lines = text.count("\n")
    LIMITS.check(name, lines - 1, text.count(delimiter) // (lines + 1) + 1)
    grid = Grid.of_rows(_rows(text, delimiter, name), name)
    return replace(grid, delimiter=dialect.delimiter or "", ends_in_mid_line=not text.endswith("\n"))


def _opening(text: str) -> str:
    """Enough whole lines to reach past any titles, less apostrophes, which in a sports table never quote a cell."""
    start = text[:_LONGEST_SAMPLE].replace("'", "").lstrip("\n")
    lines = start[: start.find("\n", _SAMPLE_LENGTH) + 1 or None].split("\n")
    return "\n".join([line for line in lines if line][:_SAMPLE_LINES])


def _rows(text: str, delimiter: str, name: str) -> Iterator[Row]:
    # StringIO would hold four bytes for each character.
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line, width = 0, 2
    try:
        for number, row in enumerate(reader, 1):
            width = max(width, len(row))
            # A quotation mark left open takes the rows after it into one cell.
            if reader.line_num > line + 1 and any("\n" in cell and cell.count(delimiter) >= width - 1 for cell in row):
                raise InputError(f"{name}, row {number}: a quotation mark is not closed. Close or remove it.")
            line = reader.line_num
            yield row
    except csv.Error as error:
        raise InputError(f"{name}, line {reader.line_num}: {error}. Close any open quotation mark above it.") from None
