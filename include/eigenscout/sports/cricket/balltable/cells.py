"""A column of a long table repeats a few values, so each is understood once and the rows only look it up."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import DTypeLike, NDArray

from eigenscout.sheets.cells import text_of
from eigenscout.sheets.names import bare_id

Indices = NDArray[np.signedinteger[Any]]
Mask = NDArray[np.bool_]

BLANK, UNREADABLE = -1, -2  # in place of a count
_NOTHING = frozenset({"", "na", "n/a", "nan", "null", "none", "<na>", "#n/a", "\\n", "-", "–", "—"})
_FLAGS = dict.fromkeys(("true", "t", "yes", "y"), 1) | dict.fromkeys(("false", "f", "no", "n"), 0)
_NUMBER = re.compile(r"'?\+?([0-9]{1,4})(?:[.,]([0-9]*))?")
_EXPONENT = re.compile(r"[0-9]\.?[0-9]*[eE][+-][0-9]{1,2}")
_THOUSANDS = re.compile(r"[0-9]{1,3}([,. ][0-9]{3})+")
_FEW_VALUES = 1024


class Coded(NamedTuple):
    codes: Indices
    texts: list[str]  # trimmed, and empty for any spelling of nothing; two codes may have the same text

    @classmethod
    def of(cls, column: pa.ChunkedArray) -> Self:
        if pa.types.is_null(column.type):
            return cls(np.zeros(len(column), np.int16), [""])
        if pa.types.is_integer(column.type) or pa.types.is_boolean(column.type):
            low, high = (int(end.as_py() or 0) for end in pc.min_max(column).values())
            if low >= 0 and high < _FEW_VALUES:  # small counts can be their own codes
                return cls(_filled(column.cast(pa.int16(), safe=False), high + 1), [*map(str, range(high + 1)), ""])
        if pa.types.is_timestamp(column.type):
            column = column.cast(pa.date32())
        encoded = (column if pa.types.is_dictionary(column.type) else pc.dictionary_encode(column)).combine_chunks()
        texts = list(map(cell_text, encoded.dictionary.to_pylist()))
        return cls(_filled(encoded.indices.cast(pa.int32()), len(texts)), [*texts, ""])

    def map(self, meaning: Callable[[str], object], dtype: DTypeLike) -> NDArray[Any]:
        return np.array(list(map(meaning, self.texts)), dtype).take(self.codes, mode="clip")  # no check of bounds

    def text(self, row: int) -> str:
        return self.texts[int(self.codes[row])]


def _filled(codes: pa.Array | pa.ChunkedArray, blank: int) -> Indices:
    filled: Indices = (codes.fill_null(blank) if codes.null_count else codes).to_numpy()
    return filled


@lru_cache(maxsize=1 << 17, typed=True)  # each piece of a long file has much the same names
def cell_text(value: object) -> str:
    text = text_of(value.decode(errors="replace") if isinstance(value, bytes) else value)
    return "" if text.lower() in _NOTHING else text


@lru_cache(maxsize=1 << 16)
def label_of(text: str) -> str:
    """An id or a year, which a spreadsheet may have saved as the number 1,082,606 or 1082606.0."""
    return bare_id(re.sub(r"\D", "", text) if _THOUSANDS.fullmatch(text) else text)


def count_of(text: str) -> int:
    """A whole number, or 1 and 0 for yes and no."""
    whole, fraction = parts_of(text)
    return _FLAGS.get(text.lower(), UNREADABLE if fraction else whole)


@lru_cache(maxsize=1 << 12)
def parts_of(text: str) -> tuple[int, str]:
    """A number's whole part, and the digits after its point unless they are all 0."""
    if number := _NUMBER.fullmatch(f"{float(text):g}" if _EXPONENT.fullmatch(text) else text):
        return int(number[1]), number[2] if (number[2] or "").strip("0") else ""
    return UNREADABLE if text else BLANK, ""


def distinct(keys: Indices) -> tuple[Indices, Indices]:
    """The distinct keys in order of appearance, and each row's position among them. Hashing beats np.unique's sort."""
    encoded = pa.array(keys).dictionary_encode()
    return encoded.dictionary.to_numpy(), encoded.indices.to_numpy()
