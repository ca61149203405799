import numpy as np
import pytest
from scipy import stats

from benchmarks.lift import SHOPS, campaigns
from segment.campaign.estimate import estimate_lift


@pytest.mark.parametrize("shop", SHOPS)
@pytest.mark.parametrize(("size", "share", "lift"), [(200, 0.1, 0), (1000, 0.3, 0.3)])
def test_intervals_cover_the_true_lift_as_often_as_they_claim(shop, size, share, lift):
    assert 0.92 < campaigns(SHOPS[shop], size, share, lift, 600)["covered"] < 0.98


def test_the_smallest_detectable_lift_is_found_four_times_in_five():
    shop = SHOPS["regulars, bigger baskets"]
    promised = campaigns(shop, 2000, 0.2, 0, 10)["promised"]
    assert 0.7 < campaigns(shop, 2000, 0.2, promised, 300)["found"] < 0.9


def test_without_past_spend_it_agrees_with_a_t_test():
    held = np.arange(20_000) % 4 == 0
    later = np.random.default_rng(0).gamma(2, 10, len(held))
    lift, low, high = estimate_lift(later, np.zeros(len(held)), held)
    assert lift == pytest.approx(later[~held].mean() / later[held].mean() - 1)
    interval = np.array(stats.ttest_ind(later[~held], later[held]).confidence_interval()) / later[held].mean()
    assert [low, high] == pytest.approx(interval, abs=0.001)


def test_past_spend_corrects_uneven_groups_and_narrows_the_interval():
    rng = np.random.default_rng(0)
    past = rng.lognormal(5, 0.8, 5000)
    held = rng.random(5000) < np.where(past > 150, 0.1, 0.3)
    later = past * rng.gamma(30, 1 / 30, 5000) * np.where(held, 1, 1.1)
    adjusted, plain = estimate_lift(later, past, held), estimate_lift(later, 0 * past, held)
    assert adjusted.low < 0.1 < adjusted.high < plain.low
    assert adjusted.high - adjusted.low < (plain.high - plain.low) / 3
