"""Tables of deliveries against the JSON of the same simulated matches."""

import copy
import gzip
import io
import random
import tomllib
import zipfile
from itertools import chain

import pandas as pd
import pytest

from eigenscout.errors import ConfigError, InputError, ValidationError
from eigenscout.ingest import parsing
from eigenscout.ingest.entries import list_file
from eigenscout.simulation import write_folder
from eigenscout.sports.cricket.balltable import grouping, opening
from eigenscout.sports.cricket.balltable.draft import draft_ball_table
from tests.site import first
from tests.sports.cricket.balltable import layouts
from tests.sports.cricket.balltable.layouts import COHORT, Read, as_csv, differences, match_list


@pytest.fixture(scope="module")
def matches(league):
    return first(league, 15)


@pytest.fixture(scope="module")
def truth(matches, tmp_path_factory):
    return Read(write_folder(matches, tmp_path_factory.mktemp("json")))


@pytest.fixture
def read(site, matches):
    def read(rows, name="deliveries.csv", listed=None, **settings):
        site.put("matches.csv", as_csv(listed or match_list(matches)))
        return Read(site.put(name, rows if isinstance(rows, bytes) else as_csv(rows)), **settings)

    return read


def assert_same(ours, truth):
    assert not ours.rejections
    assert not differences(ours.figures(), truth.figures())
    for key, match in truth.matches.items():
        assert (ours.matches[key].day, ours.matches[key].season) == (match.day, match.season)
        assert ours.matches[key].play_digests == match.play_digests


@pytest.mark.parametrize("layout", ["csv2", "cricketdata", "kaggle_2019", "kaggle_2020", "kaggle_2022", "kaggle_2024"])
def test_each_preset_gives_the_figures_of_the_json(read, matches, truth, layout):
    assert_same(read(getattr(layouts, layout)(matches)), truth)


def saved(rows, method, **options):
    getattr(pd.read_csv(io.BytesIO(as_csv(rows))), method)(content := io.BytesIO(), index=False, **options)
    return content.getvalue()


def zipped(content):
    with zipfile.ZipFile(archive := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as files:
        files.writestr("deliveries.csv", content)
    return archive.getvalue()


FORMS = {
    "deliveries.csv.gz": lambda rows: gzip.compress(as_csv(rows)),
    "deliveries.csv.zip": lambda rows: zipped(as_csv(rows)),
    "deliveries.parquet": lambda rows: saved(rows, "to_parquet"),
    "deliveries.xlsx": lambda rows: saved(rows, "to_excel"),
    "floats.csv": lambda rows: saved(rows, "to_csv"),
    "german.csv": lambda rows: saved(rows, "to_csv", sep=";", decimal=",", encoding="utf-8-sig"),
    "unicode.txt": lambda rows: saved(rows, "to_csv", sep="\t", encoding="utf-16"),
    "titled.csv": lambda rows: b"Deliveries, 2024\n\n" + as_csv(rows),
    "joined.csv": lambda rows: as_csv(rows[:700]) + b"\r\n" + as_csv(rows[700:]),
}


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize("layout", ["csv2", "kaggle_2024"])
def test_how_a_table_is_saved_makes_no_difference(read, matches, layout, name):
    rows = getattr(layouts, layout)(dict(list(matches.items())[:4]))
    plain, other = read(rows), read(FORMS[name](rows), name)
    assert not other.rejections
    assert [one.digest for one in other.matches.values()] == [one.digest for one in plain.matches.values()]


def test_the_tenth_delivery_stays_last_when_saved_as_a_number(read, matches):
    rows = layouts.csv2(matches)
    end = next(at for at, row in enumerate(rows) if row["ball"] == "1.1")
    wide = rows[0] | {"runs_off_bat": 0, "extras": 1, "wides": 1, "byes": "", "legbyes": "", "noballs": ""}
    over = [wide | {"wicket_type": "", "player_dismissed": ""}] * (10 - end) + rows[:end]
    rows = [row | {"ball": f"0.{nth}"} for nth, row in enumerate(over, start=1)] + rows[end:]
    assert read(saved(rows, "to_csv"), "floats.csv").rows("deliveries") == read(rows).rows("deliveries")


@pytest.mark.parametrize("name", ["deliveries.csv.gz", "deliveries.parquet"])
@pytest.mark.parametrize("seed", [None, 1])
def test_a_long_table_is_read_in_pieces_whatever_its_order(read, matches, truth, monkeypatch, name, seed):
    monkeypatch.setattr(grouping, "PIECE_ROWS", 600)
    monkeypatch.setattr(grouping, "HELD_ROWS", 1300)
    monkeypatch.setattr(opening, "BATCH_ROWS", 500)
    monkeypatch.setattr(opening, "_BLOCK_BYTES", 1 << 16)
    monkeypatch.setattr("eigenscout.sports.cricket.balltable.reading.PIECE_ROWS", 600)
    rows = layouts.kaggle_2019(matches)
    if seed:
        random.Random(seed).shuffle(rows)
    ours = read(FORMS[name](rows), name)
    assert_same(ours, truth)
    assert max(len(reading.matches) for reading in ours.readings) <= 4


@pytest.mark.parametrize("seed", [None, 1])
def test_the_shares_of_a_parquet_file_hold_each_match_once(site, matches, monkeypatch, seed):
    monkeypatch.setattr(grouping, "PIECE_ROWS", 600)
    monkeypatch.setattr(grouping, "HELD_ROWS", 1300)
    monkeypatch.setattr(opening, "BATCH_ROWS", 300)
    rows = layouts.csv2(matches)
    if seed:
        random.Random(seed).shuffle(rows)
    whole = Read(file := site.put("deliveries.parquet", saved(rows, "to_parquet", row_group_size=450)))
    shares = [
        [match.digest for reading in whole.sport.read_files([entry]) for match in reading.matches]
        for entry in (list_file(file, file.name)._replace(share=(number, 3)) for number in range(3))
    ]
    assert all(shares)
    assert sorted(chain(*shares)) == sorted(match.digest for match in whole.matches.values())
    assert len(whole.matches) == 15


def test_numbered_parts_are_one_table(site, matches, truth):
    rows = pd.read_csv(io.BytesIO(as_csv(layouts.csv2(matches))), dtype=str)
    site.drop.mkdir()
    for number, first_row in enumerate(range(0, len(rows), 1000)):
        rows[first_row : first_row + 1000].to_parquet(site.drop / f"part-{number:05}-9f3c-c000.snappy.parquet")
    assert_same(Read(site.drop), truth)


def test_a_file_that_several_processes_share_is_admitted_or_refused_once(site, matches, monkeypatch):
    monkeypatch.setattr(parsing, "POOL_FROM_BYTES", 0)
    monkeypatch.setattr(parsing, "CHUNK_BYTES", 10_000)
    site.put("deliveries.parquet", content := saved(layouts.csv2(matches), "to_parquet"))
    site.put("more.parquet", content[:-100])
    assert len(site.run(sources=[site.drop], ball_table=COHORT).changes.added) == 15
    assert len(site.quarantined()) == 1


def test_csv2_with_its_info_files_publishes_what_the_json_does(site, matches, rebuild):
    with zipfile.ZipFile(site.archive, "w") as archive:
        archive.writestr("all_matches.csv", as_csv(layouts.csv2(matches)))
        for key, match in matches.items():
            archive.writestr(f"{key}.csv", as_csv(layouts.csv2({key: match})))
            archive.writestr(f"{key}_info.csv", layouts.csv2_info(match))
    assert "from Cricsheet" in site.run().outcome.release.manifest.credit
    ours, theirs = site.figures(), rebuild(matches).figures()
    for table in ("batting", "bowling", "scores", "features"):
        assert ours[f"{table}.parquet"] == theirs[f"{table}.parquet"], table


@pytest.mark.parametrize("kept", [0, 0.5, 0.9])
def test_an_info_file_that_is_cut_off_keeps_its_match_out(site, matches, kept):
    key, match = next(iter(matches.items()))
    info = layouts.csv2_info(match)
    site.put(f"{key}_info.csv", info[: int(kept * len(info))])
    ours = Read(site.put(f"{key}.csv", as_csv(layouts.csv2({key: match}))))
    assert (ours.matches, [f"{key}_info.csv does not give" in one.detail for one in ours.rejections]) == ({}, [True])


def test_a_match_in_a_table_and_in_json_counts_once(site, matches, rebuild, league):
    register = [{"identifier": player.id, "name": player.name} for player in league.players]
    renumbered = {str(number): match for number, match in enumerate(list(matches.values())[5:], start=1)}
    rows = layouts.kaggle_2019(renumbered)
    slip = next(row for row in rows if row["batsman_runs"] == 1 and not row["extra_runs"])
    slip |= {"batsman_runs": 2, "total_runs": 2}
    site.put("deliveries.csv", as_csv(rows))
    site.put("matches.csv", as_csv(match_list(renumbered)))
    site.settings |= {"sources": [site.drop, site.archive], "register": site.put("people.csv", as_csv(register))}
    manifest = site.run(dict(list(matches.items())[:10]), ball_table=COHORT).outcome.release.manifest
    assert manifest.inputs.matches == 15
    assert "in part from Cricsheet" in manifest.credit
    assert site.figures()["batting.parquet"].drop_columns("settings_id") == (
        rebuild(matches).figures()["batting.parquet"].drop_columns("settings_id")
    )


def test_options_say_what_the_table_does_not_and_a_changed_table_of_matches_is_noticed(site, matches):
    site.put("deliveries.csv", as_csv(layouts.kaggle_2024(matches)))
    site.put("matches.csv", as_csv(listed := match_list(matches)))
    site.settings["sources"] = [site.drop]
    with pytest.raises(ValidationError, match=r"does not give the gender\. Say it with --gender"):
        site.run()
    site.settings["models"] = {
        "batting": {"min_balls": 40, "competition": "Club Cup", "format": "T20", "gender": "female"}
    }
    assert site.run().outcome.release.manifest.credit == ""
    assert set(site.table("batting")["competition"].to_pylist()) == {"Club Cup"}
    assert not site.run().changes
    listed[1]["date"] = listed[0]["date"]
    site.put("matches.csv", as_csv(listed))
    assert site.run().changes.corrected == (listed[1]["id"],)


def test_a_drafted_mapping_reads_a_vendors_feed(site, matches, truth):
    file = site.put("feed.csv", as_csv(layouts.vendor(matches)))
    [rejection] = Read(file).rejections
    assert "eigenscout init --from" in rejection.detail
    drafted = tomllib.loads(draft_ball_table(str(file)))["ball_table"]
    assert (drafted["first_over"], "gender" in drafted) == (0, False)
    ours = Read(file, drafted | COHORT | {"credit": "Data from Acme."})
    assert ours.sport.credit_for(list(ours.matches.values())) == "Data from Acme."
    assert "known by its own ids" in ours.notes("player_ids")[0]
    # Without non-strikers it cannot show who was in but never faced, or was run out at the very end.
    missed = differences(ours.figures(), truth.figures())
    assert {(figure, gap) for (_, _, figure), gap in missed.items()} <= {("innings", -1), ("dismissals", -1)}
    run_outs = sum(wicket["kind"] == "run out" for wicket in truth.rows("wickets"))
    assert sum(figure == "dismissals" for _, _, figure in missed) == len(ours.notes("player_out")) < run_outs / 2


def test_nothing_is_drafted_from_another_kind_of_table(site, matches):
    assert draft_ball_table(str(site.put("games.csv", as_csv(match_list(matches))))) is None


def test_a_mapping_that_names_a_missing_column_or_too_few_is_refused(site, matches):
    file = site.put("feed.csv", as_csv(layouts.vendor(matches)))
    columns = tomllib.loads(draft_ball_table(str(file)))["ball_table"]["columns"]
    [rejection] = Read(file, {"columns": columns | {"wides": "wid"}}).rejections
    assert "no column 'wid', which [ball_table] names. Did you mean 'wide'?" in rejection.detail
    del columns["noballs"]
    with pytest.raises(ConfigError, match="also needs: wides with noballs or extras_type"):
        Read(file, {"columns": columns})


def test_players_are_joined_to_the_register_only_where_it_is_certain(read, site, matches, league):
    rows = layouts.kaggle_2024(matches)
    shared, absent, known = list(dict.fromkeys(row["batter"] for row in rows))[:3]
    ids = {player.name: player.id for player in league.players}
    people = [{"identifier": one, "name": name} for name, one in ids.items() if name != absent]
    register = site.put("people.csv", as_csv([*people, {"identifier": "0000abcd", "name": shared}]))
    ours = read(rows, register=register)
    found = {card["player"]: card["player_id"] for card in ours.rows("cards")}
    assert [found[shared], found[absent], found[known]] == [
        f"name:{shared.lower()}",
        f"name:{absent.lower()}",
        ids[known],
    ]
    [note] = ours.notes("player_ids")
    assert all(words in note for words in ("by name alone (2)", shared, absent))
    assert ours.sport.credit_for(list(ours.matches.values())).startswith("Player ids from Cricsheet")


def test_a_name_that_two_people_share_is_remarked_and_can_be_overruled(site, matches, league, truth):
    rows = layouts.kaggle_2024(matches)
    one = rows[0]
    other = next(row for row in rows if row["batting_team"] not in (one["batting_team"], one["bowling_team"]))
    name, lost = one["batter"], other["batter"]
    ids = {player.name: player.id for player in league.players}
    site.put("deliveries.csv", as_csv(rows).replace(lost.encode(), name.encode()))
    site.put("matches.csv", as_csv(match_list(matches)))
    register = site.put("people.csv", as_csv([{"identifier": key, "name": text} for text, key in ids.items()]))
    site.settings |= {"sources": [site.drop], "register": register}

    def remarks():
        return [row["detail"] for row in site.table("quality").to_pylist() if row["check"] == "shared_name"]

    site.run(ball_table=COHORT)
    [remark] = remarks()
    assert all(words in remark for words in (name, one["batting_team"], other["batting_team"], "`players`"))
    players = [
        {"name": name, "id": "never", "years": 1999},
        {"name": name, "id": ids[lost], "team": other["batting_team"]},
    ]
    site.run(ball_table=COHORT | {"players": players})
    assert remarks() == []
    runs = {row["player_id"]: row["runs"] for row in site.table("batting").to_pylist()}
    for player in (name, lost):
        assert runs[ids[player]] == sum(card["runs"] for card in truth.rows("cards") if card["player"] == player)


def test_a_club_player_who_is_joined_to_somebody_of_another_league_is_remarked(site, matches, league):
    key = list(matches)[-1]
    rows = [row | {"batting_team": f"Club {row['inning']}"} for row in layouts.kaggle_2024({key: matches[key]})]
    site.put("deliveries.csv", as_csv([row | {"date": matches[key]["info"]["dates"][0]} for row in rows]))
    register = site.put("people.csv", as_csv([{"identifier": one.id, "name": one.name} for one in league.players]))
    site.settings |= {"sources": [site.drop, site.archive], "register": register}
    site.settings["models"] = {"batting": {"min_balls": 40, "competition": COHORT["competition"]}}
    site.run(dict(list(matches.items())[:-1]), ball_table=COHORT | {"competition": "Club Cup"})
    remarks = [row["detail"] for row in site.table("quality").to_pylist() if row["check"] == "shared_name"]
    assert any(rows[0]["batter"] in remark and "or in Club Cup" in remark for remark in remarks)


def test_a_night_with_only_teams_that_women_have_too_is_of_the_ipl_if_they_are_men(site, matches):
    key = next(iter(matches))
    teams = {1: "Mumbai Indians", 2: "Delhi Capitals"}
    rows = [row | {"batting_team": teams[row["innings"]]} for row in layouts.csv2({key: matches[key]})]
    file = site.put("tonight.csv", as_csv(rows))
    found = [Read(file, {"format": "T20", "gender": gender}).matches[key].competition for gender in ("male", "female")]
    assert found == ["Indian Premier League", "Other T20 matches"]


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


def test_a_draft_for_a_few_matches_asks_for_fewer_balls(site, matches):
    file = site.put("feed.csv", as_csv(layouts.vendor(dict(list(matches.items())[:6]))))
    drafted = tomllib.loads(draft_ball_table(str(file)))
    assert drafted["models"]["batting"]["min_balls"] < 150
    run = site.run(sources=[file], models=drafted["models"], ball_table=drafted["ball_table"] | COHORT)
    assert run.outcome.release.manifest.inputs.matches == 6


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
