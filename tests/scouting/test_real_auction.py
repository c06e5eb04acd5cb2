"""The questions, on the real IPL."""

import duckdb
import pytest

from eigenscout.publish.release import open_release
from eigenscout.scouting.names import Directory
from eigenscout.scouting.similar import Filters, find_similar, identify, read_players
from eigenscout.sports.cricket.players import load_players
from eigenscout.store import Store
from tests.scouting.league import ask

NAMES = {
    "Rinku": ("RK Singh", "batting"),
    "Hardik": ("HH Pandya", "bowling"),
    "Virat Kohli": ("V Kohli", "batting"),
    "Varun Chakravarthy": ("CV Varun", "bowling"),
    "Wanindu Hasaranga": ("PWH de Silva", "bowling"),
    "Mohit Sharma": ("MM Sharma", "bowling"),
    "Bumrah": ("JJ Bumrah", "bowling"),
}


@pytest.mark.parametrize("typed", NAMES)
def test_a_name_finds_its_player_from_the_release_alone(ipl_config, typed):
    player = ask("explain", ipl_config.store, typed)["player"]
    assert (player["player"], player["model"]) == NAMES[typed]


def test_the_published_spellings_alone_join_no_namesake(ipl_config, real_data):
    register = [str(real_data / "cricsheet" / name) for name in ("people.csv", "names.csv")]
    known = load_players(ipl_config.players, {}, register).biographies
    names = {one.player_id: one.player for one in read_players(open_release(Store(ipl_config.store)))}
    directory = Directory(names, [(one, name) for one in names.keys() & known for name in known[one].names])
    listed = ("Karan Sharma", "Craig Overton", "Sharma", "Karn Sharma", "Pat Cummins")
    found = [[names[player] for player in directory.called(name)] for name in listed]
    assert found == [[], [], [], ["KV Sharma"], ["PJ Cummins"]]


def test_a_squad_is_those_who_played_this_season(ipl_config):
    current, team = f"{ipl_config.store}/published/current", "Chennai Super Kings"
    played = duckdb.sql(
        f"select player_id from read_parquet(['{current}/batting.parquet', '{current}/bowling.parquet'], "
        f"union_by_name = true) where year = 2026 and team = '{team}' and balls > 0"
    )
    roles = ask("squad", ipl_config.store, "--team", "csk")["roles"]
    members = {one["player_id"]: one["player"] for role in roles for one in role["established"] + role["others"]}
    assert {player for (player,) in played.fetchall()} <= members.keys()
    assert len(members) <= 23
    assert not {"MS Dhoni", "R Ashwin", "RA Jadeja"} & set(members.values())


def test_an_all_rounder_is_replaced_by_all_rounders(ipl_config, real_data):
    options = ["AD Russell", "--shortlist", real_data / "sheets/ipl_auction_sold_2022.csv"]
    answer = ask("similar", ipl_config.store, *options)
    assert sorted(answer["models"]) == ["batting", "bowling"]
    rows = [row for one in answer["similar"] for row in (one["player"], *one["also"])]
    assert len(rows) == 2 * len(answer["similar"]) > 0
    assert min(row["balls"] for row in rows) >= 150
    alone = [
        {
            one["player"]["player_id"]: one["distance"]
            for one in ask("similar", ipl_config.store, *options, "--model", model, "--top", 99)["similar"]
        }
        for model in answer["models"]
    ]
    for one in answer["similar"]:
        assert one["distance"] ** 2 == pytest.approx(sum(own[one["player"]["player_id"]] ** 2 for own in alone))


def test_dhonis_powerplay_is_no_reason(ipl_config):
    likenesses = ask("similar", ipl_config.store, "Dhoni", "--top", 99)["similar"]
    reasons = {trait["feature"] for one in likenesses for trait in one["agree"] + one["differ"]}
    assert "powerplay_strike_rate" not in reasons
    assert "death_share" in reasons


def test_the_manuals_python_example(ipl_config):
    release = open_release(Store(ipl_config.store))
    players = read_players(release)
    dhoni = identify("Dhoni", players, Directory({one.player_id: one.player for one in players}))
    likenesses = find_similar(release, players, dhoni, Filters(role="finisher"))
    assert {likeness.player.role for likeness in likenesses} == {"finisher"}
    assert [one.distance for one in likenesses] == sorted(one.distance for one in likenesses)
