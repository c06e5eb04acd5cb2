"""The one reader of users' tables: delimited text, workbooks, parquet and web pages."""

from collections.abc import Collection

from eigenscout.sheets.formats import read_grid
from eigenscout.sheets.limits import LIMITS
from eigenscout.sheets.locating import find_table
from eigenscout.sheets.sheet import Sheet
from eigenscout.sheets.vocabulary import COMMON_WORDS_ONLY, Vocabulary
from eigenscout.system.locations import StorageOptions, display, is_folder
from eigenscout.system.reading import read_bytes


def read_sheet(
    location: str,
    *,
    storage_options: StorageOptions | None = None,
    worksheet: str | None = None,
    expected: Collection[str] = (),
    vocabulary: Vocabulary = COMMON_WORDS_ONLY,
) -> Sheet:
    """Read the table at a path or URL. Any `expected` column names, the players' first, help to find the header."""
    name = display(location)
    if is_folder(location, storage_options):
        from eigenscout.sheets.parquet import read_parquet_folder

        return find_table(read_parquet_folder(location, storage_options), name, expected, vocabulary)
    content = read_bytes(location, storage_options, limit=LIMITS.bytes)
    return parse_sheet(content, name, worksheet=worksheet, expected=expected, vocabulary=vocabulary)


def parse_sheet(
    content: bytes,
    name: str,
    *,
    worksheet: str | None = None,
    expected: Collection[str] = (),
    vocabulary: Vocabulary = COMMON_WORDS_ONLY,
) -> Sheet:
    return find_table(read_grid(content, name, worksheet), name, expected, vocabulary)
