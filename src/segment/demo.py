"""A made-up shop like the article's: 73 categories, four ways to pay and five kinds of shopper."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

AISLES = {
    "fresh": "Vegetables, Fruit, Pork, Beef, Poultry, Fish, Eggs, Tofu, Mushrooms, Milk, Yoghurt, Bakery",
    "pantry": "Rice, Flour, Cooking oil, Sauces, Spices, Dried goods, Tinned food, Cereal, Pickles, Honey, Frozen food",
    "treats": "Crisps, Sweets, Biscuits, Ice cream, Instant noodles, Soft drinks, Energy drinks, Beer, Nuts, Jerky",
    "on the go": "Coffee, Sandwiches, Salads, Ready meals, Juice, Bottled water, Gum, Steamed buns, Magazines",
    "luxury": "Wine, Spirits, Fine tea, Seafood, Cheese, Chocolate, Skin care, Perfume, Flowers, Electronics",
    "home": "Laundry, Cleaning, Tissues, Cookware, Bedding, Storage, Hair care, Oral care, Stationery, Batteries",
    "other": "Pet food, Garden, Sportswear, Socks, Books, Car care, Vitamins, First aid, Umbrellas",
    "linked": "Baby goods, Early education",
}
CATEGORIES = [name for names in AISLES.values() for name in names.split(", ")]
PAYMENTS = ["WeChat", "Alipay", "Card", "Cash"]
STORES = [f"S{number:02}" for number in range(1, 13)]
FIRST_DAY = np.datetime64("2025-01-06", "s")  # a Monday
WEEKS = 51
PARENT_SHARE = 0.14
CUSTOMERS_PER_CHUNK = 50_000


@dataclass(frozen=True)
class Kind:
    name: str
    share: float
    visits: float
    lines_per_visit: float
    hour: float
    weekend: float
    on_offer: float
    price: float
    payments: tuple[float, float, float, float]
    aisles: tuple[str, ...]


KINDS = (
    Kind("premium", 0.14, 4.5, 3.6, 15.5, 0.35, 0.04, 1.7, (0.15, 0.20, 0.63, 0.02), ("luxury",)),
    Kind("night", 0.18, 7.0, 2.4, 23.0, 0.30, 0.70, 0.8, (0.72, 0.22, 0.03, 0.03), ("treats",)),
    Kind("family", 0.24, 4.5, 6.0, 11.5, 0.80, 0.28, 1.0, (0.25, 0.55, 0.17, 0.03), ("pantry", "home")),
    Kind("morning", 0.20, 8.0, 2.6, 8.0, 0.20, 0.42, 0.8, (0.15, 0.08, 0.05, 0.72), ("fresh",)),
    Kind("commuter", 0.24, 8.0, 1.6, 18.5, 0.05, 0.08, 1.0, (0.48, 0.42, 0.08, 0.02), ("on the go",)),
)


def shop_chunks(lines: int, seed: int = 0) -> Iterator[pl.DataFrame]:
    """Yield exactly `lines` till lines in all, each with its shopper's true `kind`."""
    rng = np.random.default_rng(seed)
    customers = baskets = 0
    while lines > 0:
        count = min(CUSTOMERS_PER_CHUNK, lines // 15 + 1)
        chunk = _chunk(rng, count, customers, baskets).head(lines)
        customers, baskets, lines = customers + count, baskets + chunk["transaction_id"].n_unique(), lines - len(chunk)
        yield chunk.sort("timestamp", "transaction_id", maintain_order=True)


def shop(lines: int, seed: int = 0) -> pl.DataFrame:
    """The shop's export as one frame."""
    return pl.concat(shop_chunks(lines, seed)).drop("kind")


def write_shop(path: Path, lines: int, seed: int = 0) -> None:
    """Write the shop's export as CSV, in bounded memory."""
    with path.open("wb") as file:
        for number, chunk in enumerate(shop_chunks(lines, seed)):
            chunk.drop("kind").write_csv(file, include_header=number == 0, datetime_format="%Y-%m-%d %H:%M:%S")


def _trait(name: str) -> np.ndarray:
    return np.array([getattr(kind, name) for kind in KINDS])


def _draw(rng: np.random.Generator, weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """For each entry of `rows`, one column drawn by that row of `weights`."""
    edges = np.cumsum(weights / weights.sum(axis=1, keepdims=True), axis=1) + np.arange(len(weights))[:, None]
    return np.searchsorted(edges.ravel(), rows + rng.random(len(rows)), side="right") % weights.shape[1]


def _tastes() -> tuple[np.ndarray, np.ndarray]:
    """Category weights for each kind and then for its parents, and each category's usual price."""
    fixed = np.random.default_rng(73)
    aisle = np.array([name for name, names in AISLES.items() for _ in names.split(", ")])
    appeal = fixed.uniform(0.6, 1.4, len(aisle))
    tastes = np.array([appeal * np.where(np.isin(aisle, kind.aisles), 7, 1) for kind in KINDS])
    tastes /= tastes.sum(axis=1, keepdims=True)
    linked = aisle == "linked"
    tastes = np.vstack([np.where(linked, 0.0005, tastes), np.where(linked, 0.07, tastes)])
    return tastes, fixed.uniform(6, 28, len(aisle)) * np.where(np.isin(aisle, ["luxury", "linked"]), 3, 1)


def _chunk(rng: np.random.Generator, count: int, first_customer: int, first_basket: int) -> pl.DataFrame:
    kind = rng.choice(len(KINDS), count, p=_trait("share"))
    taste = kind + len(KINDS) * (rng.random(count) < PARENT_SHARE)
    usual_hour = _trait("hour")[kind] + rng.normal(0, 0.7, count)
    home_store = rng.integers(0, len(STORES), count)

    shopper = np.repeat(np.arange(count), 1 + rng.poisson((_trait("visits")[kind] - 1) * rng.gamma(10, 0.1, count)))
    visits, visit_kind = len(shopper), kind[shopper]
    weekend = rng.random(visits) < _trait("weekend")[visit_kind]
    weekday = np.where(weekend, rng.integers(5, 7, visits), rng.integers(0, 5, visits))
    second = ((usual_hour[shopper] + rng.normal(0, 1.3, visits)) % 24 * 3600).astype(np.int64)
    moment = FIRST_DAY + ((rng.integers(0, WEEKS, visits) * 7 + weekday) * 86_400 + second).astype("timedelta64[s]")
    store = np.where(rng.random(visits) < 0.8, home_store[shopper], rng.integers(0, len(STORES), visits))
    payment = _draw(rng, _trait("payments"), visit_kind)

    visit = np.repeat(np.arange(visits), 1 + rng.poisson(_trait("lines_per_visit")[visit_kind] - 1))
    size, line_kind = len(visit), visit_kind[visit]
    tastes, prices = _tastes()
    category = _draw(rng, tastes, taste[shopper[visit]])
    on_offer = rng.random(size) < _trait("on_offer")[line_kind]
    return pl.DataFrame(
        {
            "customer_id": "C" + pl.Series(first_customer + 1 + shopper[visit]).cast(pl.String).str.zfill(7),
            "transaction_id": first_basket + 1 + visit,
            "timestamp": moment[visit].astype("datetime64[ms]"),
            "store_id": pl.Series(STORES).gather(store[visit]),
            "category": pl.Series(CATEGORIES).gather(category),
            "quantity": 1 + rng.poisson(0.4, size),
            "unit_price": (prices[category] * _trait("price")[line_kind] * rng.lognormal(0, 0.25, size)).round(2),
            "discount_rate": np.where(on_offer, rng.choice([0.1, 0.15, 0.2, 0.3, 0.5], size), 0.0),
            "payment_method": pl.Series(PAYMENTS).gather(payment[visit]),
            "kind": pl.Series([each.name for each in KINDS]).gather(line_kind),
        }
    )
