"""One file of many matches: what is admitted, what is kept out, and why."""

import pickle
from datetime import date
from math import nan
from types import SimpleNamespace

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from eigenscout.config import parse_config
from eigenscout.core.matches import Match, Reading
from eigenscout.errors import ConfigError, InputError
from eigenscout.sports.matchtable.appearances import statistics_of
from eigenscout.sports.matchtable.sport import MatchTables

FILE = """match,date,player,minutes,goals,xg,note
m1,2025-08-16,Rao,90,1,0.45,
m1,2025-08-16,Cole,78,0,0.1,booked
m2,2025-08-23,Rao,90,2,1.35,
m2,2025-08-23,Cole,64,1,0.8,
"""
FEATURES = {"scoring": {"sum": "goals", "per": "minutes"}}


def sport(features=FEATURES, **settings):
    columns = {"player": "player", "match": "match", "date": "date"}
    return MatchTables(parse_config({"match_table": columns | settings, "models": {"m": {"features": features}}}))


def files_of(texts):
    return [SimpleNamespace(name=f"{n}.csv", read=text.encode) for n, text in enumerate(texts)]


def read(*texts, **settings):
    [reading] = sport(**settings).read_files(files_of(texts))
    return reading


def digests(reading):
    assert not reading.rejections
    return {match.id: match.digest for match in reading.matches}


def test_every_statistic_is_stored_whether_or_not_a_model_uses_it():
    reading = read(FILE)
    rows = reading.tables["appearances"]
    assert [(match.id, match.day) for match in reading.matches] == [
        ("m1", date(2025, 8, 16)),
        ("m2", date(2025, 8, 23)),
    ]
    assert rows["match"].to_pylist() == [0, 0, 1, 1]
    assert rows["player_id"].to_pylist() == ["Cole", "Rao", "Cole", "Rao"]
    assert_array_equal(statistics_of(rows, ["XG"])["XG"], [0.1, 0.45, 0.8, 1.35])


def test_files_with_other_columns_share_one_schema():
    other = "Goals;Saves;Minutes;Player;Date;Match\n0;4;90;Wei;30.08.2025;m3\n"
    assert read(FILE).tables["appearances"].schema == read(other).tables["appearances"].schema
    columns = statistics_of(read(FILE, other).tables["appearances"], ["goals", "saves"])
    assert_array_equal(columns["goals"], [0, 1, 1, 2, 0])
    assert_array_equal(columns["saves"], [nan, nan, nan, nan, 4])


@pytest.mark.parametrize("match", ["match", ["date", "match"]])
def test_a_file_saved_another_way_holds_the_same_versions(match):
    resaved = """Round-up

Sl.No;XG;Goals;Minutes;Player;Date;Match;Saves
1;0,8;1;64;Cole;23/08/2025;m2;
2;0,45;1;90;Rao;16/08/2025;m1;
3;1,35;2;90;Rao;23/08/2025;m2;
4;0,10;0;78;Cole;16/08/2025;m1;
5;2,7;4;322;Total;;;
"""
    assert digests(read(resaved, match=match)) == digests(read(FILE, match=match))
    assert [note.detail for one in read(resaved).matches for note in one.notes] == ["Row 8 is a totals row."]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.randoms(use_true_random=True), st.integers(1, 4), st.sampled_from([",", ";", "\t"]), st.booleans())
def test_no_way_of_saving_makes_a_correction(random, digits, delimiter, has_more):
    """Rows and columns in any order, ids with any zeros, rows repeated, and a column that no model uses."""
    clean = [
        {
            "match": match,
            "date": f"2025-08-1{match}",
            "player": player,
            "minutes": 9 * player,
            "goals": match * player % 4,
        }
        for match in (1, 2, 3)
        for player in range(1, 9)
    ]
    saved = [row | {key: f"{row[key]:0{digits}}" for key in ("match", "player")} for row in clean]
    saved = pd.DataFrame(random.sample(saved + random.sample(saved, 3), len(saved) + 3))
    saved = (saved.assign(xg=0.5) if has_more else saved).sample(frac=1, axis=1, random_state=random.randrange(99))

    def versions(frame, sep):
        return [(one.id, one.figures_digest, one.outline) for one in read(frame.to_csv(index=False, sep=sep)).matches]

    assert len(versions(saved, delimiter)) == 3
    assert versions(saved, delimiter) == versions(pd.DataFrame(clean), ",")


def test_many_rows_are_read_a_part_at_a_time(monkeypatch):
    texts = [FILE.replace("m1", f"a{n}").replace("m2", f"b{n}") for n in range(3)] + [""]
    whole = read(*texts)
    monkeypatch.setattr("eigenscout.sports.matchtable.reading._SEGMENT_ROWS", 5)
    first, second = sport().read_files(files_of(texts))
    assert [*first.matches, *second.matches] == whole.matches
    assert [*first.rejections, *second.rejections] == whole.rejections
    assert second.tables["figures"].select(["match", "figure goals"]).to_pydict() == {
        "match": [0, 0, 1, 1],
        "figure goals": [0, 1, 1, 2],
    }


def test_any_changed_figure_makes_a_new_version_of_its_match_alone():
    before, after = digests(read(FILE)), digests(read(FILE.replace("1.35", "1.36")))
    assert before["m1"] == after["m1"]
    assert before["m2"] != after["m2"]


@pytest.mark.parametrize(
    ("row", "detail"),
    [
        ("m2,2025-08-23,Cole,64,one,0.8,", "row 5, column 'goals': 'one' is not a number"),
        ("m2,2025-08-23,,64,1,0.8,", "row 5, column 'player': the player is missing"),
        ("m2,2025-08-32,Cole,64,1,0.8,", "row 5, column 'date': '2025-08-32' is not a date"),
        ("m2,2025-08-24,Cole,64,1,0.8,", "row 5: the date 2025-08-24 differs from 2025-08-23 in row 4"),
        ("m2,2025-08-23,RAO,64,1,0.8,", "rows 4 and 5, column 'player': 'Rao' is in the match twice"),
    ],
)
def test_a_bad_row_keeps_out_its_whole_match_and_no_other(row, detail):
    reading = read(FILE.replace("m2,2025-08-23,Cole,64,1,0.8,", row))
    [rejection] = reading.rejections
    assert (rejection.file, rejection.match_id, rejection.day) == ("0.csv", "m2", date(2025, 8, 23))
    assert detail in rejection.detail
    assert [match.id for match in reading.matches] == ["m1"]
    assert len(reading.tables["appearances"]) == 2


def test_a_bad_cell_that_no_model_uses_is_only_noted():
    reading = read(FILE.replace("0.8", "O.8"))
    assert not reading.rejections
    assert not reading.matches[0].notes
    assert "row 5, column 'xg': 'O.8' is not a number" in reading.matches[1].notes[0].detail


@pytest.mark.parametrize(
    ("text", "detail"),
    [
        (FILE.replace("m2,2025-08-23,Cole", ",2025-08-23,Cole"), "row 5, column 'match' is empty"),
        (FILE.replace("goals", "goal"), "no column 'goals'. Did you mean 'goal'"),
        (FILE.replace("2025-08-16", "03/04/2025"), "date_order"),
        (FILE.replace("m2", "2.02508E+11"), "row 4, column 'match': a spreadsheet has rounded the id"),
        ("", "is empty"),
    ],
)
def test_a_fault_of_no_one_match_keeps_out_its_file_and_no_other(text, detail):
    reading = read(text, FILE)
    [rejection] = reading.rejections
    assert (rejection.file, rejection.match_id) == ("0.csv", None)
    assert detail in rejection.detail
    assert [match.file for match in reading.matches] == ["1.csv", "1.csv"]


def test_a_file_without_rows_is_passed_over():
    reading = read(FILE.partition("\n")[0])
    assert (reading.matches, reading.rejections) == ([], [])
    assert reading.skipped == ["Passed over 0.csv: no rows under the header."]


def test_rows_as_0_1_0_stored_them_give_what_reading_gives():
    """It kept plain strings, ids with their zeros, overs as written, and players in the order of those ids."""
    features = {"economy": {"sum": "runs", "per": "overs"}}
    rows = {"match": pa.array([0, 0], pa.int32()), "player_id": ["02", "10"], "player": ["02", "10"]}
    rows |= {"team": pa.nulls(2, pa.string()), "headers": ["overs\nruns"] * 2, "statistics": [[3.3, 21], [4.0, 30]]}
    old = Match("007", "old digest", "0.csv", date(2025, 8, 16), date(2025, 8, 16))
    upgraded = sport(features).rederive(Reading([old], {"appearances": pa.table(rows)}, []))

    fresh = read("match,date,player,overs,runs\n007,2025-08-16,02,3.3,21\n007,2025-08-16,10,4,30\n", features=features)
    assert upgraded.matches == fresh.matches
    assert upgraded.matches[0].id == "7"
    assert upgraded.tables["figures"]["figure overs"].to_pylist() == [4, 3.5]
    for name, table in fresh.tables.items():
        assert (upgraded.tables[name].schema, upgraded.tables[name].to_pydict()) == (table.schema, table.to_pydict())


def test_a_misspelt_column_of_overs_is_refused():
    text, features = "match,date,player,spell\n1,2025-08-16,Rao,3.3\n", {"bowled": {"sum": "spell"}}
    assert read(text, features=features, overs="Spell").tables["figures"]["figure spell"].to_pylist() == [3.5]
    [rejection] = read(text, features=features, overs="spel").rejections
    assert "no column 'spel'. Did you mean 'spell'" in rejection.detail
    assert not read(text, features=features, overs=["spell", "late"], optional="late").rejections


def test_an_optional_column_may_be_absent():
    assert len(digests(read(FILE, features={"saves": {"sum": "saves"}}, optional="Saves"))) == 2


def test_only_the_key_columns_bind_a_store():
    plain = sport()
    for changed in (sport(date_order="day-first"), sport({"xg": {"mean": "xg"}})):
        assert changed.id_scheme == plain.id_scheme
        assert changed.reading_rules != plain.reading_rules
    assert sport(player="id").id_scheme != plain.id_scheme
    assert pickle.loads(pickle.dumps(plain)).id_scheme == plain.id_scheme


def test_the_columns_of_a_query_that_identify_a_match():
    assert sport(match=["season", "match no"]).match_columns(["MATCH_NO", "x", "Season"]) == ["Season", "MATCH_NO"]
    with pytest.raises(InputError, match=r"no column 'match'\. Did you mean 'match_id'"):
        sport().match_columns(["match_id"])


def test_choosing_files():
    names = ["a.CSV", "README.txt", "b.xlsx", "logo.png", "old/c.parquet"]
    assert sport().choose_files(names, "drop") == ["a.CSV", "b.xlsx", "old/c.parquet"]
    assert sport().choose_files(["README.md"], "drop") == []
    with pytest.raises(InputError, match="drop holds no table"):
        sport().choose_files(["1.json"], "drop")


@pytest.mark.parametrize("formula", [{}, {"sum": "a", "mean": "b"}, {"mean": "a", "per": "b"}, {"per": "b"}])
def test_a_formula_is_a_sum_a_mean_or_a_ratio(formula):
    with pytest.raises(ConfigError, match=r"models.m.features.x: write \{sum"):
        sport({"x": formula})
