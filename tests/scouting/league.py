"""A small invented league with every column that a question can ask about."""

import json
from datetime import date

import numpy as np
import pyarrow as pa
from typer.testing import CliRunner

from eigenscout.cli.app import app
from eigenscout.core.features import Feature, FeatureTable
from eigenscout.models.job import FitJob
from eigenscout.pipeline.fit import fit_to_folder

NOW, SPRING, LAST_SEASON, LONG_AGO = date(2026, 5, 20), date(2026, 4, 1), date(2025, 6, 1), date(2024, 5, 1)
COLUMNS = ("player", "team", "role", "balls", "impact", "last_played", "keeper", "batting_hand", "country", "age")
PLAYERS = [
    ("A Ash", "Red Foxes", "opener", 400, -1.0, NOW, False, "left", "Home", 22),
    ("B Birch", "Red Foxes", "finisher", 30, 0.2, SPRING, False, "right", "Home", 19),
    ("C Cedar", "Red Foxes", "finisher", 300, 2.5, LAST_SEASON, True, "right", "Away", 35),
    ("D Dock", "Blue Jays", "opener", 500, 3.0, NOW, True, "left", "Away", 28),
    ("E Elm", "Blue Jays", "finisher", 300, 1.0, NOW, False, "right", "Home", 31),
    ("F Fir", "Green Owls", "opener", 600, 2.0, NOW, False, None, None, None),
    ("G Gorse", "Green Owls", "finisher", 250, 1.5, NOW, True, "left", "Home", 24),
    ("H Hazel", "Green Owls", "finisher", 350, 4.0, LONG_AGO, False, "right", "Away", 38),
]
FEATURES = (Feature("pace", "Scoring pace", better="high"), Feature("errors", "Errors", better="low"))
VALUE = np.array([[120, 9], [135, 6], [160, 4], [150, 3], [140, 7], [145, 2], [155, 8], [170, 5]], float)
AUCTION = """Player,Type,Caps,Base price
C Cedar,Keeper,40,2 cr
D Dock,Keeper,12,"1,50,00,000"
E Elm,All-Rounder,3,75 L
G Gorse,Batter,0,Unsold
H Hazel,Batter,90,20 lakh
"""


def publish_league(folder):
    columns = dict(zip(COLUMNS, map(list, zip(*PLAYERS, strict=True)), strict=True))
    columns |= {
        "player_id": [f"0{at}" for at in range(len(PLAYERS))],
        "fitted": [balls > 100 for balls in columns["balls"]],
        "impact_se": [1.0] * len(PLAYERS),
        "last_played_for_team": columns["last_played"],
        "names": ["Alder Quince Ash | Alder Ash"] + [None] * (len(PLAYERS) - 1),
    }
    samples = np.repeat([columns["balls"]], 2, axis=0).T.astype(float)
    raw = VALUE * 1.1
    samples[5, 1], raw[5, 1] = 0, np.nan  # F Fir's errors rest on no play
    noise = np.tile(np.diag([4.0, 0.25]), (len(PLAYERS), 1, 1))
    table = FeatureTable("m", FEATURES, pa.table(columns), raw, VALUE, noise, sample_unit="balls", samples=samples)
    return fit_to_folder(FitJob(table, threshold=1), str(folder), validate=False)


def run(command, store, *arguments):
    result = CliRunner().invoke(app, [command, "--store", str(store), *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def ask(command, store, *arguments):
    return json.loads(run(command, store, *arguments, "--json"))
