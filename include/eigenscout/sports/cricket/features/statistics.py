"""The season totals and every model's timeline, from one reading of the matches."""

from collections.abc import Mapping, Sequence
from functools import cache

from eigenscout.core.cohort import Cohort
from eigenscout.core.matches import Match, RowLoader
from eigenscout.core.sport import Statistics
from eigenscout.sports.cricket.cohorts import other_leagues_of
from eigenscout.sports.cricket.features.archive import Archive
from eigenscout.sports.cricket.features.timeline import CricketTimeline
from eigenscout.sports.cricket.lineups import Lineups
from eigenscout.sports.cricket.players import PlayersTable
from eigenscout.sports.cricket.settings import CricketModel
from eigenscout.sports.cricket.totals import SeasonTotals


def statistics(
    models: Mapping[str, CricketModel], matches: Sequence[Match], load: RowLoader, players: PlayersTable | None
) -> Statistics:
    lineups = Lineups(matches, load)
    archive = cache(lambda cohort, leagues: Archive(cohort, leagues, lineups, players))
    totals = cache(lambda: SeasonTotals(lineups))

    def timeline(name: str, cohort: Cohort) -> CricketTimeline:
        leagues = other_leagues_of(models[name], cohort, matches)
        return CricketTimeline(name, models[name], archive(cohort, frozenset(leagues.values())), leagues)

    return Statistics(timeline, lambda day: totals()(day))
