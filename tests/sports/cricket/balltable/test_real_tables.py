"""The IPL in four other layouts against Cricsheet's JSON. Each difference is traced to what a table lacks."""

import json
import tomllib
import zipfile
from collections import Counter

import pytest

from eigenscout.sports.cricket.balltable.draft import draft_ball_table
from tests.site import Site
from tests.sports.cricket.balltable.layouts import Read, differences


@pytest.fixture(scope="module")
def archive(real_data):
    return Read(real_data / "cricsheet/ipl_json.zip", {})


@pytest.fixture(scope="module")
def oddities(real_data):
    """From the JSON itself: runs that only look like boundaries."""
    looks_like_a_boundary = Counter()
    with zipfile.ZipFile(real_data / "cricsheet/ipl_json.zip") as files:
        for name in (name for name in files.namelist() if name.endswith(".json")):
            innings = [one for one in json.loads(files.read(name))["innings"] if not one.get("super_over")]
            for ball in (ball for one in innings for over in one["overs"] for ball in over["deliveries"]):
                if ball["runs"].get("non_boundary") and (kind := {4: "fours", 6: "sixes"}.get(ball["runs"]["batter"])):
                    looks_like_a_boundary[name[:-5], ball["batter"], kind] += 1
    return looks_like_a_boundary


def against_the_archive(ours, archive, key):
    """The differences, under the archive's ids, in the matches that the table has."""
    known = {(match.first_day, play): match.id for match in archive.matches.values() for play in match.play_digests}
    twins = {}
    for match in ours.matches.values():
        [twins[match.id]] = {known.get((match.first_day, play)) for play in match.play_digests} - {None}
    shared, mine = set(twins.values()), ours.figures(key)
    theirs = Counter({at: count for at, count in archive.figures(key).items() if at[0] in shared})
    assert len(shared) == len(twins)
    return differences(Counter({(twins[match], *rest): count for (match, *rest), count in mine.items()}), theirs)


def test_csv2_lacks_only_the_mark_on_runs_that_were_no_boundary(real_data, archive, oddities):
    ours = Read(real_data / "ball_by_ball/ipl_csv2.zip", {})
    assert (len(ours.matches), ours.rejections) == (1169, [])
    ids = {(card["match"], card["player"]): card["player_id"] for card in archive.rows("cards")}
    expected = {(key, ids[key, name], kind): n for (key, name, kind), n in oddities.items() if key in ours.matches}
    assert against_the_archive(ours, archive, "player_id") == expected
    assert len(expected) == 28
    fields = ("day", "competition", "season", "format", "gender")
    for key, match in ours.matches.items():
        assert [getattr(match, name) for name in fields] == [getattr(archive.matches[key], name) for name in fields]


def test_csv2_gives_the_same_scores_as_json_without_that_mark(real_data, site, tmp_path):
    tables, other = real_data / "ball_by_ball/ipl_csv2.zip", Site(tmp_path / "other")
    with zipfile.ZipFile(tables) as archive:
        ids = [name.removesuffix("_info.csv") for name in archive.namelist() if name.endswith("_info.csv")]
    with zipfile.ZipFile(real_data / "cricsheet/ipl_json.zip") as archive:
        for key in ids:
            other.put(f"{key}.json", archive.read(f"{key}.json").replace(b'"non_boundary"', b'"unmarked"'))
    settings = {"players": real_data / "player_meta.csv", "models": {"batting": {}, "bowling": {}}}
    site.run(sources=[tables], **settings)
    other.run(sources=[other.drop], **settings)
    assert site.figures()["scores.parquet"] == other.figures()["scores.parquet"]


def test_kaggle_2024_also_has_room_for_only_one_kind_of_extra(real_data, archive, oddities):
    ours = Read(real_data / "ball_by_ball/kaggle_2024", {})
    assert (len(ours.matches), ours.rejections) == (1095, [])
    found = against_the_archive(ours, archive, "player")
    # Two wides and five penalty runs are written as seven penalty runs.
    assert {at[0] for at in found if at not in oddities} == {"729309"}
    assert (len(ours.notes("hidden_noball")), len(ours.notes("extras_type"))) == (24, 1)
    assert not [at for at in found if at[2] in ("runs", "dismissals", "bowling_wickets")]


def test_kaggle_2019_is_mended_where_it_can_be(real_data, archive):
    ours = Read(real_data / "ball_by_ball/kaggle_2019", {})
    assert (len(ours.matches), ours.rejections) == (756, [])
    assert (len(ours.notes("extras_to_batter")), len(ours.notes("repeated_rows"))) == (120, 14)
    cards = [card for card in ours.rows("cards") if ours.matches[card["match"]].season == "2019"]
    assert sum(card["runs"] for card in cards if card["player"] == "DA Warner") == 692
    # It spells many players in its own way, so whole matches are compared.
    totals = Counter()
    for (match, _, figure), gap in against_the_archive(ours, archive, "player").items():
        totals[match, figure] += gap
    wrong = {match for (match, figure), gap in totals.items() if gap and figure in ("runs", "balls", "dismissals")}
    assert wrong == {
        *("548318", "829753", "980927", "1136573", "1136574", "1136600", "1175358"),
        *("1175360", "1175364", "1175366", "1178404", "1178407", "1178424", "1181766"),
    }


def test_kaggle_2019_gives_two_players_the_names_of_others_and_neither_is_joined(real_data, archive):
    register = [real_data / "cricsheet" / name for name in ("people.csv", "names.csv")]
    ours = Read(real_data / "ball_by_ball/kaggle_2019", {}, register=register)
    listed = {(archive.matches[card["match"]].first_day, card["player_id"]) for card in archive.rows("cards")}
    cards = ours.cards()
    joined = [card for card in cards if not card["player_id"].startswith("name:")]
    assert {(ours.matches[card["match"]].first_day, card["player_id"]) for card in joined} <= listed
    assert len(joined) > 0.92 * len(cards)
    runs = sum(card["runs"] for card in cards if card["player_id"] == "name:as yadav (mumbai indians)")
    assert runs == 512 + 424  # Suryakumar Yadav's, in 2018 and 2019


def test_the_vendors_feed_runs_from_its_draft(real_data, archive):
    file = real_data / "ball_by_ball/vendor/ipl_2024.csv.gz"
    drafted = tomllib.loads(draft_ball_table(str(file)))["ball_table"]
    ours = Read(file, drafted, register=real_data / "cricsheet/people.csv")
    assert (len(ours.matches), ours.rejections) == (12, [])
    found = Counter((figure, gap) for (_, _, figure), gap in against_the_archive(ours, archive, "player_id").items())
    # Five run outs that end an innings, a batter who never faced, and a four that was run.
    assert found == {("dismissals", -1): len(ours.notes("player_out")), ("innings", -1): 1, ("fours", 1): 1}
    assert len(ours.notes("player_out")) == 5
