import shutil

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from eigenscout.core.features import Feature, FeatureTable
from eigenscout.errors import StoreError
from eigenscout.models.job import FitJob
from eigenscout.pipeline.fit import fit_to_folder
from eigenscout.publish.release import open_release
from tests.site import first

POINTS = np.array([[1.0, 1], [2, 3], [3, 2], [4, 4]])
PLAYERS = pa.table({"player_id": list("abcd"), "player": list("ABCD"), "fitted": [True] * 4})
TABLE = FeatureTable("points", (Feature("x", "X"), Feature("y", "Y")), PLAYERS, POINTS, POINTS)


def test_an_earlier_fit_is_replaced(tmp_path):
    fit_to_folder(FitJob(TABLE), str(tmp_path))
    release = fit_to_folder(FitJob(TABLE, standardize=False), str(tmp_path))
    assert release.table("variance")["eigenvalue"].to_pylist() == pytest.approx([2.25, 0.25])
    assert all(path.suffix in (".parquet", ".json") for path in tmp_path.iterdir())


def test_a_users_own_file_is_not(tmp_path):
    pq.write_table(PLAYERS, tmp_path / "players.parquet")
    with pytest.raises(StoreError, match=r"players\.parquet, which eigenscout did not write"):
        fit_to_folder(FitJob(TABLE), str(tmp_path))
    assert pq.read_table(tmp_path / "players.parquet") == PLAYERS


def test_nor_is_a_table_that_a_user_has_edited(tmp_path):
    fit_to_folder(FitJob(TABLE), str(tmp_path), validate=False)
    edited = pq.read_table(tmp_path / "players.parquet").append_column("price", [[1, 2, 3, 4]])
    pq.write_table(edited, tmp_path / "players.parquet")
    with pytest.raises(StoreError, match=r"players\.parquet"):
        fit_to_folder(FitJob(TABLE), str(tmp_path), validate=False)


def test_nor_is_a_kept_copy_of_a_release(site, league, tmp_path):
    site.run(first(league, 15))
    shutil.copytree(open_release(site.store).location, tmp_path / "kept")
    with pytest.raises(StoreError, match="will not replace"):
        fit_to_folder(FitJob(TABLE), str(tmp_path / "kept"), validate=False)


def test_a_fit_that_was_killed_before_its_manifest_can_be_run_again(tmp_path):
    fit_to_folder(FitJob(TABLE), str(tmp_path), validate=False)
    (tmp_path / "manifest.json").unlink()
    assert fit_to_folder(FitJob(TABLE), str(tmp_path), validate=False).table("players").num_rows == 4
