"""The one reader of users' tables: CSV, TSV, delimited text, workbooks and parquet."""

from collections.abc import Collection, Mapping
from typing import Any

from eigenscout.sheets.formats import MAX_BYTES, read_grid, read_parquet_folder
from eigenscout.sheets.locating import find_table
from eigenscout.sheets.sheet import Sheet
from eigenscout.system.locations import display, is_folder
from eigenscout.system.reading import read_bytes


def read_sheet(
    location: str,
    *,
    storage_options: Mapping[str, Any] | None = None,
    worksheet: str | None = None,
    expected: Collection[str] = (),
) -> Sheet:
    """Read the table at a path or URL. Any `expected` column names, the players' first, help to find the header."""
    name = display(location)
    if is_folder(location, storage_options):
        return find_table(read_parquet_folder(location, storage_options), name, expected)
    content = read_bytes(location, storage_options, limit=MAX_BYTES)
    return parse_sheet(content, name, worksheet=worksheet, expected=expected)


def parse_sheet(content: bytes, name: str, *, worksheet: str | None = None, expected: Collection[str] = ()) -> Sheet:
    return find_table(read_grid(content, name, worksheet), name, expected)
