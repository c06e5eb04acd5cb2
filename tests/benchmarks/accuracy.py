"""How good the estimates are, on held-out IPL seasons and on simulated leagues.

EIGENSCOUT_TEST_DATA=... python -m tests.benchmarks.accuracy
"""

import zipfile

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist

from eigenscout.pca import fit_pca
from eigenscout.sports.cricket.players import load_players
from tests.benchmarks.measure import real_data
from tests.sports.cricket.features.library import UNTOUCHED, Library, frame
from tests.sports.cricket.features.truth import Trial

IPL = "Indian Premier League"
WINDOW_ENDS = range(2012, 2026)
LAST_TUNED = 2019
MEASURES = (("batting", "strike_rate", "runs"), ("batting", "dot_pct", "dots"), ("bowling", "economy", "runs"))
SETTINGS = {
    "scorecard": UNTOUCHED,
    "adjust": UNTOUCHED | {"adjust": True},
    "adjust, shrink": {"recency": False},
    "default": {},
    "years = 6": {"years": 6},
    "other_leagues": {"other_leagues": "all"},
    "other_leagues, years = 6": {"other_leagues": "all", "years": 6},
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
    """The IPL's seasons as targets. They are worked out here from the deliveries, apart from the features' code."""

    def __init__(self, library):
        self._library = library
        self._matches = [match for match in library.matches if match.competition == IPL]
        self._last_day = {match.day.year: match.day for match in self._matches}
        balls = library.load(self._matches, "deliveries").to_pandas().astype(int)
        cards = library.load(self._matches, "cards").to_pandas()
        first_card = np.searchsorted(cards.match, balls.match)
        balls["year"] = np.array([match.day.year for match in self._matches])[balls.match]
        faced = balls.assign(id=cards.player_id.to_numpy()[first_card + balls.batter], balls=1, runs=balls.batter_runs)
        bowled = balls.assign(
            id=cards.player_id.to_numpy()[first_card + balls.bowler],
            balls=1 * (balls.wides + balls.noballs == 0),
            runs=balls.batter_runs + balls.wides + balls.noballs,
        )
        self._seasons = {"batting": self._above_par(faced[faced.wides == 0]), "bowling": self._above_par(bowled)}
        self._faced = faced

    @staticmethod
    def _above_par(balls):
        balls = balls.assign(dots=balls.balls * (balls.batter_runs == 0), scored=balls.runs)
        over = balls.groupby(["year", "over"])[["balls", "runs", "dots"]].transform("sum")
        for count in ("runs", "dots"):
            balls[count] = balls[count] - balls.balls * over[count] / over.balls
        seasons = balls.groupby(["year", "id"])[["balls", "runs", "dots", "scored"]].sum()
        return seasons.assign(**{count: seasons[count] / seasons.balls for count in ("runs", "dots", "scored")})

    def timeline(self, kind, **settings):
        return self._library.timeline(kind, competition=IPL, **settings)

    def cases(self, kind, feature, count, **settings):
        """Each player with 60 balls in three seasons and 100 in the next: the estimate and the outcome, centred."""
        timeline, seasons, found = self.timeline(kind, **settings), self._seasons[kind], []
        for year in WINDOW_ENDS:
            before, after = seasons.loc[year - 2 : year].groupby("id").balls.sum(), seasons.loc[year + 1]
            after = after[(after.balls >= 100) & (before.reindex(after.index) >= 60)]
            estimate = frame(timeline.table(self._last_day[year]))[feature][after.index]
            pairs = pd.DataFrame({"estimate": estimate, "outcome": after[count]})
            found.append((pairs - pairs.mean()).assign(year=year))
        return pd.concat(found)

    def averages(self, **settings):
        """The same batters' `average`, against the log of the next season's as a multiple of par for their overs."""
        balls = self._faced.query("wides == 0")
        par = (
            balls.groupby(["year", "over"])[["runs", "dismissals"]]
            .transform("mean")
            .groupby([balls.year, balls.id])
            .sum()
        )
        made = balls.groupby(["year", "id"])[["runs", "dismissals"]].sum().clip(lower=1) / par
        cases = self.cases("batting", "average", "runs", **settings)
        outcome = np.log(made.runs / made.dismissals)[list(zip(cases.year + 1, cases.index, strict=True))].to_numpy()
        return cases.assign(
            outcome=outcome - pd.Series(outcome).groupby(cases.year.to_numpy()).transform("mean").to_numpy()
        )

    def with_covariates(self, born):
        """The default strike rate plus one more thing known of each batter, weighted on the windows up to 2019."""
        cases, balls = self.cases(*MEASURES[0]), self._faced
        facts, innings = self._library.load(self._matches, "matches").to_pandas(), balls.groupby(["match", "innings"])
        needed = facts.target.to_numpy()[balls.match] - innings.total_runs.cumsum() + balls.total_runs
        balls = balls.assign(
            phase=np.digitize(balls.over, [6, 15]),
            down=(innings.dismissals.cumsum() - balls.dismissals).clip(upper=6),
            chase=np.where(balls.innings == 2, 1 + np.digitize(needed / (20 - balls.over), [6, 9, 12]), 0),
            venue=facts.venue.str.split(",").str[0].to_numpy()[balls.match],
        ).query("wides == 0")
        balls["above"] = balls.runs - balls.groupby(["year", "over"]).runs.transform("mean")

        def ease(year, situation):
            window = balls[balls.year.between(year - 2, year)]
            alike = window.groupby(situation).above
            ease = alike.transform("sum") / (alike.transform("size") + 300)
            return ease.groupby(window.id).mean()[cases.index[cases.year == year]]

        situations = {"wickets down": ["phase", "down"], "required rate": ["phase", "chase"], "venue": ["venue"]}
        known = {name: np.concatenate([ease(year, keys) for year in WINDOW_ENDS]) for name, keys in situations.items()}
        for name, values in (known | {"age": cases.year.to_numpy() - born.reindex(cases.index).to_numpy()}).items():
            both = cases.assign(more=values).reset_index()
            both["more"] = (both.more - both.groupby("year").more.transform("mean")).fillna(0)
            early, columns = both[both.year <= LAST_TUNED], ["estimate", "more"]
            yield name, both.assign(estimate=both[columns] @ np.linalg.lstsq(early[columns], early.outcome)[0])

    def newcomers(self, **settings):
        """Batters with 100 balls elsewhere and 60 in a first IPL season, as estimated on the eve of that season."""
        timeline = self.timeline("batting", other_leagues="all", **settings)
        seasons, found = self._seasons["batting"], []
        for year in WINDOW_ENDS:
            eve = min(m.day for m in self._matches if m.day.year == year + 1) - pd.Timedelta(days=1)
            known, after = frame(timeline.table(eve)), seasons.loc[year + 1]
            fresh = ~after.index.isin(seasons.loc[:year].index.get_level_values("id"))
            after = after[fresh & (after.balls >= 60) & (known.balls.reindex(after.index) >= 100)]
            # The outcome is in the units of the estimate: the window's mean strike rate, plus runs above par.
            window = seasons.loc[year - 2 : year]
            outcome = 100 * (np.average(window.scored, weights=window.balls) + after.runs)
            found.append(pd.DataFrame({"estimate": known.strike_rate[after.index], "outcome": outcome, "year": year}))
        return pd.concat(found)

    def halves(self, kind, year, **settings):
        """How far the odd and the even matches of a window agree about its fitted players."""
        whole = self.timeline(kind, **settings).table(self._last_day[year])
        names = [feature.name for feature in whole.features]
        fitted = frame(whole).query("fitted")[names]
        pca = fit_pca(fitted.to_numpy())
        timelines = (self.timeline(kind, matches=self._matches[half::2], min_balls=75, **settings) for half in (0, 1))
        odd, even = (frame(timeline.table(self._last_day[year]))[names] for timeline in timelines)
        both = fitted.index.intersection(odd.index).intersection(even.index)
        odd, even = (
            ((half.loc[both] - half.loc[both].mean()) / half.loc[both].std()).to_numpy() for half in (odd, even)
        )
        return {
            "PC1+PC2": pca.cumulative[1],
            **{f"PC{n + 1}": correlation(odd @ pca.weights[:, n], even @ pca.weights[:, n]) for n in (0, 1)},
            "features": np.mean([correlation(*pair) for pair in zip(odd.T, even.T, strict=True)]),
            "distances": correlation(pdist(odd), pdist(even)),
        }


def correlation(first, second):
    return np.corrcoef(first, second)[0, 1]


def by_period(cases):
    periods = {"to 2019": cases[cases.year <= LAST_TUNED], "2020 on": cases[cases.year > LAST_TUNED], "all": cases}
    return {name: correlation(rows.estimate, rows.outcome) for name, rows in periods.items()} | {"cases": len(cases)}


def show(title, rows):
    print(f"\n{title}\n{pd.DataFrame.from_dict(rows, orient='index').round(3).to_string()}", flush=True)


def report_real(data):
    held_out = HeldOut(read_archives(data, "ipl_json.zip", "all_json.zip"))
    for kind, feature, count in MEASURES:
        rows = {name: by_period(held_out.cases(kind, feature, count, **chosen)) for name, chosen in SETTINGS.items()}
        show(f"{feature}: correlation with next season's {count} above par per ball", rows)

    rows = {name: by_period(held_out.averages(**SETTINGS[name])) for name in ("scorecard", "default")}
    show("average: correlation with next season's, against par", rows)

    people = pd.read_csv(data / "player_meta.csv").drop_duplicates("cricsheet_id").set_index("cricsheet_id")
    tried = held_out.with_covariates(pd.to_datetime(people.dob, errors="coerce").dt.year)
    show("The default strike_rate with one more covariate", {name: by_period(cases) for name, cases in tried})

    rows = {}
    for name, chosen in {"scorecard": UNTOUCHED, "shrunk, not adjusted": {"adjust": False}, "default": {}}.items():
        cases = held_out.newcomers(**chosen)
        error = cases.estimate - cases.outcome
        centred = cases[["estimate", "outcome"]] - cases.groupby("year").transform("mean")
        rows[name] = by_period(centred.assign(year=cases.year)) | {
            "rmse": (error**2).mean() ** 0.5,
            "bias": error.mean(),
        }
    show("Batters new to the IPL: strike rate from other leagues against the first season", rows)

    rows = {}
    for kind in ("batting", "bowling"):
        for name in ("scorecard", "default"):
            windows = pd.DataFrame(held_out.halves(kind, year, **SETTINGS[name]) for year in range(2011, 2027, 3))
            rows[f"{kind}, {name}, six windows"], rows[f"{kind}, {name}, 2024-26"] = windows.mean(), windows.iloc[-1]
    show("The variance on the map, and the correlation between odd and even matches", rows)

    players = frame(held_out.timeline("batting").table(pd.Timestamp("2026-12-31").date())).set_index("player")
    named = ["MS Dhoni", "KD Karthik", "TH David", "Abhishek Sharma", "TM Head", "V Kohli"]
    show("Roles, IPL 2024-26", players.loc[named, ["role"]].to_dict("index"))


def report_simulated(seeds):
    cover, roles = {"batting": [], "bowling": []}, {"batting": [], "bowling": []}
    for trial in map(Trial, seeds):
        for kind in cover:
            cover[kind].append(trial.coverage(kind))
            roles[kind].append(trial.roles_right(kind))
    rows = {}
    for kind in cover:
        scores = pd.concat(cover[kind])
        fitted = scores[scores.fitted]
        rows[kind] = {
            "fitted": fitted.holds.mean(),
            **{f"PC{n}": fitted.holds[fitted.component == n].mean() for n in (1, 2, 3)},
            "projected": scores.holds[~scores.fitted].mean(),
            "true role": np.concatenate(roles[kind]).mean(),
        }
    show(f"{len(seeds)} simulated leagues: how often 90% intervals hold the true score, and roles", rows)


if __name__ == "__main__":
    report_simulated(range(8))
    report_real(real_data())
