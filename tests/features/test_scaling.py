import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.preprocessing import scale

from segment.features.counting import column_totals
from segment.features.scaling import BlockScaler
from segment.features.spectrum import VisitSpectrum

COUNTS = np.random.default_rng(0).poisson([3, 20, 1], (200, 3)).astype(float)


def test_each_scaling_matches_its_formula():
    np.testing.assert_allclose(BlockScaler().fit_transform(COUNTS), scale(COUNTS))
    np.testing.assert_allclose(BlockScaler(log=True).fit_transform(COUNTS), scale(np.log2(COUNTS + 1)))
    np.testing.assert_allclose(BlockScaler(z_score=False).fit_transform(COUNTS), COUNTS - COUNTS.mean(axis=0))
    by_row = COUNTS - COUNTS.mean(axis=1, keepdims=True)
    np.testing.assert_allclose(BlockScaler(by_row=True).fit_transform(COUNTS), scale(by_row))


def test_a_wide_group_counts_no_more_than_a_narrow_one():
    rng = np.random.default_rng(0)
    matrix = np.column_stack([rng.normal(size=(500, 1)) + rng.normal(size=(500, 30)), rng.normal(size=500)])
    balanced = BlockScaler(groups=["wide"] * 30 + ["narrow"]).fit_transform(matrix)
    np.testing.assert_allclose(np.linalg.eigvalsh(np.cov(balanced[:, :30].T, bias=True))[-1], 1)
    np.testing.assert_allclose(balanced[:, 30].var(), 1)


def test_an_extreme_row_does_not_squash_the_others():
    column = np.r_[np.random.default_rng(0).normal(size=500), 1e6][:, None]
    scaled = BlockScaler(clip=3).fit_transform(column)
    assert scaled.max() == 3
    assert 0.9 < scaled[:-1].std() < 1.05


def test_the_spectrum_tells_weekly_from_monthly_visits():
    visits = np.zeros((3, 366))
    visits[0, ::7] = visits[1, np.round(np.arange(12) * 365.25 / 12).astype(int)] = 1
    visits[2, np.random.default_rng(0).choice(366, 40, replace=False)] = 1
    weekly, monthly, random = VisitSpectrum().fit_transform(visits)
    assert weekly[0] > 0.99 and monthly[2] > 0.98
    assert max(weekly[2], monthly[0], np.abs(random).max()) < 0.1


@given(st.integers(0, 1000), st.integers(1, 40), st.integers(1, 6))
def test_column_totals_match_dense_sums(seed, rows, width):
    rng = np.random.default_rng(seed)
    dense, groups = rng.poisson(0.7, (rows, width)), rng.integers(0, 3, rows)
    sums, holders = column_totals(csr_array(dense), groups, 3)
    assert sums.tolist() == [dense[groups == n].sum(axis=0).tolist() for n in range(3)]
    assert holders.tolist() == [(dense[groups == n] > 0).sum(axis=0).tolist() for n in range(3)]
