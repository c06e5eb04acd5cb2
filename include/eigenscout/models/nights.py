"""A model's match nights, and the part that each plays in passing on the signs of the axes."""

import hashlib
from bisect import bisect_left
from dataclasses import dataclass
from datetime import date
from itertools import groupby

from eigenscout.core.features import Timeline

# A later axis can reverse where a stretch begins, which is at most 3 nights in 300. A new stretch waits for the
# window to shift, since the axes jump then in any case, but not for ever: a rebuild must refit the whole stretch.
SHORTEST_STRETCH = 100
LONGEST_STRETCH = 400
# Later nights take their signs from the last link. Under twice this many matches in the window, every night is one.
SMALL_WINDOW = 250


@dataclass(frozen=True, slots=True)
class Night:
    day: date
    key: bytes  # stands for every match up to this night
    follows: int | None  # the position of the night that it takes its signs from
    opens_stretch: bool
    window: range  # the positions of the matches that count


def plan_nights(timeline: Timeline) -> list[Night]:
    """No night's part depends on a later match."""
    days = [match.day for match in timeline.matches]
    content = hashlib.sha256()
    nights: list[Night] = []
    link = opener = played = played_at_link = 0
    window_start = None
    for position, (day, matches) in enumerate(groupby(timeline.matches, lambda match: match.day)):
        for match in matches:
            content.update(f"{match.digest} ".encode())
            played += 1
        shifted = window_start != (window_start := timeline.window_start(day))
        opens = position - opener >= (SHORTEST_STRETCH if shifted else LONGEST_STRETCH)
        follows = None if not position else opener if opens else position - 1 if shifted else link
        window = range(bisect_left(days, window_start, hi=played - 1), played)
        nights.append(Night(day, content.digest(), follows, opens, window))
        if opens:
            opener = position
        if opens or shifted or played - played_at_link >= _stride(len(window)):
            link, played_at_link = position, played
    return nights


def _stride(window: int) -> int:
    """The matches from one link to the next. Among n matches, m more turn an axis by about √m / n."""
    return min((window // SMALL_WINDOW) ** 2, window // 16)
