"""Tell a file's format from its bytes. Each format's library is loaded only for a file that needs it."""

import gzip
import io
import re
import zlib

from eigenscout.errors import InputError
from eigenscout.sheets.cells import plain_text
from eigenscout.sheets.grid import Grid
from eigenscout.sheets.limits import LIMITS

_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252"]
_GZIP_MARK, _PARQUET_MARK, _WORKBOOK_MARKS = b"\x1f\x8b", b"PAR1", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_WEB_PAGE = re.compile(
    r"\s*(<\?xml[^>]*>\s*)?<(!doctype\s+html|!--|html|head|meta|style|body|div|table)", re.IGNORECASE
)
_XML_OR_JSON = re.compile(r"""\s*(<(!doctype|\?xml)|\[\s*\{|\{\s*")""", re.IGNORECASE)


def read_grid(content: bytes, name: str, worksheet: str | None) -> Grid:
    if name.casefold().endswith((".rda", ".rdata")):
        from eigenscout.sheets.parquet import grid_of_table
        from eigenscout.sheets.r_data import read_r_data

        return grid_of_table(read_r_data(content, name))
    if content.startswith(_GZIP_MARK):
        content = _unpack(content, name)
    if content.startswith(_WORKBOOK_MARKS):
        from eigenscout.sheets.workbook import read_workbook

        return read_workbook(content, name, worksheet)
    if content.startswith(_PARQUET_MARK):
        from eigenscout.sheets.parquet import read_parquet

        return read_parquet(content, name)
    text = _decode(content, name)
    if _WEB_PAGE.match(text):
        from eigenscout.sheets.web_page import read_web_page

        return read_web_page(text, name, worksheet)
    if _XML_OR_JSON.match(text):
        raise InputError(f"{name} is XML or JSON, and not a table. Open it, and save it as CSV or xlsx.")
    from eigenscout.sheets.delimited import read_delimited

    return read_delimited(text, name)


def _unpack(content: bytes, name: str) -> bytes:
    try:
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(LIMITS.bytes + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{name} is cut off or damaged ({error}). Copy it again.") from None
    if len(content) > LIMITS.bytes:
        raise InputError(f"{name} unpacks to over {LIMITS.bytes:,} bytes. Keep only the rows and columns you need.")
    return content


def _decode(content: bytes, name: str) -> str:
    import chardet

    found = chardet.detect(content, max_bytes=LIMITS.bytes, include_encodings=_ENCODINGS, no_match_encoding="cp1252")
    if not found["encoding"] or "\0" in (text := content.decode(found["encoding"], "replace")):
        raise InputError(f"{name} is not a table in UTF-8, UTF-16 or Windows-1252. Save it as CSV UTF-8 or xlsx.")
    return plain_text(text)
