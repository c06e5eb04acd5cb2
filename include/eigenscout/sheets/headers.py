"""What a column's header and order say about it, when it holds numbers that are no measure of play."""

import re
from collections.abc import Collection
from functools import lru_cache
from itertools import takewhile

import numpy as np

from eigenscout.sheets.cells import Floats
from eigenscout.sheets.numbers import Numbers, holds_text
from eigenscout.sheets.sheet import Sheet, SheetColumn

_COUNTER = re.compile(r"|no|nr|num|number|n|rank|ranking|rk|rnk|pos|position|place|sl|nº|rang|platz")
_SERIAL = re.compile(r"(s|sl|sr|ser|serial|row|lfd) ?(no|nr|num|number)|s ?n|serial|row|index|idx|level 0|#")
_ID = re.compile(
    r"(.+ )?(id|uid|uuid|code|identifier)|id .+|(player|match|team|game|athlete) ?(id|key)|key"
    r"|(jersey|shirt|bib|cap)( ?(no|nr|num|number|#))?|(squad|player) ?(no|nr|num|number|#)"
)
_ID_IN_CAPITALS = re.compile(r"^ID[a-z]|(?<!RAP)(?<!VAL)(?<=[A-Z]{3})ID$")
_YEAR = re.compile(
    r"(?!.*(\bper| this| last)\b)(.+ )?(year|yr|season|date|born|dob|debut)|(year|date) of .+|from|to|start|end"
)
_PRICE = re.compile(r"(.+ )?(price|cost|salary|wages?|fee|market value)( .+)?")
_CODE = re.compile(
    r"((home|away|opponent|opp|opposing|recent|current|playing) )?(team|tm|club|squad|side|opponent|opposition"
    r"|position|pos|role|country|nation|nationality|league|competition|division|conference|venue|gender|sex"
    r"|category|group|status|hand|foot)( (no|num|number))?|((element|player|position) )?type"
)
_CLOCK = re.compile(r"kick ?off( time)?|(start|end|local) time|time of day|(.+ )?(score|result)")
_ROW_NAMES = re.compile(r"X(\.\d+)?")  # what R calls an unnamed first column
_BEYOND_CHANCE = 8  # rows that all rise


@lru_cache(maxsize=1 << 14)
def words(header: str) -> str:
    """The header in lower-case words: "PlayerID" and "player_id" are both "player id"."""
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).casefold()))


def is_id(column: SheetColumn) -> bool:
    return bool(_ID.fullmatch(words(column.name)))


def is_counter(sheet: Sheet, column: SheetColumn) -> bool:
    """Whether the header alone says that the column numbers the rows."""
    is_index = column.position == 0 and not column.name and not holds_text(column)
    return is_index or bool(_SERIAL.fullmatch(words(column.name))) or _holds_row_names(sheet, column)


def _holds_row_names(sheet: Sheet, column: SheetColumn) -> bool:
    """R's X comes first, after only the row names of later savings. Beside a Y it is a coordinate."""
    leading = takewhile(lambda other: not other.name or _ROW_NAMES.fullmatch(other.name), sheet.columns)
    return bool(column.name) and column in leading and all(other.name != "Y" for other in sheet.columns)


def why_no_statistic(sheet: Sheet, column: SheetColumn, numbers: Numbers) -> str | None:
    """The column has at least one number."""
    header, known = words(column.name), numbers.known
    whole = bool(np.all(known == np.round(known)))
    # Such as MLBAMID, but not kabaddi's RAID or chess's RAPID.
    if is_id(column) or (whole and _ID_IN_CAPITALS.search(column.name) and known.min() >= 100 and are_distinct(known)):
        return "an id"
    if _PRICE.fullmatch(header):
        return "a price"
    if whole and _YEAR.fullmatch(header) and known.min() >= 1800:
        return "a year or date"
    if numbers.unit == "minutes" and _CLOCK.fullmatch(header):
        return "a time of day or a score"
    if whole and _holds_row_names(sheet, column) and are_distinct(known):
        return "a row counter"
    is_rating = column.name == "Index" and known.min() > 1 and not _counts_upward(known, may_skip=True)
    if whole and _SERIAL.fullmatch(header) and not is_rating:
        return "a row counter"
    if whole and (column.name == "Sr." or (_COUNTER.fullmatch(header) and (header or not column.name))):
        # "No" and "N" may also head a count, which may rise by chance.
        always_rises = len(known) >= _BEYOND_CHANCE and bool(np.all(np.diff(known) > 0))
        if _counts_upward(known, may_skip=always_rises or header not in ("no", "n")):
            return "a row counter"
        if not header and column.position == 0:
            return "an unnamed index"
    return "a code" if whole and _CODE.fullmatch(header) else None


def are_distinct(values: Collection[object]) -> bool:
    return len(set(values)) == len(values)


def _counts_upward(values: Floats, *, may_skip: bool) -> bool:
    """Ranks may tie, and a table pasted together from pages starts again on each."""
    steps = np.diff(values)
    restarts = steps < 0
    rises = steps > 0 if may_skip else steps == 1
    return bool(2 * rises.sum() > len(steps) and 5 * restarts.sum() <= len(steps) and np.all(values[1:][restarts] <= 1))
