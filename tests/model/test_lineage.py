import polars as pl
import pytest

from benchmarks.shops import Shop
from segment import demo, pipeline
from segment.config import load_settings
from segment.ingest import read
from segment.lineage import Earlier

KINDS = pl.concat(demo.shop_chunks(40_000))
LINES = KINDS.drop("kind")


def fit(lines, *before, **overrides):
    settings = load_settings(None, overrides)
    reading = read(lines, settings)
    clusters = pipeline.cluster(pipeline.reduce(pipeline.build_features(reading, settings), settings), settings)
    earlier = [Earlier(each.model, each.segments, each.model.next_id) for each in before]
    return pipeline.describe(reading, clusters, settings, earlier)


def names(result):
    return {segment.id: segment.name for segment in result.model.segments}


@pytest.fixture(scope="module")
def first():
    return fit(LINES, names={2: "Our families"})


def test_ids_and_names_carry_over_when_the_order_by_spend_changes(first):
    dearer = pl.when(pl.col("kind") == "commuter").then(pl.col("quantity") * 8).otherwise("quantity")
    second = fit(KINDS.with_columns(quantity=dearer).drop("kind"), first)
    assert second.lineage.kept_share > 0.97
    assert (second.segments["segment"] == first.segments["segment"]).mean() == second.lineage.kept_share
    assert names(second) == names(first)
    assert second.lineage.changes == []
    assert all(check.passed for check in second.promotion_checks)


def test_a_retired_id_is_never_reused(first):
    without = fit(KINDS.filter(pl.col("kind") != "night").drop("kind"), first)
    (retired,) = set(names(first)) - set(names(without))
    assert names(first)[retired] == "Night-owl bargain hunters"
    assert [change.kind for change in without.lineage.changes] == ["retired"]
    back = fit(LINES, without)
    assert set(names(back)) - set(names(without)) == {6}
    assert [change.kind for change in back.lineage.changes] == ["new"]


def test_merges_and_splits_are_reported(first):
    fewer = fit(LINES, first, k=4)
    assert [change.kind for change in fewer.lineage.changes] == ["merged"]
    assert [change.kind for change in fit(LINES, fewer, k=5).lineage.changes] == ["split"]


def test_another_shop_with_the_same_ids_is_not_matched(first):
    other = fit(demo.shop(40_000, seed=1), first)
    assert other.lineage is None
    assert list(names(other)) == [1, 2, 3, 4, 5] and "Our families" not in names(other).values()
    assert fit(LINES.with_columns(pl.col("category").str.reverse()), first).lineage is None


def test_the_right_shop_is_picked_among_several(first):
    assert fit(LINES, fit(Shop(3).make()[0]), first).lineage.matched == 1
