"""The wide table as an Excel workbook: a sheet per model, and a key."""

import io
import re
from collections.abc import Sequence

import xlsxwriter
from xlsxwriter.worksheet import Worksheet

from eigenscout.errors import InputError
from eigenscout.scouting.export import Part, WideColumn

MAX_CELLS = 5_000_000
MAX_COLUMNS = 16_384  # Excel's own limit
KEY = "Key"
_HEADER = {"bold": True, "text_wrap": True, "valign": "top", "font_color": "white", "bg_color": "#16202c"}
# So that a name such as "=1+1" or "www.example" is neither run nor made a link.
_TEXT_STAYS_TEXT = {"strings_to_formulas": False, "strings_to_urls": False}


def as_workbook(parts: dict[str, Part], notes: Sequence[str]) -> bytes:
    """`notes` head the key."""
    cells = sum(len(values) for part in parts.values() for values in part.values())
    if cells > MAX_CELLS or max(map(len, parts.values())) > MAX_COLUMNS:
        raise InputError(
            f"A workbook is limited to {MAX_CELLS:,} cells and {MAX_COLUMNS:,} columns, and this would have "
            f"{cells:,} cells. Write .parquet or .csv, or filter the players."
        )
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"constant_memory": True, **_TEXT_STAYS_TEXT}) as book:
        key = []
        for name, columns in zip(_sheet_names(list(parts)), parts.values(), strict=True):
            _write_players(book, book.add_worksheet(name), columns)
            key += [(name, column.title, column.meaning) for column in columns]
        sheet = book.add_worksheet(KEY)
        for at, width in enumerate((14, 44, 110)):
            sheet.set_column(at, at, width)
        for row, note in enumerate(notes):
            sheet.write_string(row, 0, note)
        sheet.write_row(len(notes) + 1, 0, ("Sheet", "Column", "Meaning"), book.add_format(_HEADER))
        for row, entry in enumerate(key, len(notes) + 2):
            for at, text in enumerate(entry):
                sheet.write_string(row, at, text)
    return buffer.getvalue()


def _write_players(book: xlsxwriter.Workbook, sheet: Worksheet, columns: Part) -> None:
    cells = [values.to_pylist() for values in columns.values()]
    header, writers = book.add_format(_HEADER), []
    sheet.set_row(0, 48)
    for at, (column, values) in enumerate(zip(columns, cells, strict=True)):
        kind = str(columns[column].type)
        width = min(max((len(value or "") for value in values[:1000]), default=0), 32) if kind == "string" else 0
        sheet.set_column(at, at, max(width + 2, 14), book.add_format({"num_format": _number_format(column, kind)}))
        sheet.write_string(0, at, column.title, header)
        writers.append({"string": sheet.write_string, "double": sheet.write_number}.get(kind, sheet.write))
    for row, values in enumerate(zip(*cells, strict=True), 1):
        for at, (write, value) in enumerate(zip(writers, values, strict=True)):
            if value is not None:
                write(row, at, value)
    sheet.freeze_panes(1, 2)
    sheet.autofilter(0, 0, len(cells[0]), len(columns) - 1)


def _number_format(column: WideColumn, kind: str) -> str:
    """Only the look is rounded: the cell holds the whole figure."""
    if kind == "double":
        return f"#,##0.{'0' * (column.decimals or 0)}".rstrip(".")
    return {"string": "@", "date32[day]": "d mmm yyyy", "int64": "#,##0"}.get(kind, "General")


def _sheet_names(models: Sequence[str]) -> list[str]:
    """Excel allows 31 characters, not all of them, and takes no notice of case."""
    names: list[str] = []
    for at, model in enumerate(models, 1):
        name = re.sub(r"[\[\]:*?/\\']", "_", model)[:28]
        names.append(f"{name} {at}" if name.casefold() in map(str.casefold, (KEY, *names)) else name)
    return names
