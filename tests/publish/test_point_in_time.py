import re
import shutil
from datetime import date, timedelta
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest

from eigenscout import pipeline
from eigenscout.config import parse_config
from eigenscout.errors import InputError
from eigenscout.pipeline.rollback import rollback, unpin
from eigenscout.publish.point_in_time import known_before
from eigenscout.simulation import simulate_league, write_zip
from eigenscout.store import Store

RECIPES = (Path(__file__).parents[2] / "docs/bi-tools.md").read_text().split("## Features for models")[1]
DAYS = (date(2024, 4, 15), date(2024, 12, 31), date(2025, 4, 15), date(2025, 12, 31))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Two seasons with a window of one, and a club that folds, so that its players leave the window."""
    folder = tmp_path_factory.mktemp("point-in-time")
    matches = simulate_league(teams=6, seasons=2, first_year=2024).matches
    club = next(iter(matches.values()))["info"]["teams"][0]
    played = {key: m for key, m in matches.items() if m["info"]["dates"][0] < "2025" or club not in m["info"]["teams"]}
    source = write_zip(played, folder / "league.zip")
    config = parse_config({"sources": source, "models": {"batting": {"years": 1, "min_balls": 40}}}, folder=folder)
    for day in DAYS:
        pipeline.run(config, day)
    return folder


@pytest.fixture(scope="module")
def selections(folder):
    players = pd.read_parquet(folder / "store/published/history/players")
    days = [day + timedelta(shift) for day in players.as_of.unique() for shift in (-1, 0, 1)]
    rows = pd.MultiIndex.from_product([[*players.player_id.unique(), "nobody"], days], names=["player_id", "date"])
    return rows.to_frame(index=False).sample(frac=1, random_state=0)


def test_each_row_gets_the_last_day_before_it_and_nothing_stale(folder, selections):
    scores, features = (pd.read_parquet(folder / f"store/published/history/{name}") for name in ("scores", "features"))
    pc1 = scores[scores.component == 1].set_index(["as_of", "player_id"]).score.to_dict()
    rate = features[features.feature == "strike_rate"].set_index(["as_of", "player_id"]).value.to_dict()
    days, left_the_window = sorted(scores.as_of.unique()), 0

    known = known_before(Store(str(folder / "store")), selections, "batting")

    pd.testing.assert_frame_equal(known[["player_id", "date"]], selections)
    for row in known.itertuples():
        earlier = [day for day in days if day < row.date]
        key = (max(earlier, default=None), row.player_id)
        np.testing.assert_equal([row.pc1, row.strike_rate], [pc1.get(key, np.nan), rate.get(key, np.nan)])
        left_the_window += key not in pc1 and any((day, row.player_id) in pc1 for day in earlier)
    assert left_the_window


def test_the_manuals_two_recipes_agree(folder, selections, monkeypatch):
    monkeypatch.chdir(folder)
    by_both_recipes(selections)


def test_days_of_other_settings_or_after_a_rollback_are_passed_over(folder, selections, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(folder, tmp_path / "copy"))
    days = sorted(pd.read_parquet("store/published/history/variance").as_of.unique())
    rollback(Store("store"), str(days[2]))
    assert set(by_both_recipes(selections).as_of.dropna()) == set(days[:3])
    unpin(Store("store"))
    config = parse_config({"sources": "league.zip", "models": {"batting": {"years": 1, "min_balls": 50}}})
    pipeline.run(config, DAYS[-1], republish=False)
    assert set(by_both_recipes(selections).as_of.dropna()) == {days[-1]}


def by_both_recipes(selections):
    selections.to_csv("selections.csv", index=False)
    python, sql = (re.search(rf"```{language}\n(.*?)```", RECIPES, re.DOTALL)[1] for language in ("python", "sql"))
    exec(python, names := {})
    in_python, in_sql = (rows.sort_values(["player_id", "date"]) for rows in (names["training"], duckdb.sql(sql).df()))
    figures = in_sql.columns.difference(["player_id", "date", "as_of"])
    assert {"pc1", "pc2", "average"} <= set(figures)
    np.testing.assert_array_equal(in_python[figures], in_sql[figures])
    return in_python


def test_a_days_scaling_and_loadings_give_its_scores(folder):
    features, scaling, loadings, scores = (
        pd.read_parquet(folder / "store/published/history" / name)
        for name in ("features", "scaling", "loadings", "scores")
    )
    terms = features.merge(scaling, on=["as_of", "feature"]).merge(loadings, on=["as_of", "feature"])
    key = ["as_of", "player_id", "component"]
    applied = terms.assign(term=terms.weight * (terms.value - terms["mean"]) / terms.scale).groupby(key).term.sum()
    published = scores.set_index(key).score
    np.testing.assert_allclose(applied[published.index], published, atol=1e-9)


def test_a_match_in_the_evening_does_not_see_its_own_day(folder):
    store = Store(str(folder / "store"))
    *_, before, last = sorted(pd.read_parquet(folder / "store/published/history/variance").as_of.unique())
    starts = pd.to_datetime([f"{last} 19:30", None]).tz_localize("Asia/Kolkata")
    known = known_before(store, pd.DataFrame({"id": "x", "start": starts}), "batting", player="id", day="start")
    assert known.as_of[0] == before
    assert pd.isna(known.as_of[1])


@pytest.mark.parametrize(
    ("columns", "model", "message"),
    [
        ({"date": "2025-01-01"}, "bating", "Did you mean 'batting'"),
        ({"dates": "2025-01-01"}, "batting", "no column 'date'"),
        ({"date": "01/02/2025"}, "batting", "must hold dates"),
        ({"date": "2025-01-01", "strike_rate": 1}, "batting", "already have the column 'strike_rate'"),
    ],
)
def test_mistakes_are_named(folder, columns, model, message):
    with pytest.raises(InputError, match=message):
        known_before(Store(str(folder / "store")), pd.DataFrame({"player_id": ["x"], **columns}), model)
