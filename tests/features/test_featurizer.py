import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfTransformer

from segment import demo
from segment.config import load_settings
from segment.features.featurizer import Featurizer
from segment.features.habits import Habits
from segment.ingest import read


def features(lines, **overrides):
    settings = load_settings(None, overrides)
    reading = read(lines, settings)
    habits = Habits.of(reading.sums, reading.ledger.as_of)
    featurizer = Featurizer.fit(habits, settings, None)
    labels = [feature.label for feature in featurizer.features]
    return pd.DataFrame(featurizer.table(habits).matrix(slice(None)), reading.sums.customers.to_list(), labels)


def sales(*rows, columns="customer_id order_id date amount"):
    return pd.DataFrame(rows, columns=columns.split())


def test_tf_idf_matches_scikit_learn():
    lines = demo.shop(3000).to_pandas()
    counts = pd.crosstab(lines["customer_id"], lines["category"])
    ours = features(lines, scaling={"log": False})[[f"Category: {name}" for name in counts]]
    np.testing.assert_allclose(ours, TfidfTransformer().fit_transform(counts).toarray())


def test_category_names_stay_whole():
    names = ["Home & Garden", "Home Office", "酒", "3"]
    table = features(
        sales(*((f"C{n}", name, 5) for n, name in enumerate(names)), columns="customer_id category amount")
    )
    assert sorted(table.filter(like="Category")) == sorted(f"Category: {name}" for name in names)


def test_returns_are_netted():
    rows = [("A", 1, "2024-01-01", 100), ("A", 2, "2024-01-02", -100), ("B", 3, "2024-01-03", -30)]
    table = features(sales(*rows, ("C", 4, "2024-01-04", 50), ("D", 5, "2024-01-04", 60)))
    assert table["Spend"].tolist() == [0, -30, 50, 60]
    assert np.isfinite(table).all().all()


def test_baskets_are_orders_and_not_lines():
    table = features(
        sales(*(("A", order, "2024-01-01", amount) for order, amount in [(1, 10), (1, 20), (1, 30), (2, 40)]))
    )
    assert table.loc["A", ["Visits", "Basket value"]].tolist() == [2, 50]


def test_nothing_after_the_as_of_date_counts():
    lines = sales(("A", 1, "2024-01-01", 10), ("A", 2, "2024-01-21", 20), ("A", 3, "2024-02-05", 500))
    assert features(lines, as_of="2024-01-31").loc["A", ["Days since last visit", "Visits", "Spend"]].tolist() == [
        10,
        2,
        30,
    ]


def test_a_minute_before_midnight_lies_beside_a_minute_after():
    times = {"A": "23:59", "B": "00:01", "C": "12:00"}
    clock = features(sales(*((who, who, f"2024-01-01 {time}", 5) for who, time in times.items()))).filter(
        like="Time of"
    )
    assert np.linalg.norm(clock.loc["A"] - clock.loc["B"]) < 0.01
    assert np.linalg.norm(clock.loc["A"] - clock.loc["C"]) == pytest.approx(2, abs=0.01)


def test_discount_is_crossed_with_payment():
    rows = [("A", 1, 10, 0.2, "Cash"), ("A", 1, 10, 0.0, "Card"), ("B", 1, 10, 0.5, "Card")]
    table = features(sales(*rows, columns="customer_id quantity unit_price discount_rate payment_method"))
    assert table[["Discount × Cash", "Discount × Card"]].to_numpy().tolist() == [[0.1, 0], [0, 0.5]]


def test_blocks_can_be_turned_off_and_on():
    table = features(demo.shop(2000), features={"categories": False, "price": False, "time": False, "rhythm": True})
    rhythms = ["Rhythm: weekly", "Rhythm: fortnightly", "Rhythm: monthly"]
    assert list(table) == ["Spend", "Visits", "Basket value", "Days since last visit", *rhythms]


def test_a_long_tail_of_categories_is_pooled():
    categories = features(demo.shop(5000), features={"max_categories": 10}).filter(like="Category")
    assert len(categories.columns) == 11
    assert categories.columns[-1] == "Category: (all others)"
