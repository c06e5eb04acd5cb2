"""The football example through the same pipeline as cricket."""

import shutil
import tomllib
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from eigenscout import pipeline
from eigenscout.config import load_config, parse_config, with_options
from eigenscout.errors import ConfigError, TooLittleDataError, ValidationError
from eigenscout.ingest import parsing
from eigenscout.pipeline.backfill import backfill
from eigenscout.publish.release import open_release
from eigenscout.store import Store

EXAMPLE = Path(__file__).parents[3] / "examples/football"
SEASON = pd.concat(map(pd.read_csv, sorted(EXAMPLE.glob("matches/*.csv"))), ignore_index=True)
AUGUST, SEPTEMBER = SEASON[SEASON["date"] < "2025-09"], SEASON[SEASON["date"] > "2025-09"]
FIRST = SEASON[SEASON["match"] == "2025-01"]


class Club:
    """A drop folder and a store, under the example's config."""

    def __init__(self, folder):
        self.folder, self.inbox = folder, folder / "matches"
        self.inbox.mkdir(parents=True)
        self.settings = tomllib.loads((EXAMPLE / "eigenscout.toml").read_text())
        self.model = self.settings["models"]["outfield"]
        self.model["min_sample"] = 80

    @property
    def config(self):
        return parse_config(self.settings, folder=self.folder)

    def expect(self, kind, **kwargs):
        self.settings["expectations"] = [{"table": "appearances", "type": kind, "kwargs": kwargs}]

    def drop(self, **files):
        for name, rows in files.items():
            rows.to_csv(self.inbox / f"{name}.csv", index=False)

    def run(self, day=None, **files):
        self.drop(**files)
        return pipeline.run(self.config, day).changes

    @property
    def release(self):
        return open_release(Store(self.config.store))

    def table(self, name):
        return self.release.table(name).to_pandas()

    def figures(self, kind="raw"):
        return self.table("features").pivot(index="player_id", columns="feature", values=kind)

    def findings(self, outcome):
        quality = self.table("quality")
        return "\n".join(quality[quality["outcome"] == outcome]["detail"])


@pytest.fixture
def club(tmp_path):
    return Club(tmp_path / "club")


def by_hand(rows):
    sums = rows.groupby("player").sum(numeric_only=True)
    counted = ("goals", "shots", "key_passes", "dribbles", "passes")
    figures = {f"{name}_per_90": 90 * sums[name] / sums["minutes"] for name in counted}
    figures["pass_accuracy"] = 100 * sums["passes_completed"] / sums["passes"]
    figures["ball_wins_per_90"] = 90 * (sums["tackles"] + sums["interceptions"]) / sums["minutes"]
    figures["minutes_per_match"] = rows.groupby("player")["minutes"].mean()
    return pd.DataFrame(figures).sort_index(axis=1)


def assert_figures(club, rows):
    pd.testing.assert_frame_equal(club.figures(), by_hand(rows), check_names=False, rtol=1e-12)


def test_the_example_as_shipped(tmp_path):
    config = with_options(load_config(EXAMPLE / "eigenscout.toml"), store=tmp_path)
    pipeline.run(config)
    release = open_release(Store(config.store))
    minutes = SEASON.groupby("player")["minutes"].sum()
    players = release.table("players").to_pandas().set_index("player_id")

    assert players["balls"].to_dict() == minutes.to_dict()
    assert players["fitted"].to_dict() == (minutes >= 270).to_dict()
    assert players["team"].to_dict() == SEASON.groupby("player")["team"].last().to_dict()
    expected = np.linalg.eigvalsh(by_hand(SEASON)[minutes >= 270].corr())[::-1]
    assert_allclose(release.table("variance")["eigenvalue"], expected, atol=1e-9)
    assert not release.has("batting")


def test_nightly_drops_and_a_correction_equal_a_rebuild(club, tmp_path):
    assert len(club.run(august=AUGUST).added) == 6
    (club.inbox / "august.csv").unlink()  # a drop folder gets emptied
    assert len(club.run(september=SEPTEMBER).added) == 6
    assert not club.run()

    correction = FIRST.assign(goals=1)
    assert club.run(a_fix=correction).corrected == ("2025-01",)
    corrected = pd.concat([correction, SEASON.drop(FIRST.index)])
    assert_figures(club, corrected)

    rebuilt = Club(tmp_path / "rebuilt")
    rebuilt.run(everything=corrected.sample(frac=1, random_state=1))
    assert rebuilt.release.manifest.release_id == club.release.manifest.release_id


def test_a_pool_reads_parquet_with_nanosecond_timestamps(club, monkeypatch):
    monkeypatch.setattr(parsing, "POOL_FROM_BYTES", 0)
    kickoffs = pd.to_datetime(SEASON["date"]).astype("datetime64[ns]") + pd.Timedelta("15h 1ns")
    SEASON.assign(date=kickoffs).to_parquet(club.inbox / "season.parquet")
    assert len(club.run().added) == 12
    assert_figures(club, SEASON)


def test_a_growing_file_does_not_undo_a_correction(club):
    club.run(season=AUGUST)
    correction = FIRST.assign(goals=1)
    club.run(fix=correction)
    club.run(season=SEASON)
    assert_figures(club, pd.concat([correction, SEASON.drop(FIRST.index)]))


def test_two_versions_in_one_run_are_reported(club):
    club.run(a=SEASON, b=FIRST.assign(goals=1))
    assert_figures(club, pd.concat([FIRST.assign(goals=1), SEASON.drop(FIRST.index)]))
    assert "a.csv" in club.findings("noted")


def test_a_bad_match_is_quarantined_until_it_is_repaired(club):
    broken = SEASON.astype({"goals": str})
    broken.loc[3, "goals"] = "two"
    club.run(season=broken)
    assert_figures(club, SEASON.drop(FIRST.index))
    assert "row 5, column 'goals': 'two' is not a number" in club.findings("quarantined")

    assert club.run(season=SEASON).added == ("2025-01",)
    assert not club.findings("quarantined")

    club.run(season=broken)  # the last good version stays in use
    assert_figures(club, SEASON)


@pytest.mark.parametrize("minutes", [900, -5])
def test_expectations_quarantine_a_match(club, minutes):
    if minutes < 0:
        del club.settings["expectations"]
    club.run(season=SEASON.assign(minutes=SEASON["minutes"].mask(SEASON.index == 3, minutes)))
    assert_figures(club, SEASON.drop(FIRST.index))
    assert "minutes" in club.findings("quarantined")


def limit_minutes(club, condition, parser=None):
    parsing = {"condition_parser": parser} if parser else {}
    club.expect(
        "expect_column_values_to_be_between", column="minutes", max_value=130, row_condition=condition, **parsing
    )


WAS_SENT_OFF = {"type": "comparison", "column": {"name": "red cards"}, "operator": ">", "parameter": 0}


@pytest.mark.filterwarnings("ignore:.*(row_condition|condition_parser).*deprecated")
@pytest.mark.parametrize(
    ("condition", "parser"),
    [
        ("`red cards` > 0 and abs(shots) < inf and team != 'no `such` club'", "pandas"),
        ('col("red cards") > 0', "great_expectations"),
        (WAS_SENT_OFF, None),
        ({"type": "and", "conditions": [WAS_SENT_OFF, WAS_SENT_OFF | {"column": {"name": "passes"}}]}, None),
    ],
)
def test_a_row_condition_may_name_another_statistic(club, condition, parser):
    limit_minutes(club, condition, parser)
    season = SEASON.assign(**{"red cards": 0})
    season.loc[0, ["minutes", "red cards"]] = 200, 1
    season.loc[season.index[-1], "minutes"] = 200  # outside the condition
    club.run(season=season)
    assert_figures(club, season.drop(FIRST.index))


def test_a_misspelt_statistic_in_a_row_condition_stops_the_run(club):
    limit_minutes(club, WAS_SENT_OFF)
    with pytest.raises(ValidationError, match="'red cards'"):
        club.run(season=SEASON)


def test_an_expectation_may_name_the_match(club):
    club.expect("expect_column_values_to_not_be_in_set", column="match_id", value_set=["2025-01"])
    club.run(season=SEASON)
    assert_figures(club, SEASON.drop(FIRST.index))


def test_a_match_with_no_minutes_recorded_is_admitted(club):
    del club.settings["expectations"]
    club.run(rest=SEASON.drop(FIRST.index))
    assert club.run(first=FIRST.assign(minutes=None)).added == ("2025-01",)
    assert f"minutes ({len(FIRST)})" in club.findings("noted")


def test_a_match_split_over_two_files_is_not_taken_for_a_correction(club, tmp_path):
    home, away = FIRST[FIRST["team"] == "Ashmere"], FIRST[FIRST["team"] != "Ashmere"]
    files = {"a_rest": SEASON.drop(FIRST.index), "home": home, "away": away}
    club.run(**files)
    assert "put all its rows in one file" in club.findings("quarantined")

    by_team = Club(tmp_path / "by_team")
    by_team.settings["match_table"]["match"] = ["match", "team"]
    by_team.run(**files)
    assert_figures(by_team, SEASON)


@pytest.mark.parametrize(
    ("rows", "remedy"),
    [(FIRST.iloc[:1], "replaces the whole match"), (FIRST.assign(date="2026-08-15"), "add the date or the season")],
    ids=["one row", "next season"],
)
def test_what_would_lose_rows_is_no_correction(club, rows, remedy):
    club.run(season=SEASON)
    club.run(date(2026, 9, 1), later=rows)
    assert_figures(club, SEASON)
    assert remedy in club.findings("quarantined")


@pytest.mark.parametrize(
    "rows",
    [FIRST.iloc[:1], FIRST.assign(date="2026-08-15", passes=FIRST["passes"] + 1)],
    ids=["cut short", "next season"],
)
def test_its_own_file_cannot_lose_a_match_unasked(club, rows):
    club.run(rest=SEASON.drop(FIRST.index), latest=FIRST)
    club.run(date(2026, 9, 1), latest=rows)
    assert_figures(club, SEASON)
    assert "--accept-withdrawals" in club.findings("quarantined")
    assert pipeline.run(club.config, date(2026, 9, 1), accept_withdrawals=True).changes.corrected == ("2025-01",)


def test_correcting_an_id_does_not_count_the_match_twice(club):
    club.run(season=SEASON.replace({"match": {"2025-01": "2025-1O"}}))
    club.run(season=SEASON)
    assert_figures(club, SEASON)


def test_renumbering_the_matches_counts_each_once(club):
    numbers = SEASON["match"].factorize()[0]
    club.run(season=SEASON.assign(match=numbers))
    club.run(season=SEASON.assign(match=numbers + 1))
    assert_figures(club, SEASON)


def test_a_night_may_leave_a_checked_column_empty(club):
    club.expect("expect_column_values_to_be_between", column="xg", min_value=0)
    club.run(august=AUGUST.assign(xg=0.5))
    assert len(club.run(september=SEPTEMBER).added) == 6


def test_ids_that_pandas_has_made_floats_are_the_same_ids(club):
    numbered = SEASON.assign(**{name: SEASON[name].factorize()[0] + 100 for name in ("match", "player")})
    club.run(a=numbered.loc[AUGUST.index])
    club.run(b=numbered.astype({"match": float, "player": float}))
    assert_figures(club, numbered.astype({"player": str}))


def test_a_new_notation_reads_the_files_again_and_keeps_corrections(club):
    correction = FIRST.assign(shots=3)
    club.run(season=SEASON.replace({"goals": {0: None}}))
    club.run(fix=correction)
    club.settings["match_table"]["zero"] = ""
    club.run()
    assert_figures(club, pd.concat([correction, SEASON.drop(FIRST.index)]))


def test_a_season_file_that_breaks_fails_the_run(club):
    club.run(season=AUGUST)
    with pytest.raises(ValidationError, match=r"(?s)6 of the 6 matches.*no column 'goals'"):
        club.run(season=SEASON.rename(columns={"goals": "scored"}))


def test_export_10_comes_after_export_9(club):
    club.run(export_9=SEASON, export_10=SEASON.assign(goals=1))
    assert_figures(club, SEASON.assign(goals=1))


def test_a_setting_releases_an_ambiguous_file(club):
    club.run(august=AUGUST, september=SEPTEMBER[SEPTEMBER["match"] == "2025-07"].assign(date="06/09/2025"))
    assert "date_order" in club.findings("quarantined")
    club.settings["match_table"]["date_order"] = "day-first"
    assert club.run().added == ("2025-07",)
    assert club.release.manifest.as_of == date(2025, 9, 6)


def test_new_formulas_do_not_need_the_files(club):
    club.model["features"] = {"goals": {"sum": "goals"}, "shots": {"mean": "shots"}}
    club.run(season=SEASON)
    shutil.rmtree(club.inbox)
    club.inbox.mkdir()
    club.model["features"]["tackles"] = {"sum": "Tackles", "scale": 2}
    club.run()
    assert club.figures()["tackles"].to_dict() == (2 * SEASON.groupby("player")["tackles"].sum()).to_dict()

    club.model["features"]["typo"] = {"sum": "tackels"}
    with pytest.raises(ConfigError, match="Did you mean 'tackles'"):
        club.run()


def test_missing_cells_and_undefined_ratios(club):
    club.model |= {"min_sample": 100, "features": {"rate": {"sum": "g", "per": "s"}, "mean": {"mean": "g"}}}
    club.settings["match_table"].pop("team")
    (club.inbox / "a.csv").write_text(
        "match,date,player,minutes,g,s\n"
        "1,2025-01-01,O'Neil,90,1,2\n1,2025-01-01,B,90,0,0\n1,2025-01-01,C,90,1,4\n1,2025-01-01,D,9,1,1\n"
        "2,2025-01-08,O’NEIL,90,3,-\n2,2025-01-08,B,90,DNB,5\n2,2025-01-08,C,90,0,6\n"
    )
    club.run()
    assert club.figures().fillna(-1).to_dict("index") == {
        "B": {"mean": 0, "rate": -1},
        "C": {"mean": 0.5, "rate": 0.1},
        "D": {"mean": 1, "rate": 1},
        "O'Neil": {"mean": 2, "rate": 0.5},
    }
    assert club.figures("value").loc["B", "rate"] == pytest.approx(0.3)  # D is not fitted, and has no say
    assert "g (1), s (1)" in club.findings("noted")
    assert "Spellings taken for one player" in club.findings("noted")


def test_a_window(club):
    club.model["window_days"] = 15
    club.run(date(2025, 9, 15), season=SEASON)
    assert_figures(club, SEASON[SEASON["date"].between("2025-08-30", "2025-09-13")])


def test_too_few_players_names_the_setting(club):
    club.model["min_sample"] = 5000
    with pytest.raises(TooLittleDataError, match="Lower `min_sample`"):
        club.run(season=SEASON)


def test_a_backfill_sees_nothing_of_later_matches(club, tmp_path):
    club.drop(season=SEASON)
    days = backfill(club.config, date(2025, 8, 1), date(2025, 9, 30)).days
    assert [result.day for result in days] == [date(2025, 8, 16) + timedelta(7 * week) for week in range(6)]

    at_the_time = Club(tmp_path / "then")
    at_the_time.run(august=AUGUST)
    assert at_the_time.release.manifest.release_id == days[2].release_id
    history = Path(club.config.store, "published/history")
    for table in ("players", "scores", "loadings", "variance", "features"):
        pd.testing.assert_frame_equal(pd.read_parquet(history / table / "2025-08-30.parquet"), at_the_time.table(table))

    loadings = pd.read_parquet(history / "loadings")
    for component in (1, 2):
        axes = loadings[loadings["component"] == component].pivot(index="as_of", columns="feature", values="weight")
        assert ((axes * axes.shift()).sum(axis=1).iloc[1:] > 0).all()


def test_a_sheet_can_be_a_nightly_model(tmp_path):
    sheet = tmp_path / "sheet.csv"
    config = parse_config({"models": {"mine": {"sheet": "sheet.csv", "standardize": False}}}, folder=tmp_path)
    for factor in (1, 2):
        sheet.write_text(
            "Player,x,y\n" + "".join(f"P{x},{factor * x},{factor * y}\n" for x, y in enumerate([0, 2, 1, 3]))
        )
        pipeline.run(config)
        variance = open_release(Store(config.store)).table("variance")
        assert_allclose(variance["eigenvalue"], [2.25 * factor**2, 0.25 * factor**2])
