"""How sports tables write a number: 1,234, 2,00,00,000, 45,2, 45.2%, 175*, 9800+, 34:12, and DNP for none."""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from eigenscout.sheets.cells import Floats, Mask

DASHES = frozenset({"-", "--", "---", "–", "—", "−"})
_MISSING = DASHES | {
    *("", "?", ".", "na", "n/a", "n.a.", "nan", "null", "none", "<na>", "\\n", "#n/a", "no stats", "no data"),
    *("#div/0!", "inf", "-inf", "+inf", "infinity", "-infinity", "∞"),  # a division by zero
    *("inactive", "injured", "suspended", "player suspended", "not with team"),
    *("sub", "unused", "unused sub", "bench"),
}
# With or without a reason, as in "DNP - Coach's Decision".
_TOOK_NO_PART = re.compile(r"(did not|t?dn[a-z]|nwt|absent)\b.*")
_DECORATION = "$€£₹%*† '’+"
_GROUP = {".": ",", ",": "."}
_NUMBER = {
    mark: re.compile(
        rf"""'?(?:[-+−–]?(?:[$€£₹]\ ?)?|[$€£₹]\ ?-)
        (?:(?:[09]+|9[09]{{0,2}}(?P<group>[{group}\ '’])(?:[09]{{2,3}}(?P=group))*[09]{{3}})(?:[{mark}][09]*)?
           |[{mark}][09]+)
        (?:[eE][-+]?[09]+)?\ ?[%*†+$€£₹]?""",
        re.VERBOSE,
    )
    for mark, group in _GROUP.items()
}
_CLOCK = re.compile(r"[09]{1,4}(:99){1,2}([.,]9+)?")
_LONGEST_MATCH = 6  # hours


@dataclass(frozen=True)
class Shapes:
    """A column with its digits blurred, so that 45.2 and 17.8 are both 99.9. Each shape is then judged only once."""

    counts: dict[str, int]
    codes: NDArray[np.int32]  # each cell's place among `counts`

    def mask(self, wanted: set[str]) -> Mask:
        return np.array([shape in wanted for shape in self.counts], bool)[self.codes]

    @property
    def are_numeric(self) -> bool:
        """Whether numbers are at least as common as other text."""
        present = ((shape, count) for shape, count in self.counts.items() if not is_missing(shape))
        return sum(count if marks_of(shape) or is_clock(shape) else -count for shape, count in present) >= 0


def shapes_of(text: pa.Array) -> Shapes:
    """A leading zero is kept, since 0,439 cannot be thousands. In UTF-8 a digit's byte is part of no other letter."""
    _, offset_buffer, byte_buffer = text.buffers()
    offsets = np.frombuffer(offset_buffer, np.int32)[text.offset : text.offset + len(text) + 1]
    written = np.frombuffer(byte_buffer or b"", np.uint8)[offsets[0] : offsets[-1]]
    offsets = offsets - offsets[0]
    is_digit = (written >= ord("0")) & (written <= ord("9"))
    in_number = np.append(False, is_digit | np.isin(written, list(b".,:'"), kind="table"))
    in_number[offsets] = False
    blurred = np.where(is_digit & (in_number[:-1] | (written != ord("0"))), np.uint8(ord("9")), written)
    encoded = pa.StringArray.from_buffers(len(text), pa.py_buffer(offsets), pa.py_buffer(blurred)).dictionary_encode()
    codes = encoded.indices.to_numpy()
    return Shapes(dict(zip(encoded.dictionary.to_pylist(), np.bincount(codes).tolist(), strict=True)), codes)


def is_missing(text: str) -> bool:
    """Whether the text says that a number is missing. Never ask this of a name: a player may be called NA."""
    return text.casefold() in _MISSING or bool(_TOOK_NO_PART.fullmatch(text.casefold()))


@lru_cache(maxsize=1 << 16)
def marks_of(shape: str) -> str:
    """The decimal marks under which a cell of this shape is a number."""
    return "".join(mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(shape))


def is_clock(shape: str) -> bool:
    return bool(_CLOCK.fullmatch(shape))


def parse_numbers(text: pa.Array, shapes: set[str], mark: str) -> Floats:
    """Cells of these shapes, each of which is a number under `mark`."""
    changes = dict.fromkeys(_GROUP[mark] + _DECORATION, "") | {"−": "-", "–": "-"} | ({",": "."} if mark == "," else {})
    used = set("".join(shapes))
    for old, new in changes.items():
        if old in used:
            text = pc.replace_substring(text, old, new)
    return np.asarray(text.cast(pa.float64()))


def parse_minutes(text: pa.Array) -> Floats:
    """34:12 is minutes and seconds, and 1:04:12 has hours before them. NaN where a part is 60 or more."""
    parts = pc.extract_regex(pc.replace_substring(text, ",", "."), r"^(?:(?P<h>\d+):)?(?P<m>\d+):(?P<s>[\d.]+)$")
    has_hours = np.asarray(pc.binary_length(parts.field("h"))) > 0
    hours, minutes, seconds = (np.asarray(pc.utf8_lpad(part, 1, "0").cast(pa.float64())) for part in parts.flatten())
    is_valid = (seconds < 60) & ~(has_hours & (minutes >= 60))
    # A spreadsheet takes 34:12 for hours and minutes, and saves it as 34:12:00.
    if hours.max() >= _LONGEST_MATCH and not seconds[has_hours].any():
        return np.where(is_valid, np.where(has_hours, hours + minutes / 60, minutes + seconds / 60), np.nan)
    return np.where(is_valid, 60 * hours + minutes + seconds / 60, np.nan)
