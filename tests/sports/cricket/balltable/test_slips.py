"""Slips in a table of deliveries: those that are mended, and those that keep a match out."""

import copy

import pytest

from eigenscout.errors import InputError
from eigenscout.simulation import write_folder
from tests.site import first
from tests.sports.cricket.balltable import layouts
from tests.sports.cricket.balltable.layouts import (
    COHORT,
    FORMS,
    Read,
    as_csv,
    assert_same,
    differences,
    match_list,
)


@pytest.mark.parametrize("kept", [0, 0.5, 0.9])
def test_an_info_file_that_is_cut_off_keeps_its_match_out(site, matches, kept):
    key, match = next(iter(matches.items()))
    info = layouts.csv2_info(match)
    site.put(f"{key}_info.csv", info[: int(kept * len(info))])
    ours = Read(site.put(f"{key}.csv", as_csv(layouts.csv2({key: match}))))
    assert (ours.matches, [f"{key}_info.csv does not give" in one.detail for one in ours.rejections]) == ({}, [True])


@pytest.mark.parametrize("cut", [3, 60, 170, -1])
def test_no_part_of_a_split_match_counts_until_it_is_whole(site, matches, cut):
    rows, last = layouts.csv2(matches), list(matches)[-1]
    cut += next(at for at, row in enumerate(rows) if row["match_id"] == last) if cut > 0 else 0
    site.settings |= {"sources": [site.drop], "ball_table": COHORT}
    site.put("monday.csv", as_csv(rows[:cut]))
    site.run()
    site.put("tuesday.csv", as_csv(rows[cut:]))
    assert site.run().outcome.release.manifest.inputs.matches == 14
    assert [(row["match_id"], row["check"]) for row in site.quarantined()] == [(last, "split_match")] * 2
    site.put("monday.csv", as_csv(rows))
    assert site.run().outcome.release.manifest.inputs.matches == 15


def test_a_noball_that_is_written_as_byes_is_found_by_the_length_of_its_over(read, site, matches, tmp_path):
    key, match = next(iter(copy.deepcopy(matches).items()))
    over = match["innings"][0]["overs"][2]["deliveries"]
    players = {role: over[0][role] for role in ("batter", "non_striker", "bowler")}
    over.insert(0, players | {"runs": {"batter": 0, "extras": 5, "total": 5}, "extras": {"noballs": 1, "byes": 4}})
    rows = layouts.kaggle_2024({key: match})
    ours = read(as_csv(rows).replace(b"noballsbyes", b"byes"))
    assert_same(ours, Read(write_folder({key: match}, tmp_path / "json")))
    assert len(ours.notes("hidden_noball")) == 1
    end = next(at for at, row in enumerate(rows) if row["extras_type"] == "noballsbyes")
    unfinished = read(as_csv(rows[: end + 1]).replace(b"noballsbyes", b"byes"))
    assert "5 runs as byes count as a legal ball" in unfinished.notes("extras_type")[0]


def with_extras_given_to_the_batter(row):
    return row | {name: row[name] + row["extra_runs"] for name in ("batsman_runs", "total_runs")}


def test_extras_credited_to_the_batter_are_taken_off_again(read, matches, truth):
    late = list(matches)[9:]
    rows = [with_extras_given_to_the_batter(r) if r["match_id"] in late else r for r in layouts.kaggle_2019(matches)]
    assert_same(ours := read(rows), truth)
    assert len(ours.notes("extras_to_batter")) == len(late)


@pytest.mark.parametrize(("number", "flag"), [(3, 1), (3, 0), (1, 1)])
def test_a_super_over_counts_for_nothing_however_it_is_marked(read, matches, truth, number, flag):
    rows = layouts.kaggle_2019(matches)
    over = [row | {"inning": number, "is_super_over": flag} for row in rows[:4]]
    assert_same(ours := read(rows + over), truth)
    assert len(ours.rows("super_over_deliveries")) == 4


def test_repeated_rows_count_once(read, matches, truth):
    rows = layouts.kaggle_2024(matches)
    assert_same(ours := read(rows + rows[:300]), truth)
    assert len(ours.notes("repeated_rows")) == 2


def edit_where(wanted, **cells):
    def edit(rows):
        at = next(at for at, row in enumerate(rows) if wanted(row))
        rows[at] |= cells
        return at + 2

    return edit


def add_third_innings(rows):
    rows += [row | {"inning": 3} for row in rows[:20]]
    return len(rows) - 18


SLIPS = {
    "column 'batsman_runs': 'four' is not a whole number": edit_where(bool, batsman_runs="four"),
    "column 'batsman_runs': an empty cell is not": edit_where(bool, batsman_runs=""),
    "column 'over': 'x' is not the number of an over": edit_where(bool, over="x"),
    "column 'bowler': an empty cell does not name": edit_where(bool, bowler=""),
    "column 'extras_type': 'overthrow' is none of": edit_where(lambda row: row["extra_runs"], extras_type="overthrow"),
    "does not say which extras": edit_where(lambda row: row["extra_runs"], extras_type=""),
    "is credited to the batter on a wide": edit_where(lambda row: row["extras_type"] == "wides", batsman_runs=1),
    "'Nobody' is neither the batter nor": edit_where(
        lambda r: r["dismissal_kind"] == "caught", player_dismissed="Nobody"
    ),
    "so it is no super over": add_third_innings,
}


@pytest.mark.parametrize("cause", SLIPS)
def test_a_slip_keeps_out_its_match_and_names_its_row(read, matches, truth, cause):
    rows = layouts.kaggle_2024(matches)
    row = SLIPS[cause](rows)
    ours = read(rows)
    [rejection] = ours.rejections
    assert cause in rejection.detail
    assert rejection.detail.startswith((f"row {row}, innings {rows[row - 2]['inning']},", f"row {row}:"))
    assert rejection.match_id == rows[row - 2]["match_id"]
    assert {key for key, _, _ in differences(ours.figures(), truth.figures())} == {rejection.match_id}


def test_a_row_of_no_match_keeps_out_the_whole_file(read, matches):
    rows = layouts.kaggle_2024(matches)
    rows[500]["match_id"] = ""
    assert not (ours := read(rows)).matches
    assert "row 502, column 'match_id': a delivery has no match" in ours.rejections[0].detail


@pytest.mark.parametrize("name", ["deliveries.csv.gz", "deliveries.parquet"])
def test_a_file_that_is_cut_off_gives_no_match(read, matches, name):
    ours = read(FORMS[name](layouts.kaggle_2024(matches))[:-500], name)
    assert (ours.matches, ["cut off or damaged" in one.detail for one in ours.rejections]) == ({}, [True])


def test_dates_that_could_be_read_two_ways_wait_for_a_setting(read, matches):
    rows, listed = layouts.kaggle_2024(matches), [row | {"date": "03/04/2024"} for row in match_list(matches)]
    assert "Set `date_order`" in read(rows, listed=listed).rejections[0].detail
    ours = read(rows, listed=listed, ball_table=COHORT | {"date_order": "day-first"})
    assert {str(match.day) for match in ours.matches.values()} == {"2024-04-03"}


def test_a_table_passes_the_gates_that_json_does(site, league):
    matches = copy.deepcopy(first(league, 15))
    key = next(iter(matches))
    del matches[key]["innings"][0]["overs"][1]
    site.put("deliveries.csv", as_csv(layouts.kaggle_2024(matches)))
    site.put("matches.csv", as_csv(match_list(matches)))
    assert site.run(sources=[site.drop], ball_table=COHORT).outcome.release.manifest.inputs.matches == 14
    assert (key, "over_numbers") in [(row["match_id"], row["check"]) for row in site.quarantined()]


def test_a_folder_of_other_tables_says_why_nothing_was_read(site):
    site.put("squad.csv", b"player,age\nAda,21\n")
    with pytest.raises(InputError, match=r"Nothing was read from drop\. squad\.csv has no columns for the batter"):
        site.run(sources=[site.drop])
