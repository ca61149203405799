from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.shops import Shop
from segment import InputError, Segmenter, demo

LINES = demo.shop(40_000)
AS_OF = LINES["timestamp"].max().date()


@pytest.fixture(scope="module")
def fitted():
    return Segmenter(k=5).fit(LINES)


@pytest.fixture(scope="module")
def loaded(fitted, tmp_path_factory):
    fitted.save(folder := tmp_path_factory.mktemp("model"))
    return Segmenter.load(folder)


def test_a_saved_model_gives_the_training_customers_their_own_results(fitted, loaded):
    pd.testing.assert_frame_equal(loaded.predict(LINES), fitted.segments_, check_exact=True)
    pd.testing.assert_frame_equal(loaded.loadings_, fitted.loadings_)
    pd.testing.assert_frame_equal(loaded.profiles_, fitted.result_.tables()["profiles"])


@given(st.sets(st.integers(0, 1999), min_size=1, max_size=40))
def test_a_customer_scores_the_same_alone_as_in_a_batch(fitted, loaded, rows):
    expected = fitted.segments_.iloc[sorted(rows)].reset_index(drop=True)
    lines = LINES.filter(pl.col("customer_id").is_in(expected["customer_id"].tolist()))
    pd.testing.assert_frame_equal(loaded.predict(lines, as_of=AS_OF), expected, atol=2e-4)


@pytest.mark.parametrize(
    "gap",
    [
        {"payment_method": pl.lit(None, pl.String)},
        {"category": pl.lit(None, pl.String)},
        {"discount_rate": pl.lit(None, pl.Float64)},
        {"timestamp": pl.col("timestamp").dt.truncate("1d")},
        {"quantity": -pl.col("quantity")},
        {"unit_price": pl.lit(0.0)},
    ],
    ids=lambda gap: next(iter(gap)),
)
@pytest.mark.parametrize("as_text", [False, True])
def test_a_customer_with_gaps_scores_the_same_alone(loaded, gap, as_text, tmp_path):
    alone = LINES.filter(customer_id="C0000001").with_columns(**gap)
    sources = [alone, pl.concat([alone, LINES.filter(pl.col("customer_id") != "C0000001")])]
    if as_text:
        for n, lines in enumerate(sources):
            lines.write_csv(tmp_path / f"{n}.csv")
        sources = [tmp_path / "0.csv", tmp_path / "1.csv"]
    single, batch = (loaded.predict(source, as_of=AS_OF) for source in sources)
    pd.testing.assert_frame_equal(single, batch.head(1), atol=2e-4)


def test_columns_that_the_model_lacked_change_nothing():
    bare = LINES.drop("transaction_id", "discount_rate", "payment_method")
    model = Segmenter(k=4).fit(bare)
    fuller = LINES.drop("discount_rate").with_columns(transaction_id=pl.int_range(pl.len()))
    pd.testing.assert_frame_equal(model.predict(fuller), model.segments_)


def test_unseen_values_are_placed_and_reported(loaded):
    lines = LINES.head(1).with_columns(category=pl.lit("Toys"), payment_method=pl.lit("Voucher"))
    with pytest.warns(UserWarning) as caught:
        assert loaded.predict(lines)["segment"].between(1, 5).all()
    assert ["Toys" in str(caught[0].message), "Voucher" in str(caught[1].message)] == [True, True]
    result = loaded.score(lines)
    assert result.summary()["unseen"] == {"categories": ["Toys"], "payments": ["Voucher"]}
    assert result.tables()["profiles"]["customers"].sum() == 1


def test_a_pooled_category_is_not_called_unseen():
    model = Segmenter(k=3, features={"max_categories": 10}).fit(LINES)
    lines = pl.concat([LINES, LINES.head(1).with_columns(category=pl.lit("Toys"))])
    assert model.score(lines).unseen["categories"] == ["Toys"]


@pytest.mark.parametrize(("column", "words"), [("payment_method", "payment methods"), ("category", "categories")])
def test_a_batch_without_a_needed_column_is_refused(loaded, column, words):
    with pytest.raises(InputError, match=words):
        loaded.predict(LINES.drop(column))


def test_a_month_does_not_turn_a_years_customers_into_low_spenders():
    lines = Shop(1, visits=40, personal=1.5, customers=1500).make()[0]
    model = Segmenter(k=5).fit(lines)
    month = model.score(lines.filter(pl.col("timestamp") >= date(2025, 12, 1)))
    assert any("projected" in note for note in month.notes)
    assert np.abs(month.tables()["profiles"]["customer_share"] - model.profiles_["customer_share"]).max() < 0.2
    assert abs(month.segments["Spending intensity"].mean()) < 0.35 * model.segments_["Spending intensity"].std()
    assert not month.drift.flagged


@pytest.mark.parametrize("size", [3_000, 40_000])
def test_an_unchanged_shop_raises_no_flag(loaded, size):
    drift = loaded.score(demo.shop(size, seed=1)).drift
    assert (drift.reasons, drift.recommendation) == ([], "keep")


@pytest.mark.parametrize(
    ("change", "feature"),
    [
        ({"discount_rate": (pl.col("discount_rate") + 0.15).round(2)}, "iscount"),
        ({"timestamp": pl.col("timestamp").dt.offset_by("-4h")}, "Time of day"),
        ({"unit_price": pl.col("unit_price") * 2}, "Price level"),
        ({"payment_method": pl.col("payment_method").replace("Cash", "Card")}, "Cash"),
        ({"category": pl.col("category").str.replace("^[A-F].*", "Books")}, "categories"),
    ],
)
def test_a_planted_change_raises_the_flag_and_is_named(loaded, change, feature):
    drift = loaded.score(demo.shop(40_000, seed=1).with_columns(**change)).drift
    assert drift.recommendation == "refit"
    assert any(feature in reason for reason in drift.reasons)


def test_movement_adds_up_in_customers_and_money(fitted, loaded):
    before = fitted.segments_[100:].assign(segment=lambda frame: frame["segment"].replace(2, 3))
    result = loaded.score(LINES.filter(pl.col("customer_id") < fitted.segments_["customer_id"].iloc[-50]), before)
    moves = result.movement
    assert moves.loc[moves["from_segment"].isna(), "customers"].sum() == 100
    assert moves.loc[moves["to_segment"].isna(), "customers"].sum() == 50
    assert moves["sales"].sum() == pytest.approx(result.ledger.amount_used, abs=0.1)
    known = result.segments.drop_nulls("previous_segment")
    assert result.moved_share == pytest.approx((known["segment"] == 2).mean())
