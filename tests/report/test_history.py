import shutil

import duckdb
import pytest

from eigenscout.errors import StoreError
from eigenscout.publish.release import open_release
from eigenscout.report.content import read_report
from eigenscout.store import Store


def test_paths_are_the_published_history_and_the_largest_move_is_named(release, simulated_config):
    model = read_report(release).opening
    history = duckdb.read_parquet(f"{simulated_config.store}/published/history/players/*.parquet")
    places = history.filter("model = 'batting'").df().pivot(index="player_id", columns="as_of", values="pc1")
    assert model.days == [day.date() for day in places.columns[:-1]]
    for player in model.players:
        path = [step[0] for step in (*player.path, player.scores)]
        assert path == pytest.approx(list(places.loc[player.player_id]), abs=1e-3, nan_ok=True)
    balls = history.filter("model = 'batting'").df().pivot(index="player_id", columns="as_of", values="balls")
    played = balls.diff(axis=1).iloc[:, -1] > 0
    steps = places.loc[[one.player_id for one in model.players if one.established and played[one.player_id]]]
    words = {model.players[move.player].player_id: move.words for move in model.moves}
    assert "toward" in words[steps.diff(axis=1).iloc[:, -1].abs().idxmax()]
    assert played[list(words)].all()


def test_a_damaged_history_file_is_named(simulated_config, tmp_path):
    store = shutil.copytree(simulated_config.store, tmp_path / "store")
    file = sorted((store / "published/history/players").iterdir())[-2]
    file.write_bytes(file.read_bytes()[:200])
    with pytest.raises(StoreError, match=file.name):
        read_report(open_release(Store(str(store))))


def test_an_earlier_release_knows_nothing_later(release):
    days = release.history_days()
    assert read_report(open_release(release.store, str(days[2]))).opening.days == days[:2]
