import doctest
import itertools

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from eigenscout.errors import ConfigError, InputError, TooLittleDataError
from eigenscout.pca import fit_pca


def awkward_table(kind, random):
    table = random.normal(size=(30, 5))
    return {
        "plain": table,
        "two columns": table[:, :2],  # standardized, each axis has two equal weights
        "wide": table[:4],
        "copies": table[:, [0, 1, 2, 0, 1]] * [1, 1, 1, 2, -3],  # two eigenvalues are 0
        "repeated rows": table[[0, 1, 0, 1, 2]],
        "tied": np.array([*itertools.product([-1, 1], repeat=4)]) * [1, 2, 3, 4],  # standardized, every eigenvalue is 1
    }[kind]


@pytest.mark.parametrize("kind", ["plain", "two columns", "wide", "copies", "repeated rows", "tied"])
@pytest.mark.parametrize("named", [True, False])
def test_the_order_of_rows_and_columns_changes_nothing(kind, named):
    for seed in range(20):
        random = np.random.default_rng(seed)
        table = awkward_table(kind, random)
        rows, columns = map(random.permutation, table.shape)
        names = np.array(list("abcde")[: len(columns)])

        first = fit_pca(table, names=names.tolist() if named else None)
        second = fit_pca(table[rows][:, columns], names=names[columns].tolist() if named else None)

        assert second.k == first.k
        assert_allclose(second.weights, first.weights[columns], atol=1e-9)
        assert_allclose(first.weights.T @ first.weights, np.eye(len(first.eigenvalues)), atol=1e-12)
        assert_allclose(np.cov(first.scores(table).T, ddof=0), np.diag(first.eigenvalues), atol=1e-12)
        assert_allclose(first.reconstruct(first.scores(table)), table, atol=1e-12)


def test_names_settle_a_sign_that_the_data_cannot():
    points = np.array([[1, 1], [2, 3], [3, 2], [4, 4]])  # swapping the columns gives the same four points
    swapped = points[:, ::-1]
    assert_allclose(
        fit_pca(swapped, names=["y", "x"]).scores(swapped), fit_pca(points, names=["x", "y"]).scores(points), atol=1e-12
    )


def test_a_column_that_differs_only_by_rounding_is_constant():
    pca = fit_pca([[0.1 + 0.2, 1, 0, 1e-20], [0.3, 2, 0, 3e-20], [0.3, 4, 0, 2e-20]])
    assert pca.varying.tolist() == [False, True, False, True]
    assert pca.eigenvalues.sum() == pytest.approx(2)


def test_scores_are_centred_when_the_mean_dwarfs_the_spread():
    table = np.random.default_rng(0).normal(size=(50, 3)) + 1e13
    assert_allclose(fit_pca(table).scores(table).mean(axis=0), 0, atol=1e-12)


def test_a_row_at_the_centre_has_no_direction():
    table = [[0.1, 0.7], [0.2, 0.8], [0.3, 0.9], [0.1, 0.9], [0.3, 0.7]]
    cos2 = fit_pca(table).cos2(table)
    assert np.isnan(cos2[1]).all()
    assert_allclose(np.delete(cos2, 1, axis=0).sum(axis=1), 1)


def test_the_input_is_left_alone():
    table = np.random.default_rng(0).normal(size=(10, 3))
    table.flags.writeable = False
    assert fit_pca(table).z(table).shape == (10, 3)


def test_near_ties_are_pairs_within_sampling_error():
    design = np.tile([*itertools.product([-1, 1], repeat=4)], (50, 1))  # 800 rows: an error of 5%
    pca = fit_pca(design * np.sqrt([9, 4, 3.9, 3.6]), standardize=False)
    assert pca.near_ties.tolist() == [False, True, True, False]


@pytest.mark.parametrize(
    ("rows", "options", "error", "message"),
    [
        ([[1, 2]], {}, TooLittleDataError, "at least two rows"),
        ([[1, 2], [1, 2]], {}, TooLittleDataError, "Every column is constant"),
        ([1, 2, 3], {}, InputError, "rows and columns"),
        ([[1, "x"], [2, 3]], {}, InputError, "rows of numbers"),
        ([[1, 2], [3, np.nan]], {"names": ["a", "b"]}, InputError, "Row 2 of column 'b' is nan"),
        ([[-np.inf, 2], [3, 4]], {}, InputError, "Row 1 of column 1 is -inf"),
        ([[1e200, 2], [3, 4]], {}, InputError, "finite numbers below"),
        ([[1, 2], [3, 5]], {"names": ["a"]}, InputError, "1 names for 2 columns"),
        ([[1, 2], [3, 5]], {"threshold": 90}, ConfigError, "such as 0.9"),
    ],
)
def test_bad_input_is_explained(rows, options, error, message):
    with pytest.raises(error, match=message):
        fit_pca(rows, **options)


def test_rows_of_another_width_are_refused():
    pca = fit_pca([[1, 2], [3, 5], [4, 4]])
    with pytest.raises(InputError, match="fitted on 2 columns, but these rows have 3"):
        pca.scores([[1, 2, 3]])
    with pytest.raises(InputError, match="2 components, but scores for 3"):
        pca.reconstruct([[1, 2, 3]])


def test_the_example_in_the_docs_runs(pytestconfig):
    result = doctest.testfile(str(pytestconfig.rootpath / "docs/pca.md"), module_relative=False, encoding="utf-8")
    assert result.attempted
    assert not result.failed


def test_a_dataframe_keeps_its_labels():
    frame = pd.DataFrame({"x": [1, 2, 3, 4], "same": 7, "y": [1, 3, 2, 4]}, index=["Ann", "Bea", "Cy", "Di"])
    pca = fit_pca(frame, standardize=False)

    assert pca.features == ("x", "y")
    assert pca.loadings["PC1"].to_dict() == pytest.approx({"x": 0.5**0.5, "y": 0.5**0.5})
    expected = {"Ann": -(4.5**0.5), "Bea": 0, "Cy": 0, "Di": 4.5**0.5}
    assert pca.transform(frame).to_dict() == {"PC1": pytest.approx(expected, abs=1e-12)}
    assert pca.transform([[4, 7, 4]]).to_dict() == {"PC1": pytest.approx({0: 4.5**0.5})}


def test_a_dataframes_columns_are_found_by_label():
    frame = pd.DataFrame({"x": [1, 2, 3, 5], "y": [10, 30, 20, 40]})
    pca = fit_pca(frame)

    assert np.array_equal(pca.scores(frame[["y", "x"]].assign(team="A")), pca.scores(frame.to_numpy()))
    with pytest.raises(InputError, match="the column 'y', which these rows lack"):
        pca.scores(frame.rename(columns={"y": "z"}))
    with pytest.raises(InputError, match="Row 2 of column 'y' is nan"):
        fit_pca(frame.replace(30, np.nan))
