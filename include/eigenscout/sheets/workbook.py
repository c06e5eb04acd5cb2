"""Spreadsheets' own files: xlsx, xls and ods."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, reduce
from typing import Any

import python_calamine as calamine

from eigenscout.errors import InputError
from eigenscout.sheets.cells import Cells
from eigenscout.sheets.grid import Grid
from eigenscout.sheets.limits import Limits
from eigenscout.sheets.sheet import AmbiguityError, listing, setting

_CORNER = re.compile(r'dimension ref="[A-Z0-9]+:([A-Z]+)([0-9]+)"')
_STYLES = "xl/styles.xml"
_PERCENT_STYLE = re.compile(rb'numFmtId="(9|10)"|formatCode="[^"]*%')  # 9 and 10 are the built-in 0% and 0.00%


def read_workbook(content: bytes, name: str, worksheet: str | None, limits: Limits) -> Grid:
    try:
        may_have_percentages = False
        if content.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                _check_declared_size(archive, name, limits)
                may_have_percentages = _STYLES in archive.namelist() and bool(
                    _PERCENT_STYLE.search(archive.read(_STYLES))
                )
        tab = _choose(calamine.CalamineWorkbook.from_filelike(io.BytesIO(content)), name, worksheet)
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{name} is not a workbook that can be opened ({error}). Save it again as xlsx.") from None
    if tab is None:
        return Grid.of_columns([])
    limits.check(name, tab.total_height, tab.total_width + 1)
    rows, in_percent = tab.to_python(skip_empty_area=False), set()
    for row, column, fraction in _percentages(content, tab.name) if may_have_percentages else ():
        rows[row][column] = float(f"{100 * fraction:.15g}")  # a spreadsheet keeps 15 digits
        in_percent.add(column)
    columns = map(Cells.of_values, zip(*rows, strict=True))
    return Grid.of_columns([replace(cells, has_percent_format=at in in_percent) for at, cells in enumerate(columns)])


def _choose(book: calamine.CalamineWorkbook, name: str, worksheet: str | None) -> calamine.CalamineSheet | None:
    if worksheet is not None:
        if not (named := [tab for tab in book.sheet_names if tab.casefold() == worksheet.casefold()]):
            raise InputError(f"{name} has no worksheet '{worksheet}'. Choose from: {listing(book.sheet_names, 20)}.")
        return book.get_sheet_by_name(named[0], load_merged_cells=False)
    visible = [
        book.get_sheet_by_name(tab.name, load_merged_cells=False)
        for tab in book.sheets_metadata
        if tab.visible == calamine.SheetVisibleEnum.Visible and tab.typ == calamine.SheetTypeEnum.WorkSheet
    ]
    # A cover or a page of notes is no rival to a table.
    tabs = [tab for tab in visible if min(tab.height, tab.width) > 1] or [tab for tab in visible if tab.height]
    if len(tabs) > 1:
        names = listing([f"'{tab.name}'" for tab in tabs], 20)
        raise AmbiguityError(f"{name} has several worksheets: {names}. Choose with {setting('worksheet', 'NAME')}.")
    return tabs[0] if tabs else None


def _check_declared_size(archive: zipfile.ZipFile, name: str, limits: Limits) -> None:
    """A worksheet is loaded whole, from A1 to its furthest cell, so ask first how far that is."""
    if sum(member.file_size for member in archive.infolist()) > limits.workbook_bytes:
        raise InputError(f"{name} unpacks to over {limits.workbook_bytes:,} bytes. Save the one table as CSV.")
    for member in archive.namelist():
        with archive.open(member) as file:
            if member.startswith("xl/worksheets/") and (corner := _CORNER.search(file.read(4096).decode("latin-1"))):
                columns = reduce(lambda count, letter: 26 * count + ord(letter) - ord("A") + 1, corner[1], 0)
                subject = f"{name}, in which a worksheet reaches cell {corner[1]}{corner[2]},"
                limits.check(subject, int(corner[2]) - 1, columns)


def _percentages(content: bytes, worksheet: str) -> Iterator[tuple[int, int, float]]:
    """The row, column and value of each cell that shows 0.452 as 45.2%. calamine is faster, but reads no formats."""
    import openpyxl

    tab: Any = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)[worksheet]
    tab.reset_dimensions()  # some programs declare too few rows
    for row in tab.iter_rows():
        for cell in row:
            if type(cell.value) in (int, float) and _shows_percent(cell.number_format):
                yield cell.row - 1, cell.column - 1, cell.value


@lru_cache(maxsize=256)
def _shows_percent(number_format: str) -> bool:
    """A sign that is quoted or escaped is mere text, and scales nothing."""
    return "%" in re.sub(r'"[^"]*"|[\\_*].', "", number_format)
