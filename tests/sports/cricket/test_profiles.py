from datetime import date

import pandas as pd
import pytest

from eigenscout import pipeline
from eigenscout.config import parse_config
from eigenscout.simulation import write_zip
from eigenscout.sports.cricket.profiles import _age
from tests.site import day_of, deliveries


@pytest.mark.parametrize("day", [date(2023, 4, 10), date(2024, 12, 31)])
def test_last_matches_and_keepers_are_those_in_the_files_up_to_the_day(league, tmp_path, day):
    source = write_zip(league.matches, tmp_path / "league.zip")
    config = parse_config({"sources": source, "models": {"batting": {"min_balls": 40}}}, folder=tmp_path)
    last_played, keepers = {}, set()
    for match in sorted((match for match in league.matches.values() if day_of(match) <= day), key=day_of):
        ids = match["info"]["registry"]["people"]
        for team, names in match["info"]["players"].items():
            last_played |= {key: day_of(match) for name in names for key in (ids[name], (ids[name], team))}
        wickets = [wicket for ball in deliveries(match) for wicket in ball.get("wickets", ())]
        keepers |= {ids[wicket["fielders"][0]["name"]] for wicket in wickets if wicket["kind"] == "stumped"}

    players = pipeline.run(config, day).outcome.release.table("players").to_pylist()

    assert keepers
    for row in players:
        assert row["last_played"] == last_played[row["player_id"]]
        assert row["last_played_for_team"] == last_played[row["player_id"], row["team"]]
        assert row["keeper"] == (row["player_id"] in keepers)
        assert (row["age"], row["country"], row["batting_hand"]) == (None, None, None)


@pytest.mark.parametrize(
    ("born", "day", "age"),
    [
        (date(1988, 11, 5), date(2025, 11, 4), 36),
        (date(1988, 11, 5), date(2025, 11, 5), 37),
        (date(2000, 2, 29), date(2025, 2, 28), 24),
        (date(2065, 3, 1), date(2025, 1, 1), None),
    ],
)
def test_age_is_in_whole_years_on_the_day(born, day, age):
    assert _age(born, day) == age


def test_the_ipls_best_known_players(ipl_config):
    players = pd.read_parquet(f"{ipl_config.store}/published/current/players.parquet")
    batters = players[players.model == "batting"].set_index("player")
    dhoni, kohli, narine = (batters.loc[name] for name in ("MS Dhoni", "V Kohli", "SP Narine"))
    assert (dhoni.keeper, dhoni.age, dhoni.last_played) == (True, 44, date(2025, 5, 25))
    assert (kohli.keeper, kohli.country, kohli.batting_hand) == (False, "India", "right")
    assert (narine.batting_hand, narine.bowling_type) == ("left", "spin")
    assert "Virat Kohli" in kohli.names.split(" | ")
