"""Spreadsheets' own files: xlsx, xls and ods."""

import io
import re
import zipfile
import zlib
from functools import reduce

import python_calamine as calamine

from eigenscout.errors import InputError
from eigenscout.sheets.cells import Cells
from eigenscout.sheets.grid import Grid
from eigenscout.sheets.limits import LIMITS
from eigenscout.sheets.sheet import AmbiguityError, listing, setting

_CORNER = re.compile(r'dimension ref="[A-Z0-9]+:([A-Z]+)([0-9]+)"')


def read_workbook(content: bytes, name: str, worksheet: str | None) -> Grid:
    try:
        if content.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                _check_declared_size(archive, name)
        tab = _choose(calamine.CalamineWorkbook.from_filelike(io.BytesIO(content)), name, worksheet)
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{name} is not a workbook that can be opened ({error}). Save it again as xlsx.") from None
    if tab is None:
        return Grid.of_columns([])
    LIMITS.check(name, tab.total_height, tab.total_width + 1)
    return Grid.of_columns(list(map(Cells.of_values, zip(*tab.to_python(skip_empty_area=False), strict=True))))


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


def _check_declared_size(archive: zipfile.ZipFile, name: str) -> None:
    """A worksheet is loaded whole, from A1 to its furthest cell, so ask first how far that is."""
    if sum(member.file_size for member in archive.infolist()) > LIMITS.workbook_bytes:
        raise InputError(f"{name} unpacks to over {LIMITS.workbook_bytes:,} bytes. Save the one table as CSV.")
    for member in archive.namelist():
        with archive.open(member) as file:
            if member.startswith("xl/worksheets/") and (corner := _CORNER.search(file.read(4096).decode("latin-1"))):
                columns = reduce(lambda count, letter: 26 * count + ord(letter) - ord("A") + 1, corner[1], 0)
                subject = f"{name}, in which a worksheet reaches cell {corner[1]}{corner[2]},"
                LIMITS.check(subject, int(corner[2]) - 1, columns)
