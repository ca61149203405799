from importlib.resources import files

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

from benchmarks.shops import SHOPS, Shop
from segment import Segmenter, demo


def error(model, planted):
    found = model.segments_.merge(planted.to_pandas())
    return 1 - adjusted_rand_score(found["planted"], found["segment"])


@pytest.mark.parametrize("k", [3, 5, 7])
def test_planted_segments_are_found_better_than_by_the_recipe(k):
    lines, planted = Shop(k, seed=100 + k).make()
    model, recipe = Segmenter().fit(lines), Segmenter(k, files("segment") / "configs" / "article.yaml").fit(lines)
    assert len(model.profiles_) == k
    assert error(model, planted) < min(0.08, error(recipe, planted))
    assert model.profiles_["stability"].min() > model.model_.evidence.null_stability


@pytest.mark.parametrize("kind", ["plain", "thin customers", "huge buyers", "small"])
@pytest.mark.parametrize("k", [None, 2])
def test_one_cloud_is_never_distinct(kind, k):
    assert Segmenter(k).fit(Shop(1, seed=5, **SHOPS[kind]).make()[0]).result_.summary()["verdict"] != "distinct"


@pytest.mark.parametrize("rows", [40, 300, 3000])
@pytest.mark.parametrize("draw", ["normal", "lognormal", "uniform"])
def test_one_cloud_in_a_ready_table_is_never_distinct(rows, draw):
    table = pd.DataFrame(getattr(np.random.default_rng(rows), draw)(size=(rows, 5)), columns=list("abcde"))
    table.insert(0, "customer_id", [f"C{n}" for n in range(rows)])
    assert Segmenter(layout="table").fit(table).result_.summary()["verdict"] != "distinct"


def test_single_purchases_are_not_taken_for_kinds_of_customer():
    lines = Shop(1).make()[0].unique("customer_id", keep="first")
    assert not any(trial["separate_groups"] for trial in Segmenter().fit(lines).model_.evidence.k_trials)


@pytest.mark.parametrize("segments", [1, 5])
def test_huge_buyers_neither_become_a_segment_nor_bend_the_others(segments):
    lines = Shop(segments, huge_buyers=8).make()[0]
    huge = [str(n) for n in range(8)]
    found = Segmenter(k=5).fit(lines).segments_
    assert (found.loc[found["customer_id"].isin(huge), "flag"] == "outlier").all()
    assert found["segment"].value_counts(normalize=True).min() > 0.05
    both = found.merge(Segmenter(k=5).fit(lines.filter(~pl.col("customer_id").is_in(huge))).segments_, on="customer_id")
    assert adjusted_rand_score(both["segment_x"], both["segment_y"]) > (0.97 if segments > 1 else 0.6)


def test_confidence_says_how_often_a_customer_is_placed_right():
    lines, planted = Shop(5, apart=0.7).make()
    found = Segmenter(k=5).fit(lines).segments_.merge(planted.to_pandas())
    right = found["planted"] == found.groupby("segment")["planted"].transform(lambda kinds: kinds.mode()[0])
    assert right[found["confidence"] > 0.95].mean() > 0.97
    assert right[found["confidence"] < 0.6].mean() < 0.7


def test_the_back_test_reports_wins_and_losses():
    backtest = Segmenter(k=5).fit(demo.shop(60_000)).result_.backtest
    ours, rfm = backtest.explained["Time of day"]
    assert ours > 0.7 > 0.3 > rfm
    busy = Segmenter(k=5).fit(Shop(5, traits=("taste",), visits=30, customers=1000).make()[0]).result_.backtest
    assert "Spend" in busy.losses and "Category mix" not in busy.losses


def test_a_short_export_has_no_back_test():
    lines = demo.shop(60_000).filter(pl.col("timestamp") < pl.datetime(2025, 2, 1))
    assert Segmenter(k=5).fit(lines).result_.backtest is None
