"""The smallest lift that a list can detect, before any sale has been made."""

from statistics import NormalDist

import numpy as np

CONFIDENCE, POWER = 0.95, 0.8
# Squared coefficients of variation, set to suit real grocery households. benchmarks/lift.py checks the outcome.
BASKET_SPREAD = 0.7  # of one customer's baskets
HABIT_DRIFT = 0.05  # of a customer's rate of spending from one period to the next


def smallest_lift(past: np.ndarray, visits: np.ndarray, held: np.ndarray, periods: float) -> float:
    """The lift that four campaigns in five would show, when sales are counted for `periods` times the past period.

    Past spend cannot predict which visits will happen, nor changes of habit, and is itself a sample of visits.
    """
    past = past.clip(0) if past.max() > 0 else np.ones(len(past))
    chance = (1 + BASKET_SPREAD) / np.maximum(visits, 1)
    unpredictable = np.mean((past / past.mean()) ** 2 * (chance / periods + chance + HABIT_DRIFT))
    error = np.sqrt(unpredictable * (1 / held.sum() + 1 / (~held).sum()))
    normal = NormalDist()
    return float(np.expm1(error * (normal.inv_cdf((1 + CONFIDENCE) / 2) + normal.inv_cdf(POWER))))
