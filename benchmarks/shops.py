"""Made-up shops with planted segments, to measure how well they are found."""

from dataclasses import dataclass

import numpy as np
import polars as pl

ALL_TRAITS = ("taste", "hour", "offers", "payment", "price", "visits")


@dataclass(frozen=True)
class Shop:
    segments: int
    customers: int = 3000
    categories: int = 73
    visits: float = 7.0
    apart: float = 1.0  # how far the segments' habits differ
    personal: float = 1.0  # how far customers stray from their segment's habits
    unequal: bool = False
    huge_buyers: int = 0
    traits: tuple[str, ...] = ALL_TRAITS  # what the segments differ in
    seed: int = 0

    def make(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The till lines, and each customer's `planted` segment."""
        rng = np.random.default_rng(self.seed)
        sizes = 0.62 ** np.arange(self.segments) + 0.08 if self.unequal else np.ones(self.segments)
        planted = rng.choice(self.segments, self.customers, p=sizes / sizes.sum())

        def habit(trait: str, between: float, within: float, width: int = 1) -> np.ndarray:
            centres = rng.normal(0, between * self.apart * (trait in self.traits), (self.segments, width))
            return (centres[planted] + rng.normal(0, within * self.personal, (self.customers, width))).squeeze()

        taste = np.exp(rng.normal(0, 0.6, self.categories) + habit("taste", 0.95, 0.45, self.categories))
        hour, offers = 14 + habit("hour", 3.5, 1.1), 1 / (1 + np.exp(1 - habit("offers", 1.0, 0.4)))
        payment, price = np.exp(habit("payment", 1.0, 0.5, 4)), np.exp(habit("price", 0.25, 0.12))
        visits = 1 + rng.poisson((self.visits - 1) * np.exp(habit("visits", 0.35, 0.45)))
        units = np.ones(self.customers, dtype=int)
        units[: self.huge_buyers], visits[: self.huge_buyers] = 300, 250

        shopper = np.repeat(np.arange(self.customers), visits)
        second = ((hour[shopper] + rng.normal(0, 2, len(shopper))) % 24 * 3600).astype(int)
        second += rng.integers(0, 365, len(shopper)) * 86_400
        moment = np.datetime64("2025-01-01", "s") + second.astype("timedelta64[s]")
        visit = np.repeat(np.arange(len(shopper)), 1 + rng.poisson(2, len(shopper)))
        buyer, count = shopper[visit], len(visit)
        category = _draw(rng, taste, buyer)
        shelf = rng.lognormal(2.5, 0.6, self.categories)[category] * price[buyer] * rng.lognormal(0, 0.3, count)
        lines = pl.DataFrame(
            {
                "customer_id": buyer.astype(str),
                "transaction_id": visit,
                "timestamp": moment[visit].astype("datetime64[ms]"),
                "store_id": rng.integers(1, 9, self.customers)[buyer],
                "category": np.char.add("Category ", category.astype(str)),
                "quantity": (1 + rng.poisson(0.5, count)) * units[buyer],
                "unit_price": shelf.round(2),
                "discount_rate": (rng.random(count) < offers[buyer]) * rng.choice([0.1, 0.2, 0.3, 0.5], count),
                "payment_method": np.array(["WeChat", "Alipay", "Card", "Cash"])[_draw(rng, payment, shopper)[visit]],
            }
        )
        return lines, pl.DataFrame({"customer_id": np.arange(self.customers).astype(str), "planted": planted})


def _draw(rng: np.random.Generator, weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
    edges = np.cumsum(weights / weights.sum(axis=1, keepdims=True), axis=1)
    return (edges[rows, :-1] < rng.random((len(rows), 1))).sum(axis=1)


SHOPS = {
    "plain": {},
    "overlapping": {"apart": 0.7},
    "unequal sizes": {"unequal": True},
    "thin customers": {"visits": 3.5},
    "huge buyers": {"huge_buyers": 8},
    "categories alone": {"traits": ("taste",), "apart": 1.2},
    "all but categories": {"traits": ALL_TRAITS[1:], "apart": 1.5, "visits": 12},
    "small": {"customers": 400, "categories": 25},
    "300 categories": {"categories": 300, "visits": 12},
}
