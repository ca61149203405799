"""Put spend and visits seen over another length of time on the footing of the model's period."""

from dataclasses import dataclass

import numpy as np

from segment.features.habits import Habits

MANY_CUSTOMERS = 30  # the dates of fewer say nothing about the period that their export covers
SHORT = 0.8


@dataclass(frozen=True)
class Exposure:
    """The training period, and a gamma distribution of customers' visits in it."""

    days: int
    shape: float
    rate: float

    @classmethod
    def fit(cls, visits: np.ndarray, days: int) -> Exposure:
        usual = np.minimum(visits, np.quantile(visits, 0.99))
        mean = max(float(usual.mean()), 1.0)
        rate = mean / max(float(usual.var()) - mean, 0.05 * mean)
        return cls(days, mean * rate, rate)

    def is_short(self, days: int | None) -> bool:
        return days is not None and days < SHORT * self.days

    def factor(self, habits: Habits, days: int | None) -> np.ndarray:
        """What to multiply each customer's spend and visits by, given that the export covers `days`."""
        if days is not None and self.is_short(days):
            # Plain scaling would turn everyone seen once in a month into a monthly shopper.
            seen, visits = days / self.days, np.maximum(habits.values["visits"], 1)
            return 1 + (self.shape + visits) / (self.rate + seen) * (1 - seen) / visits
        if habits.days_known is None:
            return np.ones(len(habits.sums))
        return np.minimum(1, self.days / habits.days_known)
