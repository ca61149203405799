"""The sums against plain Polars, and the same however the lines are cut up."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segment.sums import cells, merge, sample, shuffle, sum_lines
from segment.sums.dictionary import Dictionary
from tests.ingest.till import state


def made_lines(count, seed=0):
    rng = np.random.default_rng(seed)

    def names(prefix, distinct, gaps=0.1):
        return (prefix + pl.Series(rng.integers(0, distinct, count)).cast(pl.String)).set(
            pl.Series(rng.random(count) < gaps), None
        )

    return pl.DataFrame(
        {
            "customer": names("a long customer id ", 40, 0),
            "transaction": names("t", 3),
            "day": rng.integers(19_000, 19_005, count, dtype=np.int32),
            "minute": pl.Series(rng.integers(-99, 1440, count, dtype=np.int16)).replace(range(-99, 0), None),
            "category": names("c", 9),
            "payment": names("p", 2),
            "amount": rng.integers(-500, 5000, count) / 100,
            "discount": rng.choice([0, 0.5, 1], count),
        }
    )


def test_against_polars(monkeypatch):
    monkeypatch.setattr(cells, "PENDING_ENTRIES", 300)
    monkeypatch.setattr(cells, "STEP", 32)
    lines = made_lines(3000)
    sums, bought = sum_lines(lines.iter_slices(170)), lines.filter(pl.col("amount") > 0)
    visits = pl.struct("transaction", "day").filter(pl.col("amount") >= 0).n_unique()
    wanted = lines.group_by("customer").agg(pl.col("amount").sum(), visits=visits).sort("customer")
    assert (sums.customers.to_list(), sums.visits.tolist()) == (
        wanted["customer"].to_list(),
        wanted["visits"].to_list(),
    )
    assert sums.real("amount") == pytest.approx(wanted["amount"].to_numpy())
    hours = (pl.col("minute") // 60).cast(pl.String).str.zfill(2)
    bought = bought.with_columns(hour=hours, payment_discount="payment")
    for name, tally in sums.tallies.items():
        weight = pl.col("discount").sum() * 1e6 if name == "payment_discount" else pl.len()
        counts = bought.drop_nulls(name).group_by("customer", name).agg(weight=weight).filter(pl.col("weight") > 0)
        table = tally.counts.tocoo()
        assert set(
            zip(sums.customers.gather(table.row), tally.names.gather(table.col), table.data, strict=True)
        ) == set(counts.rows())


@given(st.integers(1, 400), st.integers(30, 400), st.integers(0, 9))
def test_any_cut_merges_to_the_same_bits(count, size, seed):
    lines = made_lines(count, seed)
    parts = [sum_lines([part]) for part in lines.sample(fraction=1, shuffle=True, seed=seed).iter_slices(size)]
    assert state(merge(parts)) == state(sum_lines([lines]))


def test_the_sample_holds_whole_histories_in_any_order(monkeypatch):
    monkeypatch.setattr(sample, "MAX_CUSTOMERS", 10)
    lines = made_lines(1000)
    sampled = merge(sum_lines([part]) for part in lines.reverse().iter_slices(15)).sample.lines().sort(pl.all())
    assert 0 < sampled["customer"].n_unique() <= 10
    assert sampled.equals(lines.filter(pl.col("customer").is_in(sampled["customer"].implode())).sort(pl.all()))
    assert sampled.equals(sum_lines([lines]).sample.lines().sort(pl.all()))


def test_codes_last_while_the_dictionary_grows():
    dictionary, rng = Dictionary(), np.random.default_rng(0)
    batches = [pl.Series(rng.integers(0, 10**n, 30_000)).cast(pl.String) for n in (1, 3, 5, 6, 2)]
    codes = np.concatenate([dictionary.codes(batch) for batch in batches])
    assert dictionary.texts().gather(codes).equals(pl.concat(batches))
    assert len(dictionary) == pl.concat(batches).n_unique()


def test_sampled_ids_spread_over_the_dictionary():
    """They are chosen by a hash; were it the dictionary's own, they would crowd one corner and take minutes."""
    ids, dictionary = pl.int_range(200_000, eager=True).cast(pl.String), Dictionary()
    dictionary.codes(ids.filter(ids.hash() < 2**56))
    taken = np.flatnonzero(dictionary._hashes) / len(dictionary._hashes)
    assert 0.4 < taken.mean() < 0.6


@pytest.mark.parametrize("customers", [2, 3, 5, 40])
def test_a_few_customers_with_many_lines_still_give_a_shuffled_shop(customers, monkeypatch):
    monkeypatch.setattr(shuffle, "MAX_LINES", 100)
    lines = pl.DataFrame({"customer": [f"C{n % customers}" for n in range(2_000)], "amount": np.arange(2_000.0)})
    assert 100 <= shuffle.shuffled(sum_lines([lines]), 0).totals["lines"].sum() <= 100 + 2_000 / customers
