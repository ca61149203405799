import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array

from segment import Segmenter, affinities, demo
from segment.affinities import find_affinities
from segment.features.vocabulary import POOLED


def pairs_of(table):
    return [set(pair) for pair in zip(table["category_a"], table["category_b"], strict=True)]


def find(counts, names=None, **options):
    """With loadings that propose every pair."""
    names = names or [f"c{n}" for n in range(counts.shape[1])]
    return find_affinities(csr_array(counts), names, np.ones((len(names), 1)), **options)


def unlinked(customers, categories, lines, seed=0):
    """Customers who differ only in how much they buy."""
    rng = np.random.default_rng(seed)
    appeal = rng.lognormal(0, 1.2, categories)
    return rng.multinomial(1 + rng.poisson(lines * rng.lognormal(0, 1.3, customers)), appeal / appeal.sum())


def linked(customers, lines=8):
    counts = unlinked(customers, 40, lines)
    counts[:, :2] = (
        np.random.default_rng(1).random((customers, 2)) < np.where(np.arange(customers) % 10, 0.01, 0.6)[:, None]
    )
    return counts


@pytest.mark.parametrize("customers", [200, 3000, 40_000])
@pytest.mark.parametrize(("categories", "lines"), [(2, 1), (3, 2), (6, 1), (6, 10), (70, 0.3), (70, 20), (150, 300)])
def test_heavy_shopping_alone_gives_no_pair(customers, categories, lines):
    assert find(unlinked(customers, categories, lines)).empty


@pytest.mark.parametrize("customers", [1000, 50_000])
@pytest.mark.parametrize("lines", [0.3, 8])
def test_a_planted_pair_is_found_alone_and_counted_over_all_customers(customers, lines):
    counts = linked(customers, lines)
    table = find(counts, segments=np.where(np.arange(customers) % 10, 1, 7))
    a, b = (counts[:, :2] > 0).T
    assert pairs_of(table) == [{"c0", "c1"}]
    row = table.iloc[0]
    assert list(row[["customers", "a_only", "b_only", "segment"]]) == [sum(a & b), sum(a & ~b), sum(b & ~a), 7]
    assert row["plain_lift"] == round((a & b).mean() / a.mean() / b.mean(), 2)
    assert 1 < row["lift_low"] < row["lift"]


def test_only_pairs_that_the_loadings_propose_are_listed():
    loadings = np.ones((40, 1))
    loadings[0] = -1
    assert find_affinities(csr_array(linked(2000)), [f"c{n}" for n in range(40)], loadings).empty


def test_the_pooled_tail_is_no_category():
    assert find(linked(2000), [POOLED, *map(str, range(39))]).empty


def test_one_aisle_does_not_fill_the_list():
    rng = np.random.default_rng(0)
    aisle_of_customer, aisle_of_category = rng.integers(0, 8, (4000, 1)), np.arange(80) // 10
    table = find(rng.poisson(np.where(aisle_of_customer == aisle_of_category, 1, 0.05)))
    assert len(table) == affinities.MAX_PAIRS
    assert table["lift_low"].is_monotonic_decreasing
    assert np.unique(table[["category_a", "category_b"]], return_counts=True)[1].max() <= 3


@pytest.mark.parametrize("shape", [(0, 5), (5, 0), (50, 1), (50, 5)])
@pytest.mark.parametrize("value", [0, 1])
def test_nothing_to_pair_gives_an_empty_table_with_its_columns(shape, value):
    table = find(np.full(shape, value))
    assert table.empty
    assert list(table.columns[:6]) == ["category_a", "category_b", "lift", "customers", "a_only", "b_only"]


@pytest.mark.parametrize(("lines", "seed"), [(5000, 1), (5000, 2), (20_000, 0), (100_000, 0)])
def test_the_demos_link_comes_first(lines, seed):
    table = Segmenter(k=5).fit(demo.shop(lines, seed)).result_.tables()["affinities"]
    assert pairs_of(table)[0] == {"Baby goods", "Early education"}


def test_the_demo_has_no_pair_once_its_categories_are_shuffled():
    shuffled = demo.shop(50_000).with_columns(pl.col("category").shuffle(0))
    assert Segmenter(k=5).fit(shuffled).result_.tables()["affinities"].empty
