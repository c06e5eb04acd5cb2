"""`eigenscout init --from`: a drafted config needs only its features."""

import zipfile
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from eigenscout import pipeline
from eigenscout.cli.app import app
from eigenscout.config import load_config
from eigenscout.errors import ConfigError, InputError
from eigenscout.publish.release import open_release
from eigenscout.store import Store


def draft(source, folder):
    CliRunner().invoke(app, ["init", str(folder), "--from", str(source)], catch_exceptions=False)
    return folder / "eigenscout.toml"


def totals(config_file, columns):
    config_file.write_text(config_file.read_text().replace("YYYY-MM-DD", "2022-09-08"))  # the NFL's first week
    with config_file.open("a", encoding="utf-8") as file:
        file.writelines(f'{name} = {{ sum = "{name}" }}\n' for name in columns)
    config = load_config(config_file)
    pipeline.run(config)
    release = open_release(Store(config.store))
    assert "quarantined" not in release.table("quality")["outcome"].to_pylist()
    return release.table("features").to_pandas().pivot(index="player_id", columns="feature", values="raw")[columns]


def test_a_draft_elsewhere_finds_its_files_and_offers_features_that_work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("logs", "settings"):
        Path(folder).mkdir()
    Path("logs/a long forecast.csv").write_text("id,guess\n" + "1,2.5\n" * 50)
    Path("logs/rounds.csv").write_text(
        'Season;Round;First name;Surname;Team ID;Goals;"Shots ""on"""\n'
        "2025;1;Orla;Rao;4;2;5\n2025;1;Orla;Cole;9;0;1\n2025;2;Orla;Rao;4;1;2\n"
    )
    file = draft("logs", Path("settings"))
    with pytest.raises(ConfigError, match="`features` is empty"):
        load_config(file)
    with pytest.raises(ConfigError, match="the day of round 1"):
        load_config(file)

    settings, features = file.read_text().replace('"YYYY-MM-DD"', "2025-08-16").split("[models.players.features]")
    file.write_text(f"{settings}[models.players.features]{features.replace('# ', '')}")
    config = load_config(file)
    pipeline.run(config)
    raw = open_release(Store(config.store)).table("features").to_pandas().set_index(["player_id", "feature"])["raw"]
    assert raw["Orla Rao"].to_dict() == {"Goals": 1.5, 'Shots "on"': 3.5}


def test_a_sheet_is_no_match_table(tmp_path):
    (tmp_path / "sheet.csv").write_text("Player,Runs\nA,1\nB,2\n")
    with pytest.raises(InputError, match=r"no column of dates or rounds.*eigenscout fit"):
        draft(tmp_path / "sheet.csv", tmp_path)
    assert not (tmp_path / "eigenscout.toml").exists()


def gameweeks(path):
    with zipfile.ZipFile(path) as archive:
        return pd.concat(pd.read_csv(archive.open(name)) for name in archive.namelist() if name.startswith("gw"))


@pytest.mark.parametrize(
    ("name", "read", "player", "columns"),
    [
        ("fpl_2023-24_gws.zip", gameweeks, "element", ["goals_scored", "minutes", "expected_assists", "xP"]),
        ("nba_game_logs.csv.gz", pd.read_csv, "PLAYER_ID", ["PTS", "MIN", "PLUS_MINUS"]),
        ("nfl_2022.csv.gz", pd.read_csv, "player_id", ["passing_yards", "receptions", "fantasy_points"]),
    ],
)
def test_real_seasons_give_the_sums_of_pandas(real_data, tmp_path, name, read, player, columns):
    path = real_data / "match_tables" / name
    expected = read(path).astype({player: str}).groupby(player)[columns].sum().astype(float)
    pd.testing.assert_frame_equal(totals(draft(path, tmp_path), columns), expected, check_names=False, atol=1e-9)
