"""Sheets and other sports: the page assumes nothing that only cricket has."""

import csv

import numpy as np
import pyarrow as pa
import pytest

from eigenscout.report import players, write_report
from eigenscout.report.content import read_report
from eigenscout.scouting.filters import Filters
from eigenscout.scouting.shortlist import Shortlist
from tests.report.invented import correlated, invent_release
from tests.scouting.league import ask

SHAPES = {
    "k = 1": ([[1, 1], [2, 3], [3, 2], [4, 4]], False),
    "one feature": ([[3], [1], [4], [1.5], [9]], True),
    "two players": ([[1, 5, 2], [2, 3, 7]], True),
    "collinear": ([[1, 2], [2, 4], [4, 8]], True),
    "huge units": (correlated(30, 3) * 1e9, False),
    "tiny units": (correlated(30, 3) * 1e-9, False),
}


@pytest.mark.parametrize(("values", "standardize"), SHAPES.values(), ids=SHAPES)
def test_a_bare_sheet(open_report, tmp_path, values, standardize):
    tab = open_report(invent_release(tmp_path, values, standardize=standardize))
    assert len({(round(box["x"]), round(box["y"])) for box in tab.boxes("#map .players_shown path")}) == len(values)
    tab.page.click("#more")
    assert tab.page.locator(".toolbar [name], #roles button, #view-squad").count() == 0
    tab.page.check("#arrows")
    tab.find("Player 1")
    assert tab.texts(".who h2") == ["Player 1"]
    shown = [float(text.replace(",", "")) for text in tab.texts(".scorecard .figure")]
    assert shown == pytest.approx(values[1], rel=0.01, abs=0)
    words = tab.page.inner_text("body")
    tab.page.click("#figures-why")
    words += tab.page.inner_text("#panel")
    tab.page.keyboard.press("Escape")
    tab.page.click("#view-ranking")
    words += tab.page.inner_text("#panel")
    assert [word for word in ("NaN", "nan%", "null", "undefined", "None", "ball", "±") if word in words] == []


def test_another_leagues_players_are_diamonds_that_can_be_hidden(open_report, tmp_path):
    columns = {
        "fitted": [True] * 17 + [False] * 3,
        "balls": [200] * 20,
        "projected_from": [None] * 17 + ["Second League"] * 3,
    }
    tab = open_report(invent_release(tmp_path, correlated(20, 4), columns=columns))
    assert (tab.dots(), tab.page.locator("#map .players_shown path:not([d*=A])").count()) == (20, 3)
    tab.page.click("#more")
    tab.page.check("[name=leagues]")
    assert tab.dots() == 17
    tab.find("Player 19")
    assert "Projected from Second League" in tab.page.inner_text(".caution")


def test_five_thousand_players(open_report, tmp_path):
    tab = open_report(invent_release(tmp_path, correlated(5000, 12), columns={"balls": np.arange(5000)}))
    tab.page.click("#more")
    tab.page.select_option("[name=sample]", label="1,000+")
    assert tab.texts("#count") == ["4,000 of 5,000 players"]
    tab.page.click("#map")
    assert len(tab.texts(".who h2")) == 1
    tab.find("Player 4321")
    assert tab.texts(".who h2") == ["Player 4321"]


def test_a_wide_sheet_shows_its_leading_features_and_says_so(open_report, tmp_path):
    release = invent_release(tmp_path, correlated(40, 2000))
    tab = open_report(release)
    assert "30 of 2,000 features" in tab.page.inner_text("#stage")
    loadings = release.table("loadings").to_pandas().query("component <= 2")
    leading = loadings.groupby("feature")["cos2"].sum().nlargest(30).index
    assert set(tab.texts(".heat th[scope=row]")) == {f"Statistic {int(name[1:])}" for name in leading}
    tab.page.emulate_media(media="print")
    assert "The first 15 of 30 features" in tab.page.inner_text(".details")
    tab.page.emulate_media(media="null")
    tab.find("Player 7")
    assert tab.pages() == [1, 1]
    tab.page.click("#figures-why")
    assert tab.pages() == [1, 1]


def test_a_model_with_many_axes_still_has_the_commands_alternatives(open_report, tmp_path):
    release = invent_release(tmp_path, np.random.default_rng(0).normal(size=(60, 200)))
    assert release.manifest.models["sheet"].k > players.MAX_SCORES
    tab = open_report(release)
    tab.find("Player 7")
    nearest = ask("similar", tmp_path, "Player 7", "--top", 5)["similar"]
    assert tab.texts(".alternatives .name") == [one["player"]["player"] for one in nearest]


def test_names_are_found_by_one_rule(open_report, tmp_path):
    names = ["M Ødegaard", "JM Sharma", "MM Sharma", "RK Singh", "Rinku", "V Kohli", "Zoë O'Cair"]
    names += ["विराट कोहली", "손흥민", "Γιώργος Νίκας"]
    columns = {
        "player": names,
        "names": [None, "Jitesh Mohan Sharma", None, "Rinku Khanchand Singh", *[None] * 6],
        "projected_from": [None] * 4 + ["Island League", *[None] * 5],
    }
    tab = open_report(invent_release(tmp_path, correlated(len(names), 3), columns=columns))
    meant = {"Odegaard": 0, "ØDEGAARD": 0, "Mohit Sharma": 2, "j.m. sharma": 1, "Rinku": 3, "Kohli, Virat": 5}
    meant |= {"zoe ocair": 6, "Zoë O’Cair": 6, "000004": 4, "कोहली": 7, "손흥민": 8, "ΝΙΚΑΣ": 9}
    for typed, at in meant.items():
        tab.find(typed)
        assert tab.texts(".who h2") == [names[at]] == [ask("explain", tmp_path, typed)["player"]["player"]]


def test_a_visitor_opens_on_the_estimates_and_has_a_scorecard_elsewhere(open_report, tmp_path):
    values, visitor = correlated(12, 3), np.arange(12) == 11
    columns = {
        "fitted": ~visitor,
        "balls": np.where(visitor, 2, 300),
        "balls_elsewhere": 653 * visitor,
    }
    raw, elsewhere = np.where(visitor[:, None], 0, values + 1), np.where(visitor[:, None], [171.2, 2, 3], np.nan)
    tab = open_report(invent_release(tmp_path, values, columns=columns, raw=raw, raw_elsewhere=elsewhere))
    tab.find("Player 11")
    assert tab.texts(".figures [aria-pressed=true]") == ["Estimate"]
    tab.page.click(".figures >> text=Elsewhere")
    assert tab.texts(".scorecard .figure")[0] == "171.2"


def test_other_leagues_bring_no_teams_and_do_not_crowd_the_map(open_report, tmp_path):
    columns = {
        "team": ["Home A", "Home B"] * 3 + [f"Far {at}" for at in range(14)],
        "projected_from": [None] * 6 + ["Second League"] * 14,
    }
    tab = open_report(invent_release(tmp_path, correlated(20, 3), columns=columns))
    assert (tab.dots(), tab.texts("[name=team] option")) == (20, ["All teams", "Home A", "Home B"])
    assert tab.page.locator("#map .players_shown path[opacity='0.4']").count() == 14
    tab.find("Player 0")
    expected = [one["player"]["player"] for one in ask("similar", tmp_path, "Player 0", "--top", 5)["similar"]]
    assert tab.texts(".alternatives .name") == expected


def test_an_outlier_leaves_the_map_to_the_others(open_report, tmp_path):
    values = correlated(60, 4)
    values[0] += 400
    tab = open_report(invent_release(tmp_path, values))
    places, [band] = sorted(box["x"] for box in tab.boxes("#map .players_shown path")), tab.boxes("#map .squeezed path")
    assert sum(band["left"] < x < band["right"] for x in places) == 1
    assert min(places[-2] - places[0], places[-1] - places[1]) > 0.7 * (places[-1] - places[0])


@pytest.mark.parametrize(("league", "is_listed"), [(None, True), ("Second League", False)])
def test_a_store_of_many_competitions_only_counts_its_quarantine(tmp_path, league, is_listed):
    release = invent_release(tmp_path, correlated(6, 3), columns={"projected_from": [None] * 5 + [league]})
    row = {"file": "7.json", "match_id": "7", "detail": "Cyprus has 12 batters", "outcome": "quarantined"}

    class WithQuarantine(type(release)):
        def table(self, name, columns=None):
            return pa.Table.from_pylist([row]) if name == "quality" else super().table(name, columns)

    page = write_report(WithQuarantine(release.manifest, release.files), tmp_path / "page.html").read_text()
    assert ("Cyprus" in page, "over all competitions: 1." in page) == (is_listed, not is_listed)


def test_the_csv_gives_back_the_users_own_figures(open_report, tmp_path):
    values = [[0.524, 1], [0.1, 3], [0.98765, 2]]
    tab = open_report(invent_release(tmp_path, values))
    with tab.page.expect_download() as download:
        tab.page.click("#download")
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert [row["f0000"] for row in rows] == ["0.524", "0.1", "0.98765"]


def test_past_the_limit_the_shortlist_the_outliers_and_large_samples_stay(tmp_path, monkeypatch):
    monkeypatch.setattr(players, "MAX_PLAYERS", 20)
    monkeypatch.setattr(players, "OUTLIERS", 1)
    values = correlated(200, 4)
    values[7] += 500
    release = invent_release(tmp_path, values, columns={"balls": np.arange(200)})
    model = read_report(release, filters=Filters(shortlist=Shortlist("list", (), {"000003": ()}, ()))).opening
    assert [int(player.player_id) for player in model.players] == [3, 7, *range(182, 200)]
    assert model.left_out == ["20 of 200 players"]
    ranks = np.argsort(np.argsort(values[:, 0]))
    for player in model.players:
        assert player.percentiles["raw"][0] == pytest.approx((ranks[int(player.player_id)] + 0.5) / 2, abs=0.5)
