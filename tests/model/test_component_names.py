from types import SimpleNamespace

import numpy as np
import pandas as pd

from segment import Segmenter
from segment.features.catalog import Feature
from segment.profiles.component_names import name_components


def shop(times):
    """Customers who differ only in when they come. `times` gives 40 offsets in hours from a Monday's midnight."""
    rng = np.random.default_rng(0)
    hours = np.concatenate([times(rng, leaning) for leaning in rng.random(400)])
    weeks = pd.to_timedelta(np.tile(np.arange(40), 400) * 7, unit="D")
    return pd.DataFrame(
        {
            "customer_id": np.repeat(np.arange(400), 40),
            "timestamp": pd.Timestamp("2025-01-06") + weeks + pd.to_timedelta(np.round(hours * 60), unit="min"),
            "amount": 10.0,
        }
    )


def names(lines):
    return Segmenter(k=2).fit(lines).model_.component_names


def test_a_time_component_is_not_named_for_the_hour_that_its_high_scorers_avoid():
    lines = shop(lambda rng, leaning: np.where(rng.random(40) < 0.4 * leaning, 6, 18) + rng.normal(0, 0.3, 40))
    assert names(lines)[0] == "Less evening shopping (around 18:00)"


def test_a_weekday_component_is_named_for_the_way_it_leans_in_a_weekend_shop():
    lines = shop(lambda rng, leaning: 24 * np.where(rng.random(40) < 0.4 * leaning, 2, 5) + rng.normal(12, 0.3, 40))
    assert {"Weekday shopping", "Weekend shopping"} & set(names(lines)) == {"Weekday shopping"}


def test_two_components_do_not_get_the_same_words_in_another_order():
    loadings = np.array([[0.6, 0.55], [0.55, 0.6], [0.3, -0.4]])
    space = SimpleNamespace(
        pca=SimpleNamespace(kept_=np.ones(2, bool), loadings_=loadings, project=lambda rows, _: rows @ loadings),
        featurizer=SimpleNamespace(features=[Feature("category", name) for name in ("Tea", "Milk", "Beer")]),
        standardised=np.asarray,
    )
    assert name_components(space, np.eye(3)) == [
        "Taste for Tea and Milk",
        "Taste for Milk and Tea, without taste for Beer",
    ]
