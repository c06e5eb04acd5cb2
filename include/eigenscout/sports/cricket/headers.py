"""What is known of a match before its play is scored, whatever file it came from."""

import re
from collections.abc import Sequence
from datetime import date
from itertools import pairwise

from eigenscout.core.matches import Match
from eigenscout.sheets.names import bare_id

_FIRST_YEAR = 1700
_LONGEST_MATCH = 20  # days; the longest Test took twelve
# What browsers, file managers and people add to the name of a second copy.
_COPY_MARKS = re.compile(
    r"""^(?:copy\ (?:\(\d+\)\ )?of\ )+
    |(?:\s*\(\d+\)|\s+(?:-\ )?copy(?:\ \d+)?
        |(?<=\d{6})[ _-]+(?:corrected|fixed|edited|updated|new|copy|final|v\d+))+$""",
    re.IGNORECASE | re.VERBOSE,
)


class UnreadableMatchError(Exception):
    def __init__(self, check: str, detail: str) -> None:
        super().__init__(detail)
        self.check = check


def match_id_of(file: str) -> str:
    """The id of a file that holds one match."""
    return canonical_id(file.rpartition("/")[2].rpartition(".")[0])


def canonical_id(written: str) -> str:
    return bare_id(_COPY_MARKS.sub("", written))


def header(
    match_id: str, file: str, dates: Sequence[date], *, competition: str, season: str, match_format: str, gender: str
) -> Match:
    """A match without its digests."""
    if any(earlier > later for earlier, later in pairwise(dates)):
        raise UnreadableMatchError("dates", "its dates are not in order. Correct them")
    if dates[0].year < _FIRST_YEAR:
        raise UnreadableMatchError("dates", f"{dates[0]} is before cricket was scored. Correct the date")
    if (dates[-1] - dates[0]).days > _LONGEST_MATCH:
        raise UnreadableMatchError("dates", f"no match lasts from {dates[0]} to {dates[-1]}. Correct the wrong date")
    return Match(
        id=match_id,
        digest="",
        file=file,
        day=dates[-1],
        first_day=dates[0],
        competition=competition or f"Other {match_format} matches",
        season=season,
        format=match_format,
        gender=gender,
    )
