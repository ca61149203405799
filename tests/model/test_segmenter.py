import json
import re
import subprocess
import sys
from importlib.resources import files

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from threadpoolctl import threadpool_limits

from segment import InputError, Segmenter, demo

LINES = demo.shop(30_000)


@pytest.fixture(scope="module")
def fitted():
    return Segmenter().fit(LINES)


def test_finds_the_demos_five_kinds(fitted):
    summary = fitted.result_.summary()
    assert (summary["k"], summary["verdict"]) == (5, "distinct")
    assert "Night-owl bargain hunters" in set(fitted.profiles_["segment_name"])
    assert list(fitted.segments_)[:5] == ["customer_id", "segment", "segment_name", "confidence", "flag"]
    assert list(fitted.segments_)[5:] == list(fitted.loadings_)[1:]
    assert fitted.components_["kept"].sum() == summary["components"]
    assert not any(re.search(r"\b(PC\d|sin|cos)\b", name) for name in fitted.components_["name"])
    json.dumps(summary, allow_nan=False)


def test_profiles_match_plain_pandas(fitted):
    lines = LINES.to_pandas().merge(fitted.segments_[["customer_id", "segment"]])
    lines["paid"] = lines["quantity"] * lines["unit_price"] * (1 - lines["discount_rate"])
    by, profiles = lines.groupby("segment"), fitted.profiles_
    spend = lines.groupby(["segment", "customer_id"])["paid"].sum()
    assert profiles["customers"].tolist() == by["customer_id"].nunique().tolist()
    np.testing.assert_allclose(profiles["sales"], by["paid"].sum(), atol=0.01)
    np.testing.assert_allclose(profiles["spend_median"], spend.groupby("segment").median(), atol=0.01)
    np.testing.assert_allclose(profiles["basket_mean"], by["paid"].sum() / by["transaction_id"].nunique(), atol=0.01)
    assert profiles["spend_median"].is_monotonic_decreasing
    for profile in fitted.result_.profiles:
        own, top = lines[lines["segment"] == profile.id], profile.over[0]
        assert top.buyers == own.loc[own["category"] == top.name, "customer_id"].nunique()
        assert top.index == pytest.approx(
            (own["category"] == top.name).mean() / (lines["category"] == top.name).mean(), 0.03
        )


def test_night_owls_really_shop_at_night_and_on_offer(fitted):
    owls = fitted.segments_.query("segment_name == 'Night-owl bargain hunters'")["customer_id"]
    lines = LINES.filter(pl.col("customer_id").is_in(owls.tolist()))
    assert (~lines["timestamp"].dt.hour().is_between(5, 20)).mean() > 0.8
    assert lines["discount_rate"].mean() > 2 * LINES["discount_rate"].mean()


@pytest.mark.parametrize(("hours", "usual"), [(range(24), "varies"), ([8, 20], "varies"), ([23, 1], "00:00")])
def test_a_usual_time_is_given_only_where_there_is_one(hours, usual):
    rows = [(f"C{n}", f"2024-01-20 {hour:02}:00:00", 1 + n) for n in range(40) for hour in hours]
    lines = pd.DataFrame(rows, columns=["customer_id", "timestamp", "amount"])
    assert set(Segmenter(k=2).fit(lines).profiles_["usual_time"]) == {usual}


def test_order_of_rows_and_columns_and_threads_change_nothing(fitted):
    with threadpool_limits(1):
        again = Segmenter().fit(LINES.reverse().select(LINES.columns[::-1]).to_pandas())
    pd.testing.assert_frame_equal(again.segments_, fitted.segments_, check_exact=True)
    for name, table in again.result_.tables().items():
        pd.testing.assert_frame_equal(table, fitted.result_.tables()[name])


def test_a_chosen_k_gives_what_the_same_k_set_gives(fitted):
    pd.testing.assert_frame_equal(Segmenter(k=5).fit(LINES).segments_, fitted.segments_)


def test_python_needs_no_prefect_or_mlflow_and_writes_nothing(tmp_path):
    code = (
        "import sys; from segment import Segmenter, demo; Segmenter(k=3).fit(demo.shop(2000)).result_.tables();"
        "print({'prefect', 'mlflow'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr, list(tmp_path.iterdir())) == ("set()\n", "", [])


def customers(count, **columns):
    return pd.DataFrame(
        {"customer_id": [f"C{n}" for n in range(count)], "date": "2024-01-01", "amount": 10.0} | columns
    )


@pytest.mark.parametrize("count", [4, 40])
def test_identical_customers_get_a_plain_message(count):
    lines = customers(count)
    with pytest.raises(InputError, match="Too few different customers"):
        Segmenter().fit(pd.concat([lines, lines]))


def test_equal_customers_get_equal_results():
    lines = customers(10)
    lines = lines.iloc[[*range(8), 8, 8, *[9] * 9]].assign(order_id=range(19))
    found = Segmenter().fit(lines).segments_.drop(columns="customer_id")
    assert len(found[:8].drop_duplicates()) == 1
    assert found["segment"][0] != found["segment"][9]


def test_a_constant_discount_is_reported_and_has_no_effect():
    lines = LINES.head(6000).drop("payment_method").with_columns(discount_rate=0.3)
    rounded = lines.with_columns(lines["discount_rate"].scatter(0, 0.1 + 0.2))
    model = Segmenter(k=4).fit(rounded)
    assert any("Constant" in note and "Discount rate" in note for note in model.result_.notes)
    assert not model.loadings_.set_index("feature").loc["Discount rate"].any()


def test_a_promotion_flag_is_never_called_a_saving():
    flag = pl.when(pl.col("discount_rate") > 0).then(pl.lit("yes")).otherwise(pl.lit("no"))
    profiles = Segmenter(k=5).fit(LINES.with_columns(promotion=flag).drop("discount_rate")).profiles_
    assert "discount_rate" not in profiles and profiles["discounted_share"].max() > 0.6
    said = " ".join(profiles["what_sets_it_apart"])
    assert "of their items on offer" in said and "save" not in said


def test_order_totals_are_not_taken_for_prices():
    orders = LINES.group_by("customer_id", "transaction_id", "timestamp").agg(amount=pl.sum("unit_price"))
    model = Segmenter(k=5).fit(orders)
    assert "Price level" not in set(model.loadings_["feature"]) and "price_index" not in model.profiles_
    assert "priced" not in " ".join(model.profiles_["what_sets_it_apart"])


def test_a_tables_yes_or_no_columns_neither_rule_it_nor_are_misquoted():
    rng = np.random.default_rng(0)
    wealth = rng.normal(size=2000)
    table = pd.DataFrame({name: 50 + 10 * wealth + 4 * rng.normal(size=2000) for name in ("income", "wine", "meat")})
    table = table.assign(customer_id=range(2000), has_car=(wealth > 0.8).astype(int))
    table = table.assign(**{f"offer_{n}": (rng.random(2000) < 0.1).astype(int) for n in range(4)})
    model = Segmenter(k=3, layout="table").fit(table)
    richest = model.profiles_.sort_values("typical income").iloc[-1]
    assert model.model_.evidence.verdict == "continuum"
    assert richest["typical income"] > 60 and 0.6 < richest["typical has_car"] < 1
    assert "of 0 or more" not in " ".join(model.profiles_["what_sets_it_apart"])


def test_two_large_accounts_in_a_small_shop_get_no_segment_of_their_own():
    amounts = np.r_[np.random.default_rng(0).normal(100, 15, 58), 900, 1000]
    assert Segmenter(k=4).fit(customers(60, amount=amounts)).profiles_["customers"].min() > 2


def test_customers_who_only_return_are_placed_as_no_big_spenders():
    extra = LINES.head(3).with_columns(customer_id=pl.Series(["A", "A", "B"]), quantity=pl.Series([1, -1, -1]))
    extra = extra.with_columns(unit_price=5000.0, discount_rate=0.0)
    model = Segmenter(k=5).fit(pl.concat([LINES, extra]))
    found = model.segments_.set_index("customer_id")
    assert not found.isna().any().any()
    assert model.result_.spend.filter(pl.col("customer_id").is_in(["A", "B"]))["spend"].to_list() == [0, -5000]
    assert 1 not in found.loc[["A", "B"], "segment"].tolist()


def test_someone_who_shops_at_three_in_the_morning_is_odd_for_that():
    lines = LINES.filter(pl.col("timestamp").dt.hour() > 5)
    who = lines["customer_id"].mode().sort()[0]
    moved = pl.when(pl.col("customer_id") == who).then(pl.col("timestamp").dt.replace(hour=3)).otherwise("timestamp")
    result = Segmenter(k=5).fit(lines.with_columns(timestamp=moved)).result_
    assert result.odd_customers["customer_id"][0] == who
    assert "01:00 to 05:00" in result.odd_customers["main_reason"][0]
    assert result.segments.filter(customer_id=who)["flag"][0] == "outlier"


def test_typed_names_are_used_and_must_differ():
    assert Segmenter(k=3, names={2: "Our friends"}).fit(LINES.head(4000)).profiles_["segment_name"][1] == "Our friends"
    with pytest.raises(InputError, match="more than one segment"):
        Segmenter(k=3, names={1: "Same", 2: "same"}).fit(LINES.head(4000))


def test_the_articles_recipe_is_z_scores_seven_components_and_plain_k_means():
    model = Segmenter(config=files("segment") / "configs" / "article.yaml").fit(LINES).model_
    assert (len(model.kept_names), len(model.segments)) == (7, 5)
    assert (model.space.scaler.weight_ == 1).all() and not model.space.scaler.log_.any()
    assert (model.partition.metric == np.eye(7)).all()


def test_the_articles_recipe_has_no_guard_against_large_accounts():
    table = customers(60, amount=np.r_[np.random.default_rng(0).normal(100, 15, 58), 900, 1000])
    assert Segmenter(4, files("segment") / "configs" / "article.yaml").fit(table).profiles_["customers"].min() <= 2


def test_f1_truncation_uses_the_users_labels(tmp_path):
    kinds = pl.concat(demo.shop_chunks(30_000)).select("customer_id", label="kind").unique()
    kinds.write_csv(tmp_path / "labels.csv")
    model = Segmenter(k=5, reduction={"truncation": "f1", "labels": tmp_path / "labels.csv"}).fit(LINES)
    assert (
        model.components_["kept"].sum()
        == (model.model_.space.pca.f1_ < model.model_.space.pca.f1_.max() - 0.005).argmin() + 1
    )
    assert "held-out F1" in model.components_["reason"][0]
    with pytest.raises(InputError, match=r"needs reduction\.labels"):
        Segmenter(reduction={"truncation": "f1"}).fit(LINES)


@settings(max_examples=30)
@given(
    st.integers(0, 10_000),
    st.integers(12, 400),
    st.sets(st.sampled_from(LINES.columns[1:]), min_size=1),
    st.sampled_from([None, 2, 7]),
    st.sampled_from(["loadings", "elbow", "variance", "fixed"]),
)
@pytest.mark.filterwarnings("error")
def test_any_small_shop_gives_a_whole_result_or_a_clear_message(seed, size, columns, k, truncation):
    lines = demo.shop(4000, seed).sample(size, seed=seed).select("customer_id", *sorted(columns))
    try:
        result = Segmenter(k, reduction={"truncation": truncation}).fit(lines).result_
    except InputError as error:
        assert re.search("Too few|tell customers apart|tell them apart", str(error))
        return
    profiles = result.tables()["profiles"]
    assert profiles["customers"].sum() == lines["customer_id"].n_unique() == len(result.segments)
    assert profiles["segment_name"].is_unique and (profiles["customers"] > 0).all()
    assert np.isfinite(result.segments.select(pl.selectors.float()).to_numpy()).all()
    assert np.isfinite(list(result.metrics().values())).all()
