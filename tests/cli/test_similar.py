import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from eigenscout.cli.app import app
from eigenscout.errors import InputError
from eigenscout.models.job import FitJob
from eigenscout.pipeline.fit import fit_to_folder
from eigenscout.publish.release import open_release
from eigenscout.store import Store
from tests.models.feature_tables import feature_table

SQUAD = [
    # name, team, role, balls, features
    ("A Target", "Red Foxes", "finisher", 300, [10, 10, 0]),
    ("B Twin", "Blue Jays", "finisher", 300, [10, 9, 4]),
    ("C Cameo", "Blue Jays", "finisher", 5, [10, 10, 1]),
    ("D Stone", "Red Foxes", "anchor", 300, [4, 2, 0]),
    ("E Stone", "Blue Jays", "anchor", 300, [0, 0, 3]),
    ("[bold]F\x1b[2J", "Green Foxes", "anchor", 300, [-2, 5, 0]),
]


@pytest.fixture(scope="module")
def squad(tmp_path_factory):
    player, team, role, balls, value = map(list, zip(*SQUAD, strict=True))
    table = feature_table(value, [count > 100 for count in balls], player=player, team=team, role=role, balls=balls)
    folder = str(tmp_path_factory.mktemp("squad"))
    fit_to_folder(FitJob(table, threshold=1, standardize=False), folder, validate=False)
    return folder


def similar(store, *arguments):
    result = CliRunner().invoke(app, ["similar", "--store", store, *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def found(store, *arguments):
    return json.loads(similar(store, *arguments, "--json"))["similar"]


def test_a_sample_from_other_leagues_counts_and_a_team_may_be_abbreviated(tmp_path):
    player, team, _, balls, value = map(list, zip(*SQUAD, strict=True))
    columns = {"player": player, "team": team, "balls": balls, "balls_elsewhere": [0, 0, 400, 0, 0, 0]}
    table = feature_table(value, [count > 100 for count in balls], **columns)
    fit_to_folder(FitJob(table, threshold=1, standardize=False), str(tmp_path), validate=False)
    names = [one["player"]["player"] for one in found(str(tmp_path), "target", "--team", "blj")]
    assert names == ["C Cameo", "B Twin", "E Stone"]


def test_lists_the_nearest_with_where_they_agree_and_differ(squad):
    nearest = found(squad, "target")
    assert [one["distance"] ** 2 for one in nearest] == pytest.approx([17, 100, 169, 209])
    assert [trait["feature"] for trait in nearest[0]["agree"]] == ["f0", "f1"]
    assert nearest[0]["differ"] == [
        {"feature": "f2", "title": "F2", "theirs": 4, "target": 0, "model": "m", "decimals": 0}
    ]
    assert similar(squad, "target", "-n", 1).splitlines()[-3:] == [
        " 1. B Twin (Blue Jays, finisher, 300): distance 4.12",
        "    alike    F0 (10 v 10); F1 (9 v 10)",
        "    differs  F2 (4 v 0)",
    ]


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        (["--role", "Anchor"], ["p003", "p005", "p004"]),
        (["--team", "foxes"], ["p003", "p005"]),
        (["--team", "BJ", "--role", "anchor"], ["p004"]),
        (["--min-balls", 0, "--top", 2], ["p002", "p001"]),
        (["--min-balls", 1000], []),
    ],
)
def test_filters(squad, options, ids):
    assert [one["player"]["player_id"] for one in found(squad, "p000", *options)] == ids


def test_a_shortlist_is_the_pool_and_brings_its_columns(squad, tmp_path):
    sheet = tmp_path / "auction.csv"
    sheet.write_text('Player,Price\nE. Stone,"2,00,00,000"\nC Cameo,5\nDan Stone,7\n')
    lines = similar(squad, "target", "--shortlist", sheet, "--min-balls", 0).splitlines()

    assert [line.split(" (")[0] for line in lines if "distance" in line] == [" 1. C Cameo", " 2. E Stone"]
    assert [one["player"]["player"] for one in found(squad, "target", "--pool", sheet)] == ["E Stone"]
    assert "small sample" in next(line for line in lines if "C Cameo" in line)
    assert "    listed   Price: 2,00,00,000" in lines
    assert "Unmatched (1), not a known name or id: Dan Stone (row 4: D Stone [p003]?)" in lines


def test_names_stay_text(squad):
    assert "[bold]F?[2J" in similar(squad, "target")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Stone"], r"could be 2 players.*\n  p003  D Stone, Red Foxes, anchor\n  p004  E Stone"),
        (["Targett"], r"Did you mean:\n  p000  A Target"),
        (["Zed"], "Try the surname alone"),
        (["Twin", "--model", "x"], "no model 'x'"),
        (["Twin", "--role", "finsher"], "Did you mean 'finisher'"),
    ],
)
def test_what_cannot_be_answered_is_explained(squad, arguments, message):
    with pytest.raises(InputError, match=message):
        similar(squad, *arguments)


@pytest.mark.parametrize("model", ["batting", "bowling"])
def test_agrees_with_the_published_neighbours(simulated_config, model):
    rows = open_release(Store(simulated_config.store)).table("neighbours").to_pylist()
    published = [row for row in rows if row["model"] == model][-10:]
    ours = found(simulated_config.store, published[0]["player_id"], "--model", model, "--played-since", "any")
    assert [one["player"]["player_id"] for one in ours] == [row["neighbour_id"] for row in published]
    assert [one["distance"] for one in ours] == pytest.approx([row["distance"] for row in published])


def test_imports_nothing_slow(squad):
    command = [sys.executable, "-X", "importtime", "-m", "eigenscout", "similar", "Twin", "--store", squad]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    assert not {line.split("|")[-1].strip() for line in imports} & {"vl_convert", "xlsxwriter", "great_expectations"}


def test_real_players_are_found_in_their_own_model(ipl_config):
    assert similar(ipl_config.store, "Dhoni").startswith("Most like MS Dhoni")
    assert "Model bowling" in similar(ipl_config.store, "Jasprit Bumrah", "--players", ipl_config.players)


def test_the_real_auction_list_is_joined(ipl_config, real_data):
    register = [part for name in ("people", "names") for part in ("--register", real_data / f"cricsheet/{name}.csv")]
    options = ["--shortlist", real_data / "sheets/ipl_auction_sold_2022.csv", "--players", ipl_config.players]
    shortlist = json.loads(similar(ipl_config.store, "Dhoni", "--json", *options, *register))["shortlist"]
    prices = {player: cells[shortlist["columns"].index("PRICE PAID")] for player, cells in shortlist["players"].items()}

    assert len(prices) + len(shortlist["unjoined"]) == 204
    assert (prices["23eeb873"], prices["2ed569a0"]) == ("14,00,00,000", "5,25,00,000")  # Deepak and Rahul Chahar
    assert prices["119678fd"] == "50,00,000"  # Karn Sharma, whom the Register also spells Karan, like another player
    assert {row["name"]: row["reason"] for row in shortlist["unjoined"]}["Karan Sharma"] == "ambiguous"
