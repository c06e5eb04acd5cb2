"""`rank`, `squad`, `explain` and `export`. Expected values are worked out by hand from the invented league."""

import csv
from pathlib import Path

import duckdb
import numpy as np
import openpyxl
import pyarrow.parquet as pq
import pytest

from eigenscout.errors import ConfigError, InputError
from eigenscout.scouting.similar import chance_alike
from tests.report.invented import correlated, invent_release
from tests.scouting.league import VALUE, ask, run

OLD_RELEASE = Path(__file__).parents[1] / "store/format_1/published/releases/20240325-8f17eef1b885"


def initials(players):
    return "".join(player["player"][0] for player in players)


@pytest.mark.parametrize(
    ("options", "order", "first"),
    [
        ([], "DCFGEA", (3, 3 - 1.645, 3 + 1.645, None)),
        (["--by", "scoring pace", "--top", 2], "CG", (160, 160 - 3.29, 160 + 3.29, 176)),
        (["--by", "errors"], "DCEGA", (3, 3 - 0.8225, 3 + 0.8225, 3.3)),  # F's 2 rests on no play
        (["--by", "errors", "--reverse", "--top", 1], "A", (9, 9 - 0.8225, 9 + 0.8225, 9.9)),
    ],
)
def test_rank_puts_the_best_first_with_intervals(small, options, order, first):
    [ranking] = ask("rank", small, *options)["rankings"]
    assert initials(placing["player"] for placing in ranking["players"]) == order
    assert [ranking["players"][0][key] for key in ("value", "low", "high", "scorecard")] == pytest.approx(first)


def test_rank_prints_the_price_and_the_last_match(small):
    lines = [" ".join(line.split()) for line in run("rank", small, "--shortlist", "auction.csv").splitlines()]
    assert "2 C Cedar +2.5 +0.9 to +4.1 finisher Red Foxes 300 1 Jun 2025 2 cr" in lines


def roles(answer):
    return {
        one["role"]: (initials(one["established"]), initials(one["others"]), one["hole"], initials(one["candidates"]))
        for one in answer["roles"]
    }


def test_a_squad_is_this_seasons_and_its_holes_get_candidates(small):
    assert roles(ask("squad", small, "--team", "foxes")) == {
        "finisher": ("", "B", "thin", "CGE"),
        "opener": ("A", "", "weak", "DF"),
        "keeper": ("", "", "thin", "DCG"),
    }
    cheap = ask("squad", small, "--team", "foxes", "--shortlist", "auction.csv", "--max-price", "1 cr")
    assert [candidates for *_, candidates in roles(cheap).values()] == ["E", "", ""]
    assert "No role is thin or weak" in run("squad", small, "--team", "owls")


def test_retained_players_are_the_squad_and_the_released_become_candidates(small):
    Path("kept.csv").write_text("Player\nD Dock\nZ Nobody\n")
    assert roles(ask("squad", small, "--retained", "kept.csv", "--team", "jays"))["finisher"] == ("", "", "thin", "CGE")
    assert "Z Nobody (row 3)" in run("squad", small, "--retained", "kept.csv")
    Path("kept.csv").write_text("Player\nZ Nobody\n")
    with pytest.raises(InputError, match=r"No row of .* is a player"):
        run("squad", small, "--retained", "kept.csv")


def holes_of_team_a(folder, own):
    """Teams B and C each have a late seamer, two late spinners and an early seamer, all with an impact of 2."""
    usual = ["late seamer", "late spinner", "late spinner", "early seamer"]
    rows = [("A", *player) for player in own] + [(team, role, 2.0) for team in "BC" for role in usual]
    columns = dict(zip(("team", "role", "impact"), map(list, zip(*rows, strict=True)), strict=True))
    store = invent_release(folder / "fit", correlated(len(rows), 2), columns=columns).location
    return {one["role"]: one["hole"] for one in ask("squad", store, "--team", "A")["roles"] if one["hole"]}


@pytest.mark.parametrize(
    ("own", "holes"),
    [
        (["late spinner"] * 3 + ["early seamer"], {}),
        (["late spinner"] * 2 + ["late bowler", "early seamer"], {}),
        (["late spinner"] * 2 + ["early seamer"] * 2, {"late seamer": "thin"}),
        (["late seamer"] * 3 + ["early seamer"], {"late spinner": "thin"}),
    ],
)
def test_a_spare_player_of_the_same_phase_covers_one_place(tmp_path, own, holes):
    assert holes_of_team_a(tmp_path, [(role, 2.0) for role in own]) == holes


def test_the_lowest_place_is_weak_only_below_par(tmp_path):
    own = [("late seamer", 1.3), ("late spinner", 2.0), ("late spinner", 2.0), ("early seamer", -0.5)]
    assert holes_of_team_a(tmp_path, own) == {"early seamer": "weak"}


@pytest.mark.parametrize(("options", "message"), [([], "Name the squad"), (["--team", "s"], "one team's")])
def test_a_squad_needs_one_team(small, options, message):
    with pytest.raises(InputError, match=message):
        run("squad", small, *options)


def test_the_pulls_add_up_to_the_published_scores(small):
    answer = ask("explain", small, "Alder")
    [scores] = duckdb.sql(f"select pc1, pc2 from '{small}/players.parquet' where player = 'A Ash'").fetchall()
    assert np.sum([step["pulls"] for step in answer["features"]], axis=0) == pytest.approx(scores)
    text = " ".join(run("explain", small, "Alder").split())
    assert "Feature Scorecard Sample Estimate Mean PC1 PC2" in text
    assert "Scoring pace 132.0 400 120.0 ± 3.3 148.6" in text
    assert "between -2.6 and +0.6, so it is not clearly different from par" in text


@pytest.mark.parametrize(("name", "basis"), [("Cedar", "Drawn toward the average"), ("Elm", "record points lower")])
def test_an_estimate_is_drawn_toward_the_average_only_if_it_stops_short_of_it(small, name, basis):
    assert basis in ask("explain", small, name)["features"][0]["basis"]


def test_each_basis_is_said_once(simulated_config):
    [(player,)] = duckdb.sql(
        f"select player_id from '{simulated_config.store}/published/current/players.parquet' order by -balls limit 1"
    ).fetchall()
    bases = [step["basis"] for step in ask("explain", simulated_config.store, player)["features"]]
    text = run("explain", simulated_config.store, player)
    assert len(set(bases)) < len(bases)
    assert {text.count(basis) for basis in bases} == {1}


def test_a_list_of_likenesses_says_how_to_choose(small):
    assert "choose by impact and price" in run("similar", small, "Gorse", "--played-since", "any", "--min-sample", 0)
    assert "Nobody here is clearly like for like" in run("similar", small, "Alder", "--team", "owls")


def test_a_figure_without_play_is_never_a_reason(small):
    answer = ask("explain", small, "Fir")
    assert "Next to no play" in answer["features"][1]["basis"]
    assert answer["summary"][-1].endswith("because of low Scoring pace.")
    likenesses = ask("similar", small, "Fir")["similar"]
    assert {trait["feature"] for one in likenesses for trait in one["agree"] + one["differ"]} == {"pace"}


def test_the_chance_of_a_likeness_is_that_of_a_simulation():
    draw = np.random.default_rng(0)
    for _ in range(200):
        gaps, variances = draw.normal(size=4), draw.uniform(0.2, 2, 4)
        within = np.sum(draw.normal(gaps, variances**0.5, (4000, 4)) ** 2, axis=1) < 10
        assert chance_alike(gaps, variances, 10) == pytest.approx(within.mean(), abs=0.05)


def test_the_workbook_holds_everyone_unrounded_with_a_key(small):
    run("export", small, "--out", "all.xlsx")
    book = openpyxl.load_workbook("all.xlsx")
    header, *rows = book["m"].values
    rows = {row[1]: dict(zip(header, row, strict=True)) for row in rows}
    assert list(rows)[:2] == ["H Hazel", "D Dock"]
    assert (len(rows), rows["A Ash"]["Player id"], rows["A Ash"]["Last played"].year) == (8, "00", 2026)
    assert rows["A Ash"]["Errors: scorecard"] == pytest.approx(9.9)
    assert (rows["F Fir"]["Errors: scorecard"], rows["F Fir"]["Errors: estimate"]) == (None, 2)
    assert set(header) <= {row[1] for row in book["Key"].values}


def test_csv_and_parquet_are_one_table_and_take_the_filters(small):
    for name in ("few.csv", "few.parquet"):
        run("export", small, "--out", name, "--shortlist", "auction.csv", "--keeper")
    table = pq.read_table("few.parquet")
    assert table["pace_estimate"].to_pylist() == VALUE[[3, 2, 6], 0].tolist()
    rows = list(csv.DictReader(Path("few.csv").read_text("utf-8-sig").splitlines()))
    assert list(rows[0]) == table.column_names
    assert [float(row["pace_scorecard"]) for row in rows] == table["pace_scorecard"].to_pylist()
    assert [row["listed_Base price"] for row in rows] == ["1,50,00,000", "2 cr", "Unsold"]
    assert table["price_amount"].to_pylist() == [15_000_000, 20_000_000, None]


def test_models_are_joined_into_a_row_per_player(simulated_config):
    run("export", simulated_config.store, "--out", "wide.parquet")
    current = f"{simulated_config.store}/published/current"
    expected = duckdb.sql(
        f"select player_id, max(pc1) filter (model = 'batting'), max(pc1) filter (model = 'bowling') "
        f"from '{current}/players.parquet' group by all order by 1"
    )
    found = duckdb.sql("select player_id, batting_pc1, bowling_pc1 from 'wide.parquet' order by 1")
    assert found.fetchall() == expected.fetchall()


def test_text_stays_text_in_an_export(tmp_path):
    names = ["=1+1", "{=SUM(A1)}", "http://example.invalid", "-2", "007"]
    store = invent_release(tmp_path / "odd", correlated(5, 2), columns={"player": names}, titles=["=A1", "B"]).location
    for name in ("odd.xlsx", "odd.csv"):
        run("export", store, "--out", name)
    book = openpyxl.load_workbook("odd.xlsx")
    assert [cell.value for cell in book["sheet"]["B"][1:]] == names
    cells = [cell for sheet in book for row in sheet.rows for cell in row]
    assert [cell.value for cell in cells if cell.data_type == "f" or cell.hyperlink] == []
    written = [row["player"] for row in csv.DictReader(Path("odd.csv").read_text("utf-8-sig").splitlines())]
    assert written == ["'=1+1", "{=SUM(A1)}", "http://example.invalid", "'-2", "007"]


@pytest.mark.parametrize(
    ("command", "option", "name"),
    [
        ("export", "--players", "meta.csv"),
        ("export", "--register", "people.csv"),
        ("report", "--shortlist", "list.html"),
        ("report", "--retained", "kept.html"),
    ],
)
def test_an_answer_never_replaces_its_own_input(small, command, option, name):
    Path(name).write_text(content := "<table><tr><th>Player<tr><td>D Dock</table>")
    with pytest.raises(ConfigError, match="would be replaced"):
        run(command, small, "--out", name, option, name)
    assert Path(name).read_text() == content


@pytest.mark.parametrize(("out", "message"), [("a.pdf", "End it in"), ("auction.csv", "is your shortlist")])
def test_an_export_that_would_be_wrong_is_refused(small, out, message):
    with pytest.raises(ConfigError, match=message):
        run("export", small, "--out", out, "--shortlist", "auction.csv")


def test_a_release_of_0_1_0_answers_what_it_can():
    [(player, team)] = duckdb.sql(f"select player_id, team from '{OLD_RELEASE}/players.parquet' limit 1").fetchall()
    with pytest.raises(InputError, match=r"no 'impact'.*--by. Choose from: average, strike_rate"):
        run("rank", OLD_RELEASE)
    [(best,)] = duckdb.sql(
        f"select max(value) from '{OLD_RELEASE}/features.parquet' join '{OLD_RELEASE}/players.parquet' "
        "using (model, player_id) where established and feature = 'strike_rate'"
    ).fetchall()
    assert ask("rank", OLD_RELEASE, "--by", "strike_rate")["rankings"][0]["players"][0]["value"] == best
    assert ask("squad", OLD_RELEASE, "--team", team)["roles"]
    assert ask("similar", OLD_RELEASE, player)["similar"]
    assert "Scorecard" in run("explain", OLD_RELEASE, player)
    assert ask("export", OLD_RELEASE, "--out", "old.xlsx")["players"]
    assert Path(ask("report", OLD_RELEASE, "--out", "old.html")["out"]).exists()
