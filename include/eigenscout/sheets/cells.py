"""One column's cells, held in Arrow arrays so that a long table costs no more per cell than a short one."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Positions = NDArray[np.intp]

_INVISIBLE = {"\u00a0": " ", "\u202f": " ", "\u2009": " ", "\u200b": "", "\ufeff": "", "\x1a": ""}


@dataclass(frozen=True, eq=False)
class Cells:
    text: pa.Array  # trimmed; "" where the cell is empty or is among `numbers`
    numbers: pa.Array | None = None  # what a workbook or a parquet file holds as a number; null elsewhere

    @classmethod
    def of_values(cls, values: Sequence[object]) -> Self:
        """From Python's values, of any mix of types."""
        numbers = [value if type(value) is float or type(value) is int else None for value in values]
        text = ["" if number is not None else text_of(value) for value, number in zip(values, numbers, strict=True)]
        held = pa.array(np.array(numbers, np.float64), from_pandas=True)
        return cls(pa.array(text, pa.string()), held if held.null_count < len(held) else None)

    @classmethod
    def of_array(cls, array: pa.Array) -> Self:
        """From an Arrow array of any type."""
        if pa.types.is_dictionary(array.type):
            array = array.dictionary_decode()
        if pa.types.is_decimal(array.type):
            array = array.cast(pa.string()).cast(pa.float64())  # a direct cast can miss the nearest float
        if pa.types.is_floating(array.type):
            array = pa.array(array.cast(pa.float64()).to_numpy(zero_copy_only=False), from_pandas=True)
        if pa.types.is_integer(array.type) or pa.types.is_floating(array.type):
            return cls(pa.repeat("", len(array)), array)
        if pa.types.is_nested(array.type) or isinstance(array.type, pa.BaseExtensionType):
            return cls.of_values(array.to_pylist())
        return cls(each_distinct(array, text_of))

    def __len__(self) -> int:
        return len(self.text)

    @cached_property
    def strings(self) -> pa.Array:
        """Every cell as it would be typed."""
        return self.text if self.numbers is None else if_blank(self.text, each_distinct(self.numbers, text_of))

    @property
    def filled(self) -> Mask:
        has_text = as_mask(pc.not_equal(self.text, ""))
        return has_text if self.numbers is None else has_text | as_mask(self.numbers.is_valid())

    def take(self, positions: Positions) -> Self:
        """The cells at rising positions. A run of them is not copied."""
        is_run = len(positions) > 0 and positions[-1] - positions[0] == len(positions) - 1

        def taken(array: pa.Array) -> pa.Array:
            return array.slice(positions[0], len(positions)) if is_run else array.take(positions)

        return replace(self, text=taken(self.text), numbers=None if self.numbers is None else taken(self.numbers))


def as_mask(flags: pa.Array) -> Mask:
    mask: Mask = flags.to_numpy(zero_copy_only=False)
    return mask


def each_distinct(values: pa.Array, function: Callable[[Any], object], kind: pa.DataType | None = None) -> pa.Array:
    """Apply a function to a column, once for each different value. The results are text, unless `kind` is given."""
    encoded = pc.dictionary_encode(values, null_encoding="encode")
    return pa.array(list(map(function, encoded.dictionary.to_pylist())), kind or pa.string()).take(encoded.indices)


def matching(texts: pa.Array, pattern: str) -> Mask:
    """The texts that are wholly of this pattern, in any case."""
    return as_mask(pc.match_substring_regex(texts, f"^(?:{pattern})$", ignore_case=True))


def if_blank(texts: pa.Array, otherwise: pa.Array | None) -> pa.Array:
    return pc.if_else(pc.equal(texts, ""), otherwise, texts)


def text_of(value: object) -> str:
    """A value as it would be typed: 7.0 is "7", a date is ISO, and a duration is in hours, minutes and seconds."""
    match value:
        case str():
            return plain_text(value).replace("\0", "").strip()
        case None:
            return ""
        case float() | Decimal():
            return "" if value != value else repr(float(value)).removesuffix(".0")
        case datetime() if value.time() == time():
            return str(value.date())
        case timedelta():
            hours, rest = divmod(value, timedelta(hours=1))
            return f"{hours}:{str(timedelta(seconds=rest.total_seconds())).removeprefix('0:')}"
    return str(value)


def plain_text(text: str) -> str:
    """Make text that looks the same be the same."""
    if text.isascii():
        return text
    for invisible, replacement in _INVISIBLE.items():
        text = text.replace(invisible, replacement)
    return unicodedata.normalize("NFC", text)
