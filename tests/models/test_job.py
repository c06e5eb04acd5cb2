import io
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_array_equal

from eigenscout.core.features import MATRICES
from eigenscout.core.matches import Finding
from eigenscout.models.axes import Axes, SignedAxes
from eigenscout.models.axis_history import AxisHistory, FrozenRows
from eigenscout.models.fit import fit
from eigenscout.models.job import FitJob, job_from_parquet, job_to_parquet
from tests.models.feature_tables import day, feature_table

NAMES = ("runs", "balls", "runs:raw")


def a_job(noise=True):
    random = np.random.default_rng(0)
    value = random.normal(size=(6, 3))
    table = feature_table(value, noise=random.random((6, 3, 3)) if noise else None, names=NAMES, balls=range(6))
    table = replace(table, raw=np.where(value > 0, value * 2, np.nan), findings=(Finding("a", "b"),), scope="2024–26")
    more = {name: value + at for at, name in enumerate(("above_par", "raw_elsewhere"), 1)}
    table = replace(
        table, samples=np.ones((6, 3)), reliability=np.array([0.5, np.nan, 1]), last_match_day=day(2), **more
    )
    axes = Axes(NAMES, np.eye(3).tobytes())
    frozen = FrozenRows(day(3), ("p000", "p001", "p002"), NAMES, value[:3].tobytes())
    return FitJob(table, 0.8, False, AxisHistory(SignedAxes(axes, axes), axes, frozen))


def parquet(table):
    file = io.BytesIO()
    pq.write_table(table, file)
    return file.getvalue()


@pytest.mark.parametrize("noise", [True, False])
def test_a_job_survives_the_hand_off_to_the_last_bit(noise):
    job = a_job(noise)
    back = job_from_parquet(job_to_parquet(job))

    arrays = dict.fromkeys((*MATRICES, "noise", "reliability"))
    for name in arrays:
        assert_array_equal(getattr(back.table, name), getattr(job.table, name))
    without_arrays = [replace(one, table=replace(one.table, **arrays)) for one in (back, job)]
    assert without_arrays[0] == without_arrays[1]
    assert fit(back) == fit(job)


def test_the_file_is_an_ordinary_wide_table():
    job = a_job()
    wide = pq.read_table(pa.BufferReader(job_to_parquet(job)))
    assert wide["runs"].to_pylist() == job.table.value[:, 0].tolist()
    assert wide["player_id"].to_pylist()[:2] == ["p000", "p001"]


@pytest.mark.parametrize("data", [parquet(pa.table({"a": [1]})), b"player,runs\n", b""])
def test_any_other_file_is_not_a_job(data):
    assert job_from_parquet(data) is None


def test_a_job_that_lost_columns_is_refused():
    wide = pq.read_table(pa.BufferReader(job_to_parquet(a_job())))
    assert job_from_parquet(parquet(wide.select(range(6)))) is None
