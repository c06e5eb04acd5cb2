"""Hold the estimates at the end of each IPL season against the season that followed.

The outcomes are worked out here from the deliveries, apart from the features' code.
"""

import zipfile
from functools import cache

import numpy as np
import pandas as pd

from eigenscout.sports.cricket.players import load_players
from tests.sports.cricket.features.library import Library, frame

IPL = "Indian Premier League"
WINDOW_ENDS = range(2012, 2026)
LAST_TUNED = 2019  # settings are chosen on the windows that end by this year
Z_90 = 1.6449
# Each figure's discipline, and its scale and count per ball.
FIGURES = {
    "strike_rate": ("batting", 100, "runs"),
    "economy": ("bowling", 6, "runs"),
    "dismissal_rate": ("batting", 1, "outs"),
}


def read_archives(data, *names):
    """The Twenty20 matches of these archives. Of two copies of a match, the first archive's counts."""

    def files():
        seen = {"1473495.json"}  # voided and replayed
        for name in names:
            with zipfile.ZipFile(data / "cricsheet" / name) as archive:
                for file in archive.namelist():
                    if file.endswith(".json") and file not in seen and b'T20"' in (content := archive.read(file)):
                        seen.add(file)
                        yield file, content

    return Library(files(), load_players(str(data / "player_meta.csv"), {}))


class HeldOut:
    def __init__(self, library):
        self._library = library
        self.matches = [match for match in library.matches if match.competition == IPL]
        self.last_day = {match.day.year: match.day for match in self.matches}
        self.timeline = cache(lambda kind, **settings: library.timeline(kind, competition=IPL, **settings))
        self.table = cache(lambda kind, year, **settings: self.timeline(kind, **settings).table(self.last_day[year]))

        years = np.array([match.day.year for match in self.matches])
        cards = library.load(self.matches, "cards").to_pandas()
        cards = cards.assign(year=years[cards.match], id=cards.player_id)
        balls = library.load(self.matches, "deliveries").to_pandas().select_dtypes(["number", "bool"]).astype(int)
        balls["year"], first_card = years[balls.match], np.searchsorted(cards.match, balls.match)
        balls["wicket_cost"] = _wicket_cost(balls)
        faced = balls.assign(
            id=cards.id.to_numpy()[first_card + balls.batter],
            balls=1 * (balls.wides == 0),
            runs=balls.batter_runs,
            outs=balls.dismissals,
        )
        bowled = balls.assign(
            id=cards.id.to_numpy()[first_card + balls.bowler],
            balls=1 * (balls.wides + balls.noballs == 0),
            runs=balls.batter_runs + balls.wides + balls.noballs,
            outs=balls.bowler_wickets,
        )
        listed = cards.groupby(["year", "id"]).agg(matches=("match", "size"), outs=("dismissals", "sum"))
        self.seasons = {"batting": _seasons(faced, listed.matches, 1), "bowling": _seasons(bowled, listed.matches, -1)}
        self.seasons["batting"]["outs"] = listed.outs  # the batter who is run out may be the non-striker

    def next_seasons(self, kind, *, before=(60, np.inf), after=100):
        """By window, the next season of the players with so many balls in the three years and in the next."""
        seasons = self.seasons[kind]
        for year in WINDOW_ENDS:
            known, following = seasons.loc[year - 2 : year].groupby("id").balls.sum(), seasons.loc[year + 1]
            yield year, following[(following.balls >= after) & known.reindex(following.index).between(*before)]

    def cases(self, figure, column="value", *, before=(60, np.inf), after=100, **settings):
        """A row per player and window: the `estimate` and its `error`, the `outcome` and its sampling error, `luck`."""
        kind, scale, count = FIGURES[figure]
        found = []
        for year, season in self.next_seasons(kind, before=before, after=after):
            estimate, error = _estimate(self.table(kind, year, **settings), figure, column)
            rate = season[count] / season.balls
            outcome = season.runs_above_par / season.balls if column == "above_par" else rate
            variance = (season.squared_runs / season.balls if count == "runs" else rate) - rate**2
            rows = season.assign(estimate=estimate, error=error, outcome=scale * outcome, year=year)
            found.append(rows.assign(luck=scale * np.sqrt(variance / season.balls)))
        return pd.concat(found)

    def impacts(self, kind, **settings):
        """`impact`, and the window's plain mean of the same, against next season's runs a match above par."""
        found = []
        for year, season in self.next_seasons(kind):
            players = frame(self.table(kind, year, **settings))
            window = self.seasons[kind].loc[year - 2 : year].groupby("id").sum()
            rows = season.assign(estimate=players.impact, error=players.impact_se, plain=window.impact / window.matches)
            luck = np.sqrt(season.squared_impact) / season.matches
            found.append(rows.assign(outcome=season.impact / season.matches, luck=luck, year=year))
        return pd.concat(found)

    def features(self, kind, names, **settings):
        """Each feature's `value` against next season's scorecard, which the tests of `raw` vouch for."""
        found = []
        for year, season in self.next_seasons(kind):
            table = self.table(kind, year, features=names, **settings)
            following = self.table(kind, year + 1, features=names, years=1, recency=False)
            outcome = frame(following, "raw").where(frame(following, "samples")[list(names)] >= 30)
            columns = {"estimate": frame(table), "outcome": outcome}
            rows = pd.DataFrame({name: rows.loc[season.index, list(names)].stack() for name, rows in columns.items()})
            rows = rows.rename_axis(["id", "feature"]).reset_index().dropna()
            reliability = dict(zip(names, table.reliability, strict=True))
            found.append(rows.assign(year=year, reliability=rows.feature.map(reliability)))
        return pd.concat(found)

    def newcomers(self, **settings):
        """Batters with 100 balls elsewhere, as estimated on the eve of a first IPL season.

        `rise` is how much faster the whole IPL scored in that season than in the one before.
        """
        timeline, seasons = self.timeline("batting", other_leagues="all", **settings), self.seasons["batting"]
        totals, found = seasons.groupby("year").sum(), []
        rise = (100 * totals.runs / totals.balls).diff()
        for year in WINDOW_ENDS:
            eve = min(match.day for match in self.matches if match.day.year == year + 1) - pd.Timedelta(days=1)
            known, season = frame(timeline.table(eve)), seasons.loc[year + 1]
            fresh = ~season.index.isin(seasons.loc[:year].index.get_level_values("id"))
            season = season[fresh & (season.balls > 0) & (known.balls.reindex(season.index) >= 100)]
            outcome = 100 * season.runs / season.balls
            found.append(season.assign(estimate=known.strike_rate, outcome=outcome, year=year, rise=rise[year + 1]))
        return pd.concat(found).dropna(subset="outcome")


def correlation(cases, estimate="estimate"):
    """Within windows, so that the rise in scoring over the years earns nothing."""
    return _centred(cases, estimate).corr(_centred(cases, "outcome"))


def slope(cases):
    return _centred(cases, "estimate").cov(_centred(cases, "outcome")) / _centred(cases, "estimate").var()


def coverage(cases):
    """How often a 90% interval, widened by next season's own sampling error, holds that season's figure."""
    return ((cases.outcome - cases.estimate).abs() <= Z_90 * np.hypot(cases.error, cases.luck)).mean()


def periods(cases):
    return {"to 2019": cases[cases.year <= LAST_TUNED], "2020 on": cases[cases.year > LAST_TUNED], "all": cases}


def _centred(cases, column):
    cases = cases.dropna(subset=[column, "outcome"]) if column != "outcome" else cases
    values = cases[column].reset_index(drop=True)
    return values - values.groupby(cases.year.to_numpy()).transform("mean")


def _estimate(table, figure, column):
    figures, names = frame(table, column), [feature.name for feature in table.features]
    if figure != "dismissal_rate":
        at = names.index(figure)
        return figures[figure], pd.Series(np.sqrt(table.noise[:, at, at]), figures.index)
    rate = (figures.strike_rate / figures.average / 100).fillna(0)
    at = [names.index("strike_rate"), names.index("average")]
    gradient = np.c_[rate / figures.strike_rate, -rate / figures.average]
    variance = np.einsum("pi,pij,pj->p", gradient, table.noise[:, at][:, :, at], gradient)
    return rate, pd.Series(np.sqrt(variance), figures.index)


def _wicket_cost(balls):
    """How many fewer runs are still to come in a first innings for each wicket down, by least squares in each over."""
    first = balls[balls.innings == 1]
    innings = first.groupby("match")
    first = first.assign(
        down=innings.dismissals.cumsum() - first.dismissals,
        to_come=innings.total_runs.transform("sum") - innings.total_runs.cumsum() + first.total_runs,
    )
    return balls.over.map(first.groupby("over").apply(lambda over: -over.down.cov(over.to_come) / over.down.var()))


def _seasons(balls, matches, run_value):
    over = balls.groupby(["year", "over"])[["balls", "runs", "outs"]].transform("sum")
    runs, outs = (balls[count] - balls.balls * over[count] / over.balls for count in ("runs", "outs"))
    impact = run_value * (runs - balls.wicket_cost * outs)
    balls = balls.assign(runs_above_par=runs, squared_runs=balls.runs**2, impact=impact, squared_impact=impact**2)
    columns = ["balls", "runs", "outs", "runs_above_par", "squared_runs", "impact", "squared_impact"]
    return balls.groupby(["year", "id"])[columns].sum().assign(matches=matches)
