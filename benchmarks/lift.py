"""How often the intervals of `segment lift` cover the true lift, in simulated campaigns.

python benchmarks/lift.py [--campaigns 2000] [--sales EXPORT]

With --sales, it also runs campaigns on a real export's customers: its last four weeks are the later sales.
"""

import argparse
from collections.abc import Callable
from datetime import timedelta

import numpy as np

from segment.campaign.estimate import estimate_lift
from segment.campaign.holdout import draw_holdout
from segment.campaign.power import smallest_lift

PAST_DAYS, LATER_DAYS = 364, 28
# Past spend and visits, then later spend without the campaign and with it, for every customer.
Customers = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]
Shop = Callable[[np.random.Generator, int, float], Customers]


def made_up(visits: float, skew: float, drift: float, more_visits: bool) -> Shop:
    """Shoppers with `visits` a year. The campaign brings either more visits or bigger baskets."""

    def shop(rng: np.random.Generator, size: int, lift: float) -> Customers:
        rate, basket = (mean * rng.lognormal(-(skew**2) / 2, skew, size) for mean in (visits, 30))

        def spend(counts: np.ndarray) -> np.ndarray:
            return basket * rng.gamma(1.5 * counts, 1 / 1.5)

        past_visits = np.maximum(rng.poisson(rate), 1)
        later_rate = rate * rng.gamma(1 / drift, drift, size) * LATER_DAYS / PAST_DAYS
        without = spend(rng.poisson(later_rate))
        extra = spend(rng.poisson(later_rate * lift)) if more_visits else without * lift
        return spend(past_visits), past_visits, without, without + extra

    return shop


def real(path: str) -> Shop:
    from segment.config import load_settings
    from segment.ingest import read

    later = read(path, load_settings(overrides={"window_days": LATER_DAYS}), keep_sample=False)
    assert later.ledger.as_of, "the export needs dates"
    earlier = {"as_of": later.ledger.as_of - timedelta(LATER_DAYS), "window_days": PAST_DAYS}
    past = read(path, load_settings(overrides=earlier), keep_sample=False).sums
    without = past.customers.replace_strict(later.sums.customers, later.sums.real("amount"), default=0.0).to_numpy()

    def shop(rng: np.random.Generator, size: int, lift: float) -> Customers:
        rows = rng.choice(len(past), min(size, len(past)), replace=False)
        return past.real("amount")[rows], past.visits[rows], without[rows], without[rows] * (1 + lift)

    return shop


def campaigns(shop: Shop, size: int, share: float, lift: float, count: int) -> dict[str, float]:
    """Coverage of the audience's own true lift, the share of campaigns that show a gain, and the promised lift."""
    rng, rows = np.random.default_rng(0), []
    for seed in range(count):
        past, visits, without, with_campaign = shop(rng, size, lift)
        held = draw_holdout(past, share, seed)
        later = np.where(held, without, with_campaign)
        if min(later[held].sum(), later[~held].sum()) > 0:  # or the command refuses
            _, low, high = estimate_lift(later, past, held)
            promised = smallest_lift(past, visits, held, LATER_DAYS / PAST_DAYS)
            rows.append((low <= with_campaign.sum() / without.sum() - 1 <= high, low > 0, promised))
    covered, gains, promises = np.transpose(rows)
    return {"covered": covered.mean(), "found": gains.mean(), "promised": float(np.median(promises))}


SHOPS = {
    "regulars, bigger baskets": made_up(40, 0.5, drift=0.05, more_visits=False),
    "skewed, more visits": made_up(20, 1.0, drift=0.25, more_visits=True),
    "rare buyers, more visits": made_up(2, 0.7, drift=0.25, more_visits=True),
}
SIZES = ((200, 0.1), (1000, 0.05), (1000, 0.5), (5000, 0.2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--campaigns", type=int, default=2000)
    parser.add_argument("--sales")
    options = parser.parse_args()
    shops = SHOPS | ({"real export": real(options.sales)} if options.sales else {})
    print(
        "| Shop | Audience | Holdout | Covers a lift of 0 | Covers 30% | Smallest lift printed | Found at that lift |"
    )
    print("| --- |" + " ---: |" * 6)
    for name, shop in shops.items():
        for size, share in SIZES:
            none, some = (campaigns(shop, size, share, lift, options.campaigns) for lift in (0, 0.3))
            found = campaigns(shop, size, share, none["promised"], options.campaigns // 4)["found"]
            size = len(shop(np.random.default_rng(0), size, 0)[0])
            print(
                f"| {name} | {size:,} | {round(size * share):,} | {none['covered']:.1%} | {some['covered']:.1%} "
                f"| {none['promised']:.0%} | {found:.0%} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
