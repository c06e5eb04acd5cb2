"""Match tables as providers export them: the right totals, or a message that names the cause."""

import io
from contextlib import nullcontext
from datetime import date

import pandas as pd
import pyarrow as pa
import pytest

from eigenscout import pipeline
from eigenscout.config import parse_config
from eigenscout.errors import ConfigError, InputError
from eigenscout.publish.release import open_release
from eigenscout.sports.matchtable.appearances import TEXT
from eigenscout.sports.matchtable.players import Players
from eigenscout.store import Store

HEADER = "match,date,player,pts,ast\n"


def week(number, *, match=None, day=None, points=None):
    """Orla scores 11 in week 1, 12 in week 2 and so on, Tomas 10 more and Ines 20 more."""
    points = points or [10 + number, 20 + number, 30 + number]
    rows = zip(("Orla", "Tomas", "Ines"), points, (number, 4 + number, 9 - number), strict=True)
    return "".join(f"{match or number},{day or f'2025-04-0{number}'},{who},{pts},{ast}\n" for who, pts, ast in rows)


class Provider:
    def __init__(self, folder):
        self.folder = folder
        (folder / "in").mkdir()
        self.columns = {"player": "player", "match": "match", "date": "date"}
        self.model = {"features": {"pts": {"sum": "pts"}, "ast": {"sum": "ast"}}}
        self.settings = {"sources": "in", "store": "store", "match_table": self.columns, "models": {"m": self.model}}

    def run(self, **files):
        """Each player's points."""
        for name, text in files.items():
            (self.folder / "in" / f"{name}.csv").write_text(text, encoding="utf-8")
        pipeline.run(parse_config(self.settings, folder=self.folder), date(2026, 12, 31))
        return self.figure("pts")

    def table(self, name):
        return open_release(Store(str(self.folder / self.settings["store"]))).table(name).to_pandas()

    def figure(self, feature):
        return self.table("features").query("feature == @feature").set_index("player_id")["raw"].to_dict()

    def said(self, outcome):
        return "\n".join(self.table("quality").query("outcome == @outcome")["detail"])


@pytest.fixture
def provider(tmp_path):
    return Provider(tmp_path)


def numbered(*names, match=1):
    rows = (
        f"{match},2025-04-0{match},{number},{name},{3 * at + match},{at % 2}\n"
        for at, (number, name) in enumerate(names)
    )
    return "match,date,id,player,pts,ast\n" + "".join(rows)


@pytest.mark.parametrize("is_first_file_gone", [False, True])
def test_ids_that_change_hands_stop_the_run(provider, is_first_file_gone):
    provider.columns |= {"player": "id", "name": "player"}
    first = numbered((1, "Rohit Sharma"), (2, "Mohit Sharma"), (3, "Ines Valdor"), (4, "Kemi Adisa"))
    second = numbered((2, "Rohit Sharma"), (1, "Mohit Sharma"), (3, "Ines Valdor"), (4, "Pavel Orlik"), match=2)
    provider.run(a=first)
    if is_first_file_gone:
        (provider.folder / "in/a.csv").unlink()
    with pytest.raises(InputError, match=r"3 of the 4 player ids.*1 \(Mohit Sharma / Rohit Sharma\).*by_name = true"):
        provider.run(b=second)
    provider.columns["by_name"] = True
    assert provider.run() == {
        "Rohit Sharma": 3,
        "Mohit Sharma": 9,
        "Ines Valdor": 15,
        "Kemi Adisa": 10,
        "Pavel Orlik": 11,
    }


def test_a_respelt_or_declared_name_keeps_its_player(provider):
    provider.columns |= {"player": "id", "name": "player", "renamed": 3}
    first = numbered((1, "Đorđe Petrović"), (2, "Max Kinsey"), (3, "Ines Valdor"))
    second = numbered((1, "Djordje Petrovic"), (2, "Max Kinsey-Wells"), (3, "Ines Okafor"), match=2)
    assert provider.run(a=first, b=second) == {"1": 3, "2": 9, "3": 15}
    assert "Max Kinsey / Max Kinsey-Wells" in provider.said("noted")


@pytest.mark.parametrize(
    ("one", "other", "are_one"),
    [
        ("Rohit Sharma", "Rahul Sharma", False),
        ("Rohit Sharma", "Mohit Sharma", False),
        ("Tom Curran", "Sam Curran", False),
        ("MS Dhoni", "Mahendra Singh Dhoni", True),
        ("Ben White", "Benjamin White", True),
        ("Son Heung-min", "Heungmin Son", True),
    ],
)
def test_a_shared_surname_does_not_make_one_player(one, other, are_one):
    rows = pa.table({"player_id": pa.array(["1", "1"], TEXT), "player": pa.array([one, other], TEXT)})
    with nullcontext() if are_one else pytest.raises(InputError, match="names change"):
        assert [finding.check for finding in Players(rows, ()).review(slice(2))] == ["respelt_names"]


def test_players_without_an_id_go_by_name(provider):
    provider.columns |= {"player": "id", "name": "player"}
    first, second = numbered((17, "Orla"), (0, "Tomas"), (0, "Ines")), numbered((17, "Orla"), ("", "Ines"), match=2)
    assert provider.run(a=first, b=second) == {"17": 3, "Tomas": 4, "Ines": 12}
    with pytest.raises(InputError, match=r"an id in some rows and none in others.*Tomas \(52\)"):
        provider.run(c=numbered((17, "Orla"), (52, "Tomas"), match=3))


def test_names_that_differ_in_their_accents_are_pointed_out(provider):
    points = provider.run(a=HEADER + week(1) + week(2).replace("Ines", "Inés"))
    assert (points["Ines"], points["Inés"]) == (31, 32)
    assert "taken for several players: ines (ines / inés)" in provider.said("noted")


def test_first_and_second_names(provider):
    provider.columns["player"] = ["first", "second"]
    text = "match,date,first,second,pts,ast\n1,2025-04-01,Orla,Fenwick,3,1\n1,2025-04-01,Orla,Valdor,5,0\n"
    assert provider.run(a=text) == {"Orla Fenwick": 3, "Orla Valdor": 5}


def test_overs_and_times(provider):
    provider.model["features"] = {"pts": {"sum": "runs", "per": "overs"}, "time": {"sum": "min"}}
    provider.run(
        a="match,date,player,overs,runs,min\n"
        "1,2025-04-01,Orla,0.3,9,30:30\n1,2025-04-01,Ines,3.5,23,12:15\n"
        "2,2025-04-08,Orla,0.3,3,10\n2,2025-04-08,Ines,2.1,13,0:45\n"
        "3,2025-04-09,Orla,3.83,20,1\n"
    )
    assert provider.figure("pts") == pytest.approx({"Orla": 12, "Ines": 6})
    assert provider.figure("time") == {"Orla": 40.5, "Ines": 13}
    assert "row 6, column 'overs': 3.83 is not overs and balls" in provider.said("quarantined")


def test_a_short_row_keeps_its_match_out(provider):
    text = "match,date,player,xg,pts,ast\n" + week(1) + week(2).replace("\n", ",0\n")
    assert provider.run(a=text) == {"Orla": 2, "Tomas": 6, "Ines": 7}
    assert "row 2: 5 cells under a header of 6" in provider.said("quarantined")


def test_a_short_row_whose_id_has_moved_keeps_its_file_out(provider):
    text = "player,team,match,date,pts,ast\nOrla,A,2,2025-04-02,1,1\nInes,2,2025-04-02,5,1\nTomas,B,2,2025-04-02,1,1\n"
    assert provider.run(a=HEADER + week(1), b=text) == {"Orla": 11, "Tomas": 21, "Ines": 31}
    assert "row 3: 5 cells" in provider.said("quarantined")


def test_identical_rows_count_once(provider):
    assert provider.run(a=HEADER + week(1) + week(2) + week(1)) == {"Orla": 23, "Tomas": 43, "Ines": 63}
    assert "Left out row 8, 9, 10: the same cells as an earlier row" in provider.said("noted")


@pytest.mark.parametrize("cells", ["Inactive,Inactive", "sub,-", "DNP - Rest,", "Family reasons,Family reasons"])
def test_a_player_who_took_no_part(provider, cells):
    text = HEADER + week(1) + week(2).replace("32,7", cells)
    assert provider.run(a=text) == {"Orla": 23, "Tomas": 43, "Ines": 31}
    assert provider.table("players").set_index("player")["balls"].to_dict() == {"Orla": 2, "Tomas": 2, "Ines": 1}


def test_unrelated_files_are_passed_over(provider):
    forecasts = {f"forecast{n}": "id,guess\n1,2.5\n2,3.5\n" for n in range(3)}
    with pytest.raises(InputError, match=r"forecast2\.csv: no column 'player' or 'match', only id, guess"):
        provider.run(**forecasts)
    assert provider.run(round1=HEADER + week(1))["Orla"] == 11
    assert not provider.said("quarantined")

    provider.run(round2=HEADER.replace("player", "athlete") + week(2))
    assert "no column 'player'" in provider.said("quarantined")


def test_rounds_without_dates(provider):
    provider.columns["match"] = ["season", "week"]
    del provider.columns["date"]
    with pytest.raises(ConfigError, match="rounds = "):
        provider.run()
    provider.columns["rounds"] = {"round": "week", "season": "season", "first": date(2024, 9, 5)}
    text = "season,week,player,pts,ast\n2024,1,Orla,20,1\n2024,1,Ines,11,7\n2025,Week 3,Orla,6,2\n"
    assert provider.run(a=text) == {"Orla": 26, "Ines": 11}
    assert set(provider.table("players")["as_of"]) == {date(2025, 9, 19)}


def test_dates_from_a_table_of_matches(provider):
    provider.columns["matches"] = "in/fixtures.csv"
    text = pd.read_csv(io.StringIO(HEADER + week(1) + week(2))).drop(columns="date").to_csv(index=False)
    assert provider.run(a=text, fixtures="id,date\n001,2025-04-01\n002,\n")["Orla"] == 11
    assert "fixtures.csv has no date for match 2" in provider.said("quarantined")
    assert provider.run(fixtures="id,date\n001,2025-04-01\n002,2025-05-06\n")["Orla"] == 23
    assert set(provider.table("players")["as_of"]) == {date(2025, 5, 6)}


POSTPONED = "".join(f"2,2025-04-02,{who},0,0\n" for who in ("Orla", "Tomas", "Ines"))


@pytest.mark.parametrize("order", [["a", "b"], ["b", "a"], ["both"]])
def test_a_postponed_match_replaces_its_placeholder(provider, order):
    files = {"a": week(1) + POSTPONED, "b": week(2, day="2025-08-09")}
    files["both"] = files["a"] + files["b"]
    for name in order:
        points = provider.run(**{name: HEADER + files[name]})
    assert points == {"Orla": 23, "Tomas": 43, "Ines": 63}
    assert not provider.said("quarantined")


def test_last_weeks_id_on_this_weeks_file(provider):
    provider.run(week1=HEADER + week(1), week2=HEADER + week(2))
    assert provider.run(week3=HEADER + week(3, match=2))["Orla"] == 23
    assert "correct the id" in provider.said("quarantined")
    assert provider.run(week3=HEADER + week(3))["Orla"] == 36


def test_last_weeks_number_where_rounds_give_the_dates(provider):
    provider.columns |= {"date": None, "rounds": {"round": "match", "first": date(2025, 4, 1)}}
    provider.run(w1=HEADER + week(1), w2=HEADER + week(2))
    assert provider.run(w3=HEADER + week(3, match=2))["Orla"] == 11 + 12
    assert "other figures for most of its players in w2.csv" in provider.said("quarantined")
    assert provider.run(w3=HEADER + week(3), w4=HEADER + week(2, points=[2, 22, 32]))["Orla"] == 11 + 2 + 13


def test_ids_that_have_lost_their_zeros(provider):
    provider.columns |= {"player": "id", "name": "player"}
    provider.settings["exclude_matches"] = "003"
    text = "match,date,id,player,pts,ast\n001,2025-04-01,007,Orla,1,1\n001,2025-04-01,010,Ines,2,0\n"
    provider.run(export=text + "003,2025-04-03,007,Orla,50,1\n")
    points = provider.run(resaved=text.replace("001,", "1,").replace(",007", ",7").replace(",010", ",10"))
    assert sorted(points.values()) == [1, 2]


@pytest.mark.parametrize(("file", "kept"), [("b", 12), ("b", 21), ("a", 21)])
def test_a_file_with_part_of_a_match(provider, file, kept):
    rows = [f"1,2025-04-01,P{n},{n},{n % 3}\n" for n in range(22)]
    whole = provider.run(a=HEADER + "".join(rows))
    assert provider.run(**{file: HEADER + "".join(rows[:kept])}) == whole == {f"P{n}": n for n in range(22)}
    assert f"had 22 players in a.csv, and has {kept} of them here" in provider.said("quarantined")


def test_a_player_may_give_way_to_another_who_takes_over_the_figures(provider):
    match = HEADER + week(1)
    provider.run(a=match)
    assert provider.run(b=match.replace("Ines,31,8", "Kemi,0,0")) == {"Orla": 11, "Tomas": 21, "Ines": 31}
    assert "Ines" in provider.run(b=match.replace("Ines,31,8", "Kemi,5,2"))
    assert provider.run(b=match.replace("Ines", "Kemi")) == {"Orla": 11, "Tomas": 21, "Kemi": 31}


def test_fractions_in_one_file_and_percentages_in_another_stop_the_run(provider):
    provider.run(a=HEADER + week(1, points=["45%", "60%", "112%"]))
    pd.read_csv(io.StringIO(HEADER + week(2, points=[0.25, 0.5, 1.1]))).to_excel(
        provider.folder / "in/b.xlsx", index=False
    )
    with pytest.raises(InputError, match=r"'pts' averages 0.617 in b.xlsx and 72.3 in a.csv"):
        provider.run()
    assert provider.run(a=HEADER + week(1, points=[0.45, 0.6, 1.12])) == pytest.approx(
        {"Orla": 0.7, "Tomas": 1.1, "Ines": 2.22}
    )


def test_a_match_of_low_figures_is_not_taken_for_fractions(provider):
    assert provider.run(a=HEADER + week(1, points=[2, 3, 9]), b=HEADER + week(2, points=[0.5, 0, 0.25]))["Orla"] == 2.5


def test_an_id_and_a_figure_mended_in_one_save(provider):
    rows = "".join(f"1O,2025-04-01,P{n},{n + 10},{n % 3}\n" for n in range(22))
    provider.run(a=HEADER + rows)
    points = provider.run(a=HEADER + rows.replace("1O,", "10,").replace("P5,15", "P5,16"))
    assert points == {f"P{n}": n + 10 for n in range(22)} | {"P5": 16}


def test_another_column_in_an_old_export_undoes_no_correction(provider):
    provider.run(season=HEADER + week(1) + week(2))
    provider.run(fix=HEADER + week(1, points=[15, 21, 31]))
    assert (
        provider.run(season=HEADER.replace("ast", "ast,xg") + (week(1) + week(2)).replace("\n", ",0.5\n"))["Orla"] == 27
    )
