"""The year of a season, and the dates that can belong to it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from eigenscout.core.matches import Finding, Match

_LABEL = re.compile(r"(?<!\d)((?:1[7-9]|2\d)\d\d)(\s?[/–-]\s?(?:\d\d|\d{4}))?(?!\d)")
_OVERRUN = timedelta(92)  # a season that is named for one year may begin or end this far outside it
_LONGEST_BREAK = timedelta(45)  # beside a match that alone lies in another year
_LONGEST_ABSENCE = timedelta(3653)  # of a league
_FEWEST_OTHERS = 3  # that it takes to outvote one match


def match_years(matches: Sequence[Match]) -> list[int]:
    """For each match, the year in which its season began. `matches` come by day, and no later one changes the answer.

    The label does not give it: the IPL's "2007/08" is 2008 and its "2020/21" is 2020. A first match that stands long
    before the second may be misdated, so it speaks only for itself.
    """
    openers: dict[tuple[str, str], list[date]] = defaultdict(list)
    years = []
    for match in matches:
        if len(days := openers[match.competition, match.season]) < 2:
            days.append(match.first_day)
        years.append((days[-1] if days[-1] - days[0] > _LONGEST_BREAK else days[0]).year)
    return years


def misdated(matches: Sequence[Match]) -> dict[str, Finding]:
    """By digest, the matches whose date cannot be right for their season. `matches` come by day."""
    seasons: dict[tuple[str, str], list[Match]] = defaultdict(list)
    leagues: dict[str, list[Match]] = defaultdict(list)
    for match in matches:
        seasons[match.competition, match.season].append(match)
        if not match.international:  # a tour or a qualifier can pause for months, and come round after decades
            leagues[match.competition].append(match)
    causes = [
        (match, f"over ten years from any other match of {league[0].competition}")
        for league in leagues.values()
        for match in _lone_ends(league, _LONGEST_ABSENCE)
    ]
    causes += [found for (_, label), season in seasons.items() for found in _outside(label, season)]
    remedy = "Correct the date, or the season"
    return {match.digest: Finding("dates", f"it is dated {match.first_day}, {why}. {remedy}") for match, why in causes}


def _outside(label: str, season: Sequence[Match]) -> Iterator[tuple[Match, str]]:
    year, first, last = None, date.min, date.max
    if named := _LABEL.search(label):
        if named[2]:
            first, last = date(int(named[1]), 7, 1), date(int(named[1]) + 1, 6, 30)
        else:
            year = int(named[1])
            first, last = date(year, 1, 1) - _OVERRUN, date(year, 12, 31) + _OVERRUN
    inside = [match for match in season if first <= match.first_day <= last]
    if len(inside) < len(season):
        yield from ((match, f"outside the season {label}") for match in season if not first <= match.first_day <= last)
    for match in _lone_ends(inside, _LONGEST_BREAK):
        others = [other.first_day for other in inside if other.id != match.id]
        would_move_it = match.first_day.year < others[0].year and not match.international
        if match.first_day.year != year if year else would_move_it:
            yield match, f"and the rest of the season {label} runs from {others[0]} to {others[-1]}"


def _lone_ends(matches: Sequence[Match], gap: timedelta) -> list[Match]:
    """The first and the last match, where they stand further than `gap` from all the others."""
    lone = []
    for ordered in (matches, matches[::-1]) if len(matches) > _FEWEST_OTHERS else ():
        end = ordered[0]
        nearest = next((match for match in ordered if match.id != end.id), end)
        if abs(nearest.first_day - end.first_day) > gap and len({match.id for match in matches}) > _FEWEST_OTHERS:
            lone.append(end)
    return lone
