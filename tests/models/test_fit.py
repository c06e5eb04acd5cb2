from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from eigenscout.core.matches import Finding
from eigenscout.errors import InputError, TooLittleDataError
from eigenscout.models.axis_history import AxisHistory, FrozenRows
from eigenscout.models.fit import fit
from eigenscout.models.job import FitJob
from eigenscout.tables.models import MODEL_TABLES
from eigenscout.validation.outputs import judge_outputs
from tests.models.feature_tables import day, feature_table

RANDOM = np.random.default_rng(0)
VALUE = RANDOM.normal(size=(40, 5)) @ RANDOM.normal(size=(5, 5)) + 100
FITTED = np.arange(40) % 4 > 0


def matrix(model, table, column, rows=40):
    return model.tables[table][column].to_numpy().reshape(rows, -1)


def test_four_points_give_the_worked_values():
    model = fit(FitJob(feature_table([[1, 1], [2, 3], [3, 2], [4, 4]]), standardize=False))
    players, variance = model.tables["players"].to_pydict(), model.tables["variance"].to_pydict()

    assert (model.summary.k, model.summary.explained) == (1, pytest.approx(0.9))
    assert variance["eigenvalue"] == pytest.approx([2.25, 0.25])
    assert (variance["retained"], variance["drift"]) == ([True, False], [None, None])
    assert players["pc1"] == pytest.approx([-2.1213, 0, 0, 2.1213], abs=5e-5)
    assert players["pc2"] == pytest.approx([0, -0.7071, 0.7071, 0], abs=5e-5)
    assert players["map_quality"] == pytest.approx([1] * 4)
    assert model.tables["scores"]["contribution"].to_pylist() == pytest.approx([0.5, 0, 0, 0.5])
    assert model.tables["scores"]["score_se"].null_count == 4
    assert model.tables["loadings"]["cos2"].to_pylist() == pytest.approx([0.9, 0.9, 0.1, 0.1])


def test_only_fitted_players_define_the_axes():
    model = fit(FitJob(feature_table(VALUE, FITTED)))
    scaler = StandardScaler().fit(VALUE[FITTED])
    oracle = PCA(0.9, svd_solver="full").fit(scaler.transform(VALUE[FITTED]))

    assert_allclose(matrix(model, "features", "z"), scaler.transform(VALUE), atol=1e-12)
    assert_allclose(matrix(model, "scores", "score"), oracle.transform(scaler.transform(VALUE)), atol=1e-12)
    assert_allclose(matrix(model, "loadings", "weight", 5)[: model.summary.k], oracle.components_, atol=1e-12)
    assert np.isnan(matrix(model, "scores", "contribution")[~FITTED]).all()
    assert_allclose(matrix(model, "scores", "contribution")[FITTED].sum(axis=0), 1)
    assert (model.summary.players, model.summary.fitted) == (40, 30)


@pytest.mark.parametrize("seed", range(40))
def test_every_table_keeps_to_its_declaration(seed):
    random = np.random.default_rng(seed)
    rows, columns = random.integers(2, 9, size=2) - [0, 1]
    value = random.integers(0, 3, size=(rows + 2, columns)).astype(float)
    value[:2, 0] = [0, 1]
    job = FitJob(feature_table(value, np.arange(rows + 2) < rows), random.choice([0.5, 0.9, 1]), bool(seed % 2))
    tables = fit(job).tables

    for declared in MODEL_TABLES:
        table = declared.published(tables[declared.name], "id", day(0), "settings")
        assert table.select(declared.schema.names).schema == declared.schema
        assert 0 < len(table.group_by(declared.key).aggregate([])) == len(table)
        for column in declared.columns:
            assert column.nullable or not table[column.name].null_count, column.name
            if column.type == "double":
                figures, (low, high) = table[column.name].drop_null().to_numpy(), column.bounds
                assert np.isfinite(figures).all(), column.name
                assert low is None or np.all(figures >= low), column.name
                assert high is None or np.all(figures <= high), column.name


def test_a_constant_feature_is_left_out_and_reported():
    table = replace(feature_table(np.insert(VALUE, 2, 7, axis=1)), findings=(Finding("earlier", "kept"),))
    model = fit(FitJob(table))
    assert model.tables["scaling"]["feature"].to_pylist() == ["f0", "f1", "f3", "f4", "f5"]
    assert_allclose(matrix(model, "features", "raw"), VALUE)
    assert [finding.check for finding in model.findings] == ["earlier", "constant_feature"]
    assert "'f2'" in model.findings[1].detail


def test_score_se_is_the_spread_of_scores_under_the_stated_noise():
    random = np.random.default_rng(1)
    root = random.normal(size=(6, 6))
    value = np.insert(VALUE, 1, 7, axis=1)
    model = fit(FitJob(feature_table(value, noise=np.tile(root.T @ root, (40, 1, 1)))))

    replays = value[0] + random.normal(size=(4000, 6)) @ root
    replayed = fit(FitJob(feature_table(np.vstack([value, replays]), np.arange(4040) < 40)))

    spread = matrix(replayed, "scores", "score", 4040)[40:].std(axis=0)
    assert_allclose(matrix(model, "scores", "score_se")[0], spread, rtol=0.04)


def test_neighbours_need_as_large_a_sample_as_fitted_players():
    value = [[0, 0], [0, 0.01], [0, 0.02], [5, 1], [2, 9]]
    table = feature_table(value, [True, False, False, True, True], balls=[150, 3, 400, 200, 300])
    neighbours = fit(FitJob(table, threshold=1, standardize=False)).tables["neighbours"].to_pylist()
    assert [row["neighbour_id"] for row in neighbours if row["player_id"] == "p000"] == ["p002", "p003", "p004"]
    assert next(row["neighbour_id"] for row in neighbours if row["player_id"] == "p001") in ("p000", "p002")


def frozen_history(features):
    return AxisHistory(frozen=FrozenRows(day(0), ("gone", "p001", "p002"), features, VALUE[:3, :2].tobytes()))


def test_a_frozen_model_keeps_its_own_features_and_players():
    model = fit(FitJob(feature_table(VALUE), axis_history=frozen_history(("f0", "f1"))))
    assert_allclose(matrix(model, "features", "z"), StandardScaler().fit(VALUE[:3, :2]).transform(VALUE[:, :2]))
    assert model.tables["players"].filter(pa.compute.field("fitted"))["player_id"].to_pylist() == ["p001", "p002"]
    assert [finding.check for finding in model.findings] == ["frozen_feature"] * 3


def test_a_frozen_feature_that_is_gone_is_an_error():
    with pytest.raises(InputError, match=r"frozen on 2024-01-01 .* lost\. Move `frozen_on`"):
        fit(FitJob(feature_table(VALUE), axis_history=frozen_history(("f0", "lost"))))


def test_an_error_names_the_model():
    with pytest.raises(TooLittleDataError, match="Model 'm': Every column is constant"):
        fit(FitJob(feature_table(np.ones((4, 2)))))


def test_a_table_laid_out_in_blocks_equals_one_laid_out_whole(monkeypatch):
    noise = np.tile(np.diag([1.0, 4, 9, 16, 25]), (40, 1, 1))
    table = replace(feature_table(VALUE, FITTED, noise), samples=np.where(VALUE > 100, 7, np.nan))
    whole = fit(FitJob(table))
    for module in ("core.table", "models.tabulation"):
        monkeypatch.setattr(f"eigenscout.{module}.CHUNK_ROWS", 37)
    in_blocks = fit(FitJob(table))

    for name, rows in whole.tables.items():
        assert in_blocks.tables[name].to_pylist() == [pytest.approx(row) for row in rows.to_pylist()]
    assert_allclose(matrix(in_blocks, "features", "value_se"), np.tile([1, 2, 3, 4, 5], (40, 1)))
    assert_allclose(matrix(in_blocks, "features", "balls"), table.samples)
    assert not judge_outputs([({one: in_blocks.tables[one.name] for one in MODEL_TABLES}, [in_blocks])])[0].problems


def test_a_large_model_leaves_neighbours_to_single_questions():
    model = fit(FitJob(feature_table(np.random.default_rng(0).normal(size=(10_001, 2)))))
    assert not len(model.tables["neighbours"])
    assert "more than 10,000 players. `eigenscout similar`" in model.findings[0].detail
    assert not judge_outputs([({one: model.tables[one.name] for one in MODEL_TABLES}, [model])])[0].problems
