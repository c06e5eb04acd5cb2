"""Each layout and way of saving a table, against the JSON of the same simulated matches."""

import io
import random
import tomllib
import zipfile
from itertools import chain

import pandas as pd
import pytest

from eigenscout.errors import ConfigError, ValidationError
from eigenscout.ingest import parsing
from eigenscout.ingest.entries import list_file
from eigenscout.sports.cricket.balltable import grouping, opening
from eigenscout.sports.cricket.balltable.draft import draft_ball_table
from tests.sports.cricket.balltable import layouts
from tests.sports.cricket.balltable.layouts import (
    COHORT,
    FORMS,
    Read,
    as_csv,
    assert_same,
    differences,
    match_list,
    saved,
)


@pytest.mark.parametrize("layout", ["csv2", "cricketdata", "kaggle_2019", "kaggle_2020", "kaggle_2022", "kaggle_2024"])
def test_each_preset_gives_the_figures_of_the_json(read, matches, truth, layout):
    assert_same(read(getattr(layouts, layout)(matches)), truth)


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize("layout", ["csv2", "kaggle_2024"])
def test_how_a_table_is_saved_makes_no_difference(read, matches, layout, name):
    rows = getattr(layouts, layout)(dict(list(matches.items())[:4]))
    plain, other = read(rows), read(FORMS[name](rows), name)
    assert not other.rejections
    assert [one.digest for one in other.matches.values()] == [one.digest for one in plain.matches.values()]


def with_ten_deliveries_in_the_first_over(rows):
    end = next(at for at, row in enumerate(rows) if row["ball"] == "1.1")
    wide = rows[0] | {"runs_off_bat": 0, "extras": 1, "wides": 1, "byes": "", "legbyes": "", "noballs": ""}
    over = [wide | {"wicket_type": "", "player_dismissed": ""}] * (10 - end) + rows[:end]
    return [row | {"ball": f"0.{nth}"} for nth, row in enumerate(over, start=1)] + rows[end:]


def test_the_tenth_delivery_stays_last_when_saved_as_a_number(read, matches):
    rows = with_ten_deliveries_in_the_first_over(layouts.csv2(matches))
    assert read(saved(rows, "to_csv"), "floats.csv").rows("deliveries") == read(rows).rows("deliveries")


def test_the_first_delivery_stays_first_when_its_row_comes_after_the_ninth(read, matches):
    rows = with_ten_deliveries_in_the_first_over(layouts.csv2(matches))
    assert read([*rows[1:9], rows[0], *rows[9:]]).rows("deliveries") == read(rows).rows("deliveries")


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


def test_a_night_with_only_teams_that_women_have_too_is_of_the_ipl_if_they_are_men(site, matches):
    key = next(iter(matches))
    teams = {1: "Mumbai Indians", 2: "Delhi Capitals"}
    rows = [row | {"batting_team": teams[row["innings"]]} for row in layouts.csv2({key: matches[key]})]
    file = site.put("tonight.csv", as_csv(rows))
    found = [Read(file, {"format": "T20", "gender": gender}).matches[key].competition for gender in ("male", "female")]
    assert found == ["Indian Premier League", "Other T20 matches"]


def test_a_draft_for_a_few_matches_asks_for_fewer_balls(site, matches):
    file = site.put("feed.csv", as_csv(layouts.vendor(dict(list(matches.items())[:6]))))
    drafted = tomllib.loads(draft_ball_table(str(file)))
    assert drafted["models"]["batting"]["min_balls"] < 150
    run = site.run(sources=[file], models=drafted["models"], ball_table=drafted["ball_table"] | COHORT)
    assert run.outcome.release.manifest.inputs.matches == 6
