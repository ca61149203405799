import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import subspace_angles
from sklearn import decomposition
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs, make_circles
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from segment.errors import InputError
from segment.reduction.autoencoder import Autoencoder
from segment.reduction.incremental import IncrementalPCA
from segment.reduction.kernel import KernelPCA
from segment.reduction.robust import RobustPCA

ROWS, KINDS = make_blobs(1200, 20, centers=4, cluster_std=3, random_state=0)
ROWS = ((ROWS - ROWS.mean(axis=0)) / ROWS.std(axis=0)).astype(np.float32)


@parametrize_with_checks(
    [RobustPCA(2), KernelPCA(2), IncrementalPCA(2), Autoencoder(2, hidden=8, max_steps=10, min_rows=2)]
)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.fixture(scope="module", params=[RobustPCA, KernelPCA, IncrementalPCA, Autoencoder])
def fitted(request):
    return request.param(n_components=12).fit(ROWS)


def test_scores_are_centred_uncorrelated_ordered_and_on_the_scale_of_pca(fitted):
    scores = fitted.transform(ROWS)
    assert np.abs(scores.mean(axis=0)).max() < 1e-4
    np.testing.assert_allclose(np.cov(scores.T), np.diag(fitted.explained_variance_), atol=1e-4)
    assert (np.diff(fitted.explained_variance_) <= 0).all()
    plain = decomposition.PCA(1).fit(ROWS).explained_variance_[0]
    assert fitted.explained_variance_[0] == pytest.approx(plain, rel=0.4)


def test_the_leading_scores_alone_find_planted_groups(fitted):
    found = KMeans(4, n_init=3, random_state=0).fit_predict(fitted.transform(ROWS)[:, :3])
    assert adjusted_rand_score(KINDS, found) > 0.97


def test_a_row_scores_the_same_alone(fitted):
    rows = ROWS[:20].copy()
    rows[::2, 3] = 50
    alone = np.vstack([fitted.transform(row[None]) for row in rows])
    np.testing.assert_allclose(alone, fitted.transform(rows), rtol=1e-6, atol=1e-9)


def test_plain_state_is_all_that_scoring_needs(fitted):
    fresh = type(fitted)(**json.loads(json.dumps(fitted.get_params())))
    for name, value in vars(fitted).items():
        if name.endswith("_"):
            assert np.asarray(value).dtype.kind in "fi"
            setattr(fresh, name, np.array(value) if isinstance(value, np.ndarray) else json.loads(json.dumps(value)))
    np.testing.assert_array_equal(fresh.transform(ROWS), fitted.transform(ROWS))


def test_a_refit_gives_the_same_scores(fitted):
    np.testing.assert_array_equal(clone(fitted).fit_transform(ROWS), fitted.transform(ROWS))


@pytest.mark.parametrize("variant", [RobustPCA(30), KernelPCA(30), IncrementalPCA(30), Autoencoder(30, max_steps=50)])
@pytest.mark.parametrize("columns", [[0, 0, 1, 2], [2, 2]], ids=["repeated", "constant"])
def test_degenerate_features_give_finite_scores(variant, columns):
    rows = np.column_stack([ROWS[:, :2], np.ones(len(ROWS))])[:, columns]
    scores = variant.fit_transform(rows)
    assert np.isfinite(scores).all()
    assert scores.shape == (len(rows), variant.n_components_)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.integers(0, 99), st.lists(st.integers(1, 299), unique=True, max_size=6), st.sampled_from([0, 1e6]))
def test_incremental_equals_full_pca_on_a_flat_spectrum_however_it_is_batched(seed, cuts, offset):
    rows = np.random.default_rng(seed).normal(size=(300, 12)) + offset
    model = IncrementalPCA(4)
    for batch in np.split(rows, sorted(cuts)):
        model.partial_fit(batch)
    full = decomposition.PCA(4, svd_solver="full").fit(rows)
    np.testing.assert_allclose(model.explained_variance_ratio_, full.explained_variance_ratio_, rtol=1e-7)
    np.testing.assert_allclose(model.transform(rows), full.transform(rows), atol=1e-5)


def test_kernel_matches_exact_kernel_pca():
    rows, _ = make_circles(600, factor=0.3, noise=0.05, random_state=0)
    rows *= [1, 1.2]
    ours = KernelPCA(3, gamma=2.0).fit(rows[:500]).transform(rows[500:])
    exact = decomposition.KernelPCA(3, kernel="rbf", gamma=2.0).fit(rows[:500]).transform(rows[500:])
    np.testing.assert_allclose(np.abs(ours) / ours[:, 0].std(), np.abs(exact) / exact[:, 0].std(), atol=0.01)


def test_kernel_stores_no_row_even_of_an_outlier():
    rows = np.vstack([ROWS[:200], np.full(20, 100)])
    landmarks = KernelPCA().fit(rows).landmarks_
    assert np.linalg.norm(rows[:, None] - landmarks, axis=2).min() > 0.5


def low_rank(noise, rows=1500):
    rng = np.random.default_rng(0)
    axes = rng.normal(size=(3, 40))
    return rng.normal(size=(rows, 3)) @ axes + noise * rng.normal(size=(rows, 40)), axes


@pytest.mark.parametrize("noise", [0, 0.2])
@pytest.mark.parametrize("size", [10, 1000])
@pytest.mark.parametrize("columns", [3, 40])
def test_robust_recovers_the_axes_and_the_scores_of_corrupted_new_rows(noise, size, columns):
    clean, axes = low_rank(noise)
    rng = np.random.default_rng(1)
    hit = (rng.random(clean.shape) < 0.08) & (np.arange(40) < columns)
    dirty = clean + hit * size * rng.uniform(1, 2, clean.shape) * rng.choice([-1, 1, 1], clean.shape)
    model = RobustPCA(10).fit(dirty[:1000])
    assert np.degrees(subspace_angles(model.components_[:3].T, axes.T)).max() < 1
    moved = model.transform(dirty[1000:])[:, :3] - model.transform(clean[1000:])[:, :3]
    assert moved.std() < 0.03 * np.sqrt(model.explained_variance_[2])
    assert np.mean((model.sparse_part(dirty) != 0) == hit) > 0.99


def test_robust_is_plain_pca_on_clean_data():
    clean, _ = low_rank(0.5)
    np.testing.assert_allclose(RobustPCA(3).fit_transform(clean), decomposition.PCA(3).fit_transform(clean), atol=0.5)


def test_robust_does_not_take_rare_purchases_for_errors():
    rng = np.random.default_rng(0)
    kinds = rng.integers(0, 2, 1000)
    bought = (rng.random((1000, 100)) < np.where(np.arange(100) % 2 == kinds[:, None], 0.12, 0.005)).astype(float)
    assert abs(np.corrcoef(RobustPCA(2).fit_transform(bought)[:, 0], kinds)[0, 1]) > 0.85


def test_autoencoder_rebuilds_a_curve_that_pca_cannot():
    rng = np.random.default_rng(0)
    along = rng.uniform(-2, 2, 2500)
    rows = np.column_stack([along, np.sin(2 * along), along**2 / 2]) @ rng.normal(size=(3, 10))
    errors = [
        np.mean((model.inverse_transform(model.fit(rows[:2000]).transform(rows[2000:])) - rows[2000:]) ** 2)
        for model in (Autoencoder(1), decomposition.PCA(1))
    ]
    assert errors[0] < errors[1] / 2  # from some starts the network folds the curve once, and loses a third as much


def test_autoencoder_refuses_under_a_thousand_rows():
    with pytest.raises(InputError, match="at least 1,000 customers, and there are 999"):
        Autoencoder().fit(ROWS[:999])
