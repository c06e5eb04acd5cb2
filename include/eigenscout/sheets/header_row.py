"""Find the header among the titles above a table."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import accumulate, takewhile, zip_longest
from statistics import median_high

from eigenscout.sheets.grid import Row
from eigenscout.sheets.names import fold
from eigenscout.sheets.vocabulary import Vocabulary

WORD = re.compile(r"[^\W\d_]")
_MOST_LEVELS = 4
_UNNAMED = re.compile(r"Unnamed: [\d.]+(_level_\d+)?|\.\.\.\d+")  # how pandas and R write a blank header back
_NAMES = re.compile(r"(player|athlete)(name)?|(full)?name|players|spieler|joueur|jugador")
_NAME_HEADERS = ("player", "playername", "name")  # those that are never a cell of data, as a role may be


def names_players(header: str, vocabulary: Vocabulary) -> bool:
    return bool(_NAMES.fullmatch(fold(header))) or fold(header).removesuffix("name") in vocabulary.players


def find_header(rows: Sequence[Row], expected: Collection[str]) -> tuple[Row, int]:
    """The header of the opening `rows`, none of which is empty, and the position of its last row."""
    if stacked := _stacked(rows):
        return stacked
    at = _header_among(rows, expected)
    for upper in (at, at - 1):
        if 0 <= upper < len(rows) - 1 and (both := _two_tier(rows[upper], rows[upper + 1])):
            return both, upper + 1
    return rows[at], at


def column_name(title: str) -> str:
    name = " ".join(title.split())
    return "" if _UNNAMED.fullmatch(name) else name


def name_places(row: Row, expected: Collection[str] = ()) -> list[int]:
    wanted = {*_NAME_HEADERS, *map(fold, expected)}
    return [place for place, cell in enumerate(row) if fold(cell) in wanted]


def _stacked(rows: Sequence[Row]) -> tuple[Row, int] | None:
    """pandas writes a row for each level of its columns, and under them a row with only the names of its index."""
    for at in range(2, min(len(rows) - 1, _MOST_LEVELS + 1)):
        index = list(takewhile(bool, rows[at]))
        levels = [[column_name(cell) for cell in row[len(index) :]] for row in rows[:at]]
        if not index or any(rows[at][len(index) :]) or any(any(row[1 : len(index) - 1]) for row in rows[:at]):
            continue
        # The same row could be a player with no statistics, but then it would not name a column.
        if (
            all(map(any, levels))
            and not any(map(name_places, rows[:at]))
            and (name_places(index) or not rows[at - 1][0])
        ):
            levels[0] = list(accumulate(levels[0], _carried_right))  # a workbook merges a group's cells
            columns = [list(filter(None, parts)) or [""] for parts in zip_longest(*levels, fillvalue="")]
            counts = Counter(parts[-1] for parts in columns)
            return index + [" ".join(parts) if counts[parts[-1]] > 1 else parts[-1] for parts in columns], at
    return None


def _two_tier(upper: Row, lower: Row) -> Row | None:
    """The header that two rows make, where a group such as "Per 90" stands over several columns."""
    tiers = list(zip_longest(map(column_name, upper), map(column_name, lower), fillvalue=""))
    groups = accumulate((above for above, _ in tiers), _carried_right)
    repeated = {title for title, count in Counter(below for _, below in tiers).items() if title and count > 1}
    # Either the names' header is merged down over both rows, or the groups alone tell two columns apart.
    merged = any(not tiers[place][1] for place in name_places(upper)) and any(not a and b for a, b in tiers)
    over_index = tiers[0] == ("", "") and not name_places(upper) and len(set(upper)) < len(upper)
    grouped = (
        (name_places(lower) or (over_index and len(set(lower)) > 2 and all(map(WORD.search, lower[1:]))))
        and repeated
        and all(map(WORD.search, repeated))
        and len(set(upper) - {""}) > 1
    )
    if not (grouped or (merged and all(WORD.search(below) for _, below in tiers if below))):
        return None
    return [
        f"{group} {below}" if below in repeated else below or (above if merged else "")
        for (above, below), group in zip(tiers, groups, strict=True)
    ]


def _carried_right(group: str, cell: str) -> str:
    return cell or group


def _header_among(rows: Sequence[Row], expected: Collection[str]) -> int:
    """Titles are narrower than the table. Of the rows down to the first as wide as it, the wordiest is the header."""
    wanted = set(map(fold, expected))
    named = [len(wanted & {fold(cell) for cell in row}) for row in rows if wanted]
    if any(named):
        return named.index(max(named))
    # The first column is not counted, since an index often has no header.
    margin = min(next(at for at, cell in enumerate(row) if cell != "") for row in rows) + 1
    cells = [[cell for cell in row[margin:] if cell != ""] for row in rows]
    usual = median_high([len(row) for row in cells if row] or [0])
    last = next((at for at, row in enumerate(cells) if len(set(row)) >= usual), len(rows) - 1)
    wide = [at for at in range(last + 1) if 2 * len(cells[at]) >= usual]
    words = [sum(bool(WORD.search(cell)) for cell in set(row)) for row in cells]
    best = max(wide, key=words.__getitem__)
    # A title can be as wide as the table, but it has no column of names.
    naming = (at for at in range(best, len(rows)) if name_places(rows[at]) and words[at] >= words[best])
    return next(naming, best)
