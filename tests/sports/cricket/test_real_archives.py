"""Cricsheet's archives against the official records and against a plain count."""

import csv
import json
import zipfile
from collections import Counter

import duckdb
import pytest

from eigenscout import pipeline
from eigenscout.config import parse_config
from eigenscout.errors import ConfigError


def query(config, sql):
    current = f"{config.store}/published/current"
    return duckdb.sql(sql.format(**{name: f"'{current}/{name}.parquet'" for name in ("batting", "bowling", "quality")}))


def test_totals_match_the_official_tables(real_data, ipl_config):
    with (real_data / "official_totals.csv").open(encoding="utf-8") as file:
        official = [row for row in csv.DictReader(file) if not row["known_difference"]]
    ours = {
        table: query(ipl_config, f"from {{{table}}}").df().groupby(["year", "player_id"]).sum(numeric_only=True)
        for table in ("batting", "bowling")
    }
    assert len(official) == 2171
    for row in official:
        published = {name: int(row[name]) for name in list(row)[4:-1] if row[name]}
        found = ours[row["discipline"]].loc[int(row["year"]), row["player_id"]]
        assert {name: found[name] for name in published} == published, row


def test_a_seasons_year_is_when_it_began(ipl_config):
    years = dict(query(ipl_config, "select distinct season, year from {batting}").fetchall())
    assert (years["2007/08"], years["2009/10"], years["2020/21"], years["2026"]) == (2008, 2010, 2020, 2026)


def test_a_player_is_an_id_shown_under_the_latest_name(ipl_config):
    names = query(ipl_config, "select distinct player_id, player from {bowling}").fetchall()
    assert [name for player_id, name in names if player_id == "21d4e29b"] == ["Navdeep Saini"]
    assert {player_id for player_id, name in names if name == "Harmeet Singh"} == {"2a72fd4f", "0bf15e52"}


def test_every_match_of_the_full_archive_is_admitted(real_data, tmp_path):
    archive = real_data / "cricsheet/all_json.zip"
    with pytest.raises(ConfigError, match="--format Hundred --gender female"):
        pipeline.run(parse_config({"sources": archive}, folder=tmp_path))
    cohort = {"format": "T20", "gender": "male"}
    config = parse_config({"sources": archive, "models": {"batting": cohort}, "exclude_matches": []}, folder=tmp_path)
    outcome = pipeline.run(config).outcome
    assert (outcome.release.manifest.inputs.matches, outcome.quarantined) == (21_402, ())
    margins = query(config, "select match_id from {quality} where detail like '%won by % runs%'").fetchall()
    assert sorted(margins) == [("1318396",), ("1495657",), ("1506668",)]

    # Two competitions with multi-day and five-ball cricket, counted again in the plainest way.
    competitions = ("The Ashes", "The Hundred Women's Competition")
    runs = Counter()
    with zipfile.ZipFile(archive) as files:
        listed = [line.split(" - ") for line in files.read("README.txt").decode().splitlines()]
        for fields in (fields for fields in listed if len(fields) >= 6 and fields[2] in ("Test", "HND")):
            match = json.loads(files.read(f"{fields[4]}.json"))
            if match["info"].get("event", {}).get("name") in competitions:
                for innings in (innings for innings in match["innings"] if not innings.get("super_over")):
                    for ball in (ball for over in innings.get("overs", ()) for ball in over["deliveries"]):
                        runs[match["info"]["registry"]["people"][ball["batter"]]] += ball["runs"]["batter"]
    ours = query(config, "from {batting}").df().query("competition in @competitions").groupby("player_id")["runs"].sum()
    assert len(runs) > 200
    assert dict(ours[ours > 0]) == +runs
