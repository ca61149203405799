import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA
from sklearn.utils.estimator_checks import check_estimator

from segment import InputError, LoadingsPCA
from segment.features.scaling import BlockScaler
from segment.features.spectrum import VisitSpectrum
from segment.reduction.oddness import OddRows
from segment.reduction.truncation import noise_floor


def factors(count, rows=1500, each=5, noise=10, seed=0):
    """`count` hidden factors with `each` features on every one, and further features of pure noise."""
    rng = np.random.default_rng(seed)
    hidden = rng.normal(size=(rows, count))
    tied = np.repeat(hidden * np.linspace(1.3, 1, count), each, axis=1) + 0.6 * rng.normal(size=(rows, count * each))
    return BlockScaler().fit_transform(np.column_stack([tied, rng.normal(size=(rows, noise))])), hidden


@pytest.mark.parametrize(
    "estimator",
    [
        *(LoadingsPCA(rule) for rule in ("loadings", "elbow", "variance", "fixed", "f1")),
        BlockScaler(),
        BlockScaler(log=True, clip=3),
        BlockScaler(by_row=True, z_score=False),
        VisitSpectrum(),
        OddRows(share=0.1),
    ],
    ids=repr,
)
@pytest.mark.filterwarnings("ignore")
def test_passes_the_estimator_checks(estimator):
    outcomes = check_estimator(estimator, on_fail=None)
    assert [(each["check_name"], each["exception"]) for each in outcomes if each["status"] == "failed"] == []


def test_the_articles_first_example():
    rows = np.arange(1, 5) + np.arange(5)[:, None]
    pca = LoadingsPCA().fit(rows)
    assert pca.mean_.tolist() == [3, 4, 5, 6]
    np.testing.assert_allclose(pca.eigenvalues_, [8, 0, 0, 0], atol=1e-12)
    np.testing.assert_allclose(pca.components_, [[0.5] * 4])
    np.testing.assert_allclose(pca.transform(rows).ravel(), [-4, -2, 0, 2, 4], atol=1e-12)
    assert pca.ill_conditioned_


def test_the_articles_second_example():
    pca = LoadingsPCA().fit([[2, 3], [4, 5], [6, 7], [8, 9]])
    np.testing.assert_allclose(pca.components_, [[0.5**0.5] * 2])
    np.testing.assert_allclose(pca.explained_variance_ratio_, [1])


@given(st.integers(0, 10_000), st.integers(2, 8), st.integers(20, 80))
def test_agrees_with_scikit_learn_and_loadings_are_correlations(seed, width, rows):
    rng = np.random.default_rng(seed)
    matrix = rng.normal(size=(rows, width)) @ rng.normal(size=(width, width)) + 100
    ours, theirs = LoadingsPCA("fixed", count=2).fit(matrix), PCA(2, svd_solver="full").fit(matrix)
    scores = ours.transform(matrix)
    np.testing.assert_allclose(np.abs(scores), np.abs(theirs.transform(matrix)), atol=1e-6)
    np.testing.assert_allclose(ours.explained_variance_, theirs.explained_variance_)
    np.testing.assert_allclose(ours.explained_variance_ratio_, theirs.explained_variance_ratio_)
    np.testing.assert_allclose(ours.loadings_[:, :2], np.corrcoef(matrix.T, scores.T)[:width, width:], atol=1e-6)


@given(st.integers(0, 10_000))
def test_the_order_of_columns_changes_no_score(seed):
    matrix = factors(3, rows=200, seed=seed)[0]
    order = np.random.default_rng(seed).permutation(matrix.shape[1])
    np.testing.assert_allclose(
        LoadingsPCA().fit_transform(matrix[:, order]), LoadingsPCA().fit_transform(matrix), atol=1e-8
    )


@pytest.mark.parametrize("rule", ["loadings", "elbow"])
@pytest.mark.parametrize("count", [2, 4, 7])
def test_finds_the_number_of_factors(rule, count):
    assert LoadingsPCA(rule).fit(factors(count)[0]).n_components_ == count


def test_the_noise_floor_is_what_shuffled_data_reaches():
    rng = np.random.default_rng(0)
    tops = [np.linalg.eigvalsh(np.corrcoef(rng.normal(size=(40, 500))))[-1] for _ in range(40)]
    assert np.quantile(tops, 0.95) < noise_floor(500, 40) < 1.15 * np.median(tops)


def test_variance_keeps_the_fewest_that_reach_the_share():
    matrix = factors(4)[0]
    assert LoadingsPCA("variance", variance=0.9).fit(matrix).n_components_ == PCA(0.9).fit(matrix).n_components_


def test_f1_keeps_components_up_to_the_one_that_holds_the_label():
    matrix, hidden = factors(5, rows=3000, each=4, noise=0)
    label = LoadingsPCA("fixed", count=3).fit_transform(matrix)[:, 2] > 0
    assert LoadingsPCA("f1").fit(matrix, label).n_components_ == 3
    with pytest.raises(InputError, match="requires y"):
        LoadingsPCA("f1").fit(hidden)


def test_a_component_that_is_one_feature_is_dropped_and_named():
    table = pd.DataFrame(factors(3, each=8, noise=0)[0]).add_prefix("f")
    table["store noise"] = np.random.default_rng(1).normal(size=len(table)) * 1.5
    pca = LoadingsPCA().fit(table)
    assert pca.n_components_ == 3
    assert pca.reasons_[3] == "Only one feature again: store noise"


def test_a_constant_made_by_rounding_has_no_effect():
    matrix = factors(2)[0]
    constant = np.r_[0.1 + 0.2, np.full(len(matrix) - 1, 0.3)]
    scaler = BlockScaler().fit(np.column_stack([matrix, constant]))
    assert scaler.constant_.tolist() == [False] * matrix.shape[1] + [True]
    with_constant = LoadingsPCA().fit_transform(scaler.transform(np.column_stack([matrix, constant])))
    np.testing.assert_allclose(with_constant, LoadingsPCA().fit_transform(matrix), atol=1e-9)


def test_an_odd_row_is_found_with_its_feature():
    matrix = factors(2, noise=0)[0]
    matrix[17, 3] += 6
    odd = OddRows().fit(matrix)
    assert np.flatnonzero(odd.predict(matrix) == -1).tolist() == [17]
    assert odd.explain(matrix)[17].argmax() == 3
