"""The year of a season, which its label does not give: the IPL's "2007/08" is 2008 and its "2020/21" is 2020."""

from collections.abc import Sequence

from eigenscout.core.matches import Match


def season_years(matches: Sequence[Match]) -> dict[tuple[str, str], int]:
    """Map (competition, season) to the year in which its first match began. `matches` come by day."""
    return {(match.competition, match.season): match.first_day.year for match in reversed(matches)}
