"""What a model's user should know of its evidence."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from eigenscout.core.cohort import Cohort
from eigenscout.core.matches import Finding, Match
from eigenscout.sports.cricket.features.catalogue import CricketFeature
from eigenscout.sports.cricket.features.estimates import Estimates
from eigenscout.sports.cricket.features.par import YearTotals

LOW_STYLE_COVERAGE = 0.8
FEW_MATCHES = 30  # about one season of the smallest leagues


def features_left_out(obstacles: Mapping[str, str]) -> Iterator[Finding]:
    """`obstacles` says, by feature, why it cannot be worked out."""
    names = defaultdict(list)
    for name, obstacle in obstacles.items():
        names[obstacle].append(name)
    for obstacle, features in names.items():
        yield Finding("features_left_out", f"{obstacle}, so these are left out: {', '.join(features)}.")


def unknown_styles(estimates: Estimates, features: Sequence[CricketFeature]) -> Iterator[Finding]:
    styles = estimates.discipline.opponent_styles
    known = sum(map(estimates.share_of_balls, styles))
    if known < LOW_STYLE_COVERAGE and any(feature.split in styles for feature in features):
        detail = f"The players table tells {' from '.join(styles)} on only {known:.0%} of balls. Add newer players."
        yield Finding("unknown_styles", detail)


def thin_leagues(
    leagues: Mapping[str, Cohort], window: Mapping[int, Sequence[Match]], years: Mapping[int, YearTotals]
) -> Iterator[Finding]:
    for name, league in leagues.items():
        held = {year: [at for at, match in enumerate(played) if league.holds(match)] for year, played in window.items()}
        if not (matches := sum(map(len, held.values()))):
            yield Finding("other_leagues", f"'{name}' has no {league.gender} {league.format} match in these years.")
        elif matches < FEW_MATCHES and league.competitions:
            balls = sum(
                years[year].card_balls[years[year].year.cards.match == at].sum() for year in held for at in held[year]
            )
            yield Finding(
                "other_leagues",
                f"'{name}' has only {balls:,.0f} balls in these years, from {matches} of its matches. "
                "Players known from it alone are placed on very little.",
            )
