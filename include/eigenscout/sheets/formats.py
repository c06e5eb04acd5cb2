"""From a file's bytes to rows of cells, within stated limits."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from functools import reduce
from typing import TYPE_CHECKING

from eigenscout.errors import InputError
from eigenscout.sheets.sheet import AmbiguityError, Cell, listing, setting
from eigenscout.system.locations import StorageOptions, display, filesystem, local_path

if TYPE_CHECKING:
    import pyarrow as pa

MAX_BYTES = 200_000_000
MAX_ROWS = 1_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 20_000_000
MAX_UNPACKED_BYTES = 500_000_000

_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252"]
_DELIMITERS = [",", ";", "\t", "|"]
_SAMPLE_LINES, _SAMPLE_LENGTH, _LONGEST_SAMPLE = 20, 2_000, 100_000
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MARKUP = re.compile(r"""\s*(<(!doctype|\?xml|html|table)|\[\s*\{|\{\s*")""", re.IGNORECASE)
_CORNER = re.compile(r'dimension ref="[A-Z0-9]+:([A-Z]+)([0-9]+)"')
_INVISIBLE = {"\u00a0": " ", "\u202f": " ", "\u2009": " ", "\u200b": "", "\ufeff": "", "\x1a": ""}


@dataclass(frozen=True)
class Grid:
    rows: Sequence[list[Cell]]
    delimiter: str = ""
    ends_in_mid_line: bool = False
    has_schema: bool = False  # the first row is then the header, and is not counted
    key: tuple[str, ...] = ()  # the columns that the file itself marks as its index


def read_grid(content: bytes, name: str, worksheet: str | None) -> Grid:
    if content.startswith(_WORKBOOK_MARKS):
        return _workbook(content, name, worksheet)
    if content.startswith(b"PAR1"):
        return _parquet(content, name)
    return _delimited(content, name)


def _delimited(content: bytes, name: str) -> Grid:
    import chardet
    import clevercsv

    _check_size(name, content.count(b"\n") - 1, 1)
    encoding = chardet.detect(content, max_bytes=MAX_BYTES, include_encodings=_ENCODINGS, no_match_encoding=None)
    if not encoding["encoding"] or "\0" in (text := content.decode(encoding["encoding"], "replace")):
        raise InputError(f"{name} is not a table in UTF-8, UTF-16 or Windows-1252. Save it as CSV UTF-8 or xlsx.")
    if _MARKUP.match(text):
        raise InputError(f"{name} is a web page, XML or JSON, and not a table. Open it, and save it as CSV or xlsx.")
    text = _plain(text).replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    dialect = clevercsv.Detector().detect(_opening(text), delimiters=_DELIMITERS)
    if dialect is None:
        raise InputError(f"{name}: cannot tell what separates the columns. Save it as CSV or xlsx.")
    delimiter = dialect.delimiter or "\0"  # a single column
    lines = text.count("\n")
    _check_size(name, lines - 1, text.count(delimiter) // (lines + 1) + 1)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        rows: list[list[Cell]] = [list(map(str.strip, row)) for row in reader]
    except csv.Error as error:
        raise InputError(f"{name}, line {reader.line_num}: {error}. Close any open quotation mark above it.") from None
    if reader.line_num > len(rows):
        _refuse_swallowed_rows(rows, delimiter, name)
    _check_size(name, len(rows) - 1, max(map(len, rows), default=0))
    return Grid(rows, dialect.delimiter or "", ends_in_mid_line=not text.endswith("\n"))


def _opening(text: str) -> str:
    """Enough whole lines to reach past any titles, less apostrophes, which in a sports table never quote a cell."""
    start = text[:_LONGEST_SAMPLE].replace("'", "").lstrip("\n")
    lines = start[: start.find("\n", _SAMPLE_LENGTH) + 1 or None].split("\n")
    return "\n".join([line for line in lines if line][:_SAMPLE_LINES])


def _refuse_swallowed_rows(rows: Sequence[list[Cell]], delimiter: str, name: str) -> None:
    """A quotation mark left open takes the rows after it into one cell."""
    separators = max(max(map(len, rows)) - 1, 1)
    for number, row in enumerate(rows, 1):
        if any("\n" in cell and cell.count(delimiter) >= separators for cell in map(str, row)):
            raise InputError(f"{name}, row {number}: a quotation mark is not closed. Close or remove it.")


def _workbook(content: bytes, name: str, worksheet: str | None) -> Grid:
    import python_calamine as calamine

    try:
        if content.startswith(b"PK"):
            _check_declared_size(content, name)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        if worksheet is None:
            visible = [
                book.get_sheet_by_name(tab.name, load_merged_cells=False)
                for tab in book.sheets_metadata
                if tab.visible == calamine.SheetVisibleEnum.Visible and tab.typ == calamine.SheetTypeEnum.WorkSheet
            ]
            # A cover or a page of notes is no rival to a table.
            tabs = [tab for tab in visible if min(tab.height, tab.width) > 1] or [t for t in visible if t.height]
        else:
            tabs = [
                book.get_sheet_by_name(tab, load_merged_cells=False)
                for tab in book.sheet_names
                if tab.casefold() == worksheet.casefold()
            ]
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{name} is not a workbook that can be opened ({error}). Save it again as xlsx.") from None
    if len(tabs) > 1:
        names = listing([f"'{tab.name}'" for tab in tabs], 20)
        raise AmbiguityError(f"{name} has several worksheets: {names}. Choose with {setting('worksheet', 'NAME')}.")
    if not tabs and worksheet is not None:
        raise InputError(f"{name} has no worksheet '{worksheet}'. Choose from: {listing(book.sheet_names, 20)}.")
    if not tabs:
        return Grid([])
    _check_size(name, tabs[0].total_height, tabs[0].total_width + 1)
    return Grid([_cells(row) for row in tabs[0].to_python(skip_empty_area=False)])


def _check_declared_size(content: bytes, name: str) -> None:
    """A worksheet is loaded whole, from A1 to its furthest cell, so ask first how far that is."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"{name} unpacks to over {MAX_UNPACKED_BYTES:,} bytes. Save the one table as CSV.")
        for member in archive.namelist():
            with archive.open(member) as file:
                if member.startswith("xl/worksheets/") and (
                    corner := _CORNER.search(file.read(4096).decode("latin-1"))
                ):
                    columns = reduce(lambda count, letter: 26 * count + ord(letter) - ord("A") + 1, corner[1], 0)
                    subject = f"{name}, in which a worksheet reaches cell {corner[1]}{corner[2]},"
                    _check_size(subject, int(corner[2]) - 1, columns)


def read_parquet_folder(location: str, storage_options: StorageOptions | None) -> Grid:
    """The parts that Spark or pandas wrote, with any name=value folders as columns."""
    import pyarrow.dataset as ds

    name = display(location)
    files, path = (None, local) if (local := local_path(location)) else filesystem(location, storage_options)
    with _parquet_errors(name, "a table or a folder of parquet files"):
        parts = ds.dataset(str(path), filesystem=files, format="parquet", partitioning="hive")
        _check_size(name, parts.count_rows(), len(parts.schema))
        return _typed(parts.to_table())


def _parquet(content: bytes, name: str) -> Grid:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with _parquet_errors(name, "a whole parquet file"):
        file = pq.ParquetFile(pa.BufferReader(content))
        _check_size(name, file.metadata.num_rows, len(file.schema_arrow))
        return _typed(file.read())


@contextmanager
def _parquet_errors(name: str, expected: str) -> Iterator[None]:
    import pyarrow as pa

    try:
        yield
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{name} is not {expected} ({error}). Export it again.") from None
    except OverflowError:
        raise InputError(f"{name} has a date outside the years 1 to 9999. Export it without that column.") from None


def _typed(table: pa.Table) -> Grid:
    header: list[Cell] = [re.sub(r"^__index_level_0__$", "index", field).strip() for field in table.column_names]
    columns = [_cells(column.to_pylist()) for column in table.columns]
    index = (table.schema.pandas_metadata or {}).get("index_columns", ())
    key = tuple(name for name in index if isinstance(name, str) and not name.startswith("__index_level_"))
    return Grid([header, *map(list, zip(*columns, strict=True))], has_schema=True, key=key)


def _cells(values: Iterable[object]) -> list[Cell]:
    return [value if type(value) is float or type(value) is int else _cell(value) for value in values]


def _cell(value: object) -> Cell:
    match value:
        case str():
            return _plain(value).replace("\0", "").strip()
        case None:
            return ""
        case datetime():
            return value.date() if value.time() == time() else value
        case date():
            return value
        case Decimal():
            return float(value)
    return str(value)


def _plain(text: str) -> str:
    """Make text that looks the same be the same."""
    if text.isascii():
        return text
    for invisible, replacement in _INVISIBLE.items():
        text = text.replace(invisible, replacement)
    return unicodedata.normalize("NFC", text)


def _check_size(name: str, rows: int, columns: int) -> None:
    for count, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(f"{name} has {count:,} {what}, and the limit is {limit:,}. Keep only those you need.")
