"""Read files of match statistics. A fault keeps its own match out, and the file's other matches go on."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import pyarrow as pa

from eigenscout.core.matches import Match, Reading, Rejection
from eigenscout.errors import InputError
from eigenscout.sheets.reading import parse_sheet
from eigenscout.sheets.sheet import AmbiguityError, Sheet, listing
from eigenscout.sports.matchtable.appearances import APPEARANCES, SCHEMA
from eigenscout.sports.matchtable.dating import Fixtures
from eigenscout.sports.matchtable.deriving import derive
from eigenscout.sports.matchtable.match_file import MatchTableFile
from eigenscout.sports.matchtable.settings import MatchTable, UsedColumns

_SEGMENT_ROWS = 250_000  # bounds the memory that reading takes


def read_files(
    files: Iterable[tuple[str, bytes]], settings: MatchTable, used: UsedColumns, fixtures: Fixtures | None
) -> Iterator[Reading]:
    matches: list[Match] = []
    rejections: list[Rejection] = []
    tables, held = [SCHEMA.empty_table()], 0
    passed_over: dict[str, list[str]] = defaultdict(list)  # the files' names, by reason
    expected = (*settings.player, *settings.match, *filter(None, [settings.date]))
    for name, content in files:
        try:
            sheet = parse_sheet(
                content, name, worksheet=settings.worksheet, expected=expected, vocabulary=settings.vocabulary
            )
            if reason := _why_skipped(sheet, settings, used):
                passed_over[reason].append(name)
                continue
            file = MatchTableFile(sheet, settings, used, fixtures)
        except InputError as error:
            check = "ambiguous" if isinstance(error, AmbiguityError) else "unreadable"
            rejections.append(Rejection(name, None, None, check, str(error).removeprefix(name).lstrip(":, ")))
            continue
        found, rows = file.matches(first_position=len(matches))
        matches += found
        rejections += file.rejections()
        tables.append(rows)
        if (held := held + len(rows)) >= _SEGMENT_ROWS:
            yield derive(Reading(matches, {APPEARANCES: pa.concat_tables(tables)}, ()), settings, used)
            matches, tables, held = [], tables[:1], 0
    skipped = [f"Passed over {listing(names, 3)}: {reason}." for reason, names in passed_over.items()]
    yield derive(Reading(matches, {APPEARANCES: pa.concat_tables(tables)}, rejections, skipped), settings, used)


def _why_skipped(sheet: Sheet, settings: MatchTable, used: UsedColumns) -> str | None:
    """A file with most of the statistics is a match table whose key has been renamed, which is a fault."""
    if not sheet.rows:
        return "no rows under the header"
    lacking = [f"'{name}'" for name in (*settings.player, *settings.match) if not sheet.has(name)]
    if not lacking or len(sheet.columns) < 2 or 2 * sum(map(sheet.has, used.all)) > len(used.all):
        return None
    columns = listing([column.label for column in sheet.columns], 8)
    return f"no column {' or '.join(lacking)}, only {columns}"
