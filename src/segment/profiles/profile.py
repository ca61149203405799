"""What each segment's customers do, in money, counts, shares and clock times."""

from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array

from segment.features.counting import column_totals
from segment.features.habits import Habits, ratio
from segment.profiles.clock import busiest_hours, usual_time
from segment.schemas.lines import MEASURE
from segment.sums import Sums, Tally
from segment.sums.sums import UNIT

LISTED = 5
MIN_BUYERS, MIN_REACH = 10, 0.03
NOTABLE = 1.2  # an index this far from 1, either way


@dataclass(frozen=True)
class Share:
    """A category's, payment method's or store's part in a segment's purchases."""

    name: str
    share: float
    index: float  # against its share among all customers
    buyers: int


@dataclass
class Profile:
    """`numbers` has those of the following that the export can show.

    sales, sales_share; spend_mean, spend_median; visits_mean, visits_median; basket_mean (sales over visits),
    basket_median; days_since_visit_median; discount_rate and discounted_share (of lines), price_index (1 is the usual
    price in the same categories) and weekend_share (of visits), each a mean over customers.
    """

    id: int  # 0 for all customers together
    name: str
    customers: int
    customer_share: float
    numbers: dict[str, float] = field(default_factory=dict)
    measures: dict[str, float] = field(default_factory=dict)  # a ready table's medians, and shares of its 0/1 columns
    hours: np.ndarray | None = None  # the share of purchases in each hour of the day
    usual_time: str | None = None
    main_hours: str | None = None  # the shortest span with half of the purchases
    payments: list[Share] = field(default_factory=list)
    stores: list[Share] = field(default_factory=list)
    over: list[Share] = field(default_factory=list)
    under: list[Share] = field(default_factory=list)
    traits: list[str] = field(default_factory=list)  # sentences, such as "82% buy mostly from 21:00 to 05:00"
    stability: float | None = None
    confidence: float | None = None


def profile_segments(habits: Habits, labels: np.ndarray, k: int) -> list[Profile]:
    """A profile for each of the k labels, then one for everyone. The caller gives them ids and names."""
    order, sizes = np.argsort(labels.astype(np.uint8), kind="stable"), np.bincount(labels, minlength=k)
    members: list[np.ndarray | slice] = [*np.split(order, np.cumsum(sizes)[:-1]), slice(None)]
    profiles = [Profile(0, "All customers", int(size), size / len(labels)) for size in (*sizes, len(labels))]
    sales = np.round(habits.sums.totals["amount"].sum()) if "spend" in habits.values else 0
    measures = (name for name in habits.values if name.startswith(MEASURE))
    flags = {name for name in measures if np.isin(np.nan_to_num(habits.values[name]), (0, 1)).all()}
    for profile, rows in zip(profiles, members, strict=True):
        if profile.customers:
            _add_numbers(profile, habits, rows, sales, flags)
    if not habits.from_table:
        _add_mixes(profiles, habits.sums, labels)
    return profiles


def _add_numbers(profile: Profile, habits: Habits, rows: np.ndarray | slice, all_sales: float, flags: set[str]) -> None:
    known = {}
    for name, values in habits.values.items():
        if not name.endswith(("_sin", "_cos", "small_hours")):
            own = values[rows]
            known[name] = own[~unknown] if (unknown := np.isnan(own)).any() else own
    known = {name: values for name, values in known.items() if len(values)}
    numbers = profile.numbers
    if "spend" in known:
        numbers["sales"] = float(known["spend"].sum())
        if all_sales > 0:
            numbers["sales_share"] = float(habits.sums.totals["amount"][rows].sum() / all_sales)
    for name in ("spend", "visits", "basket"):
        if name in known:
            numbers |= {f"{name}_mean": float(known[name].mean()), f"{name}_median": float(np.median(known[name]))}
    if "basket" in known:
        numbers["basket_mean"] = numbers["sales"] / max(1.0, float(known["visits"].sum()))
    if "recency" in known:
        numbers["days_since_visit_median"] = float(np.median(known["recency"]))
    shares = {"discount_rate": "discount_rate", "discounted": "discounted_share", "weekend": "weekend_share"}
    numbers |= {column: float(known[name].mean()) for name, column in shares.items() if name in known}
    if "price_level" in known:
        numbers["price_index"] = float(np.exp(known["price_level"].mean()))
    for name in (name for name in known if name.startswith(MEASURE)):
        profile.measures[name[len(MEASURE) :]] = float(
            known[name].mean().round(4) if name in flags else np.median(known[name])
        )


def _add_mixes(profiles: list[Profile], sums: Sums, labels: np.ndarray) -> None:
    # The very largest buyers count as merely large, or their mix would pass for their segment's.
    k, purchases = len(profiles) - 1, np.maximum(sums.totals["purchases"], 1)
    weights = np.minimum(1, np.quantile(purchases, 0.99) / purchases)
    if "hour" in sums.tallies:
        hours = _Mix(sums.tallies["hour"], labels, k, weights).lines
        sin, cos = (_with_total(np.bincount(labels, weights * sums.totals[name], k)) for name in ("sin", "cos"))
        for n in np.flatnonzero(hours.any(axis=1)).tolist():
            profiles[n].hours = shares = hours[n] / hours[n].sum()
            profiles[n].main_hours = busiest_hours(shares)
            profiles[n].usual_time = usual_time(sin[n] / hours[n].sum() / UNIT, cos[n] / hours[n].sum() / UNIT)
    for name, attribute in (("payment", "payments"), ("store", "stores")):
        if name in sums.tallies:
            mix = _Mix(sums.tallies[name], labels, k, weights)
            for n, profile in enumerate(profiles):
                setattr(profile, attribute, mix.best(n, mix.shares[n]))
    if "category" in sums.tallies:
        mix = _Mix(sums.tallies["category"], labels, k, weights)
        doubt = max(2, np.sqrt(2 * np.log(max(1, len(mix.names)))))
        for n, profile in enumerate(profiles[:-1]):
            index, buyers = np.nan_to_num(mix.index[n], nan=1.0), mix.buyers[n]
            # The weight of evidence for the index, less what chance gives among this many buyers and categories.
            sure = (np.abs(np.log(index.clip(1e-9))) - doubt / np.sqrt(buyers.clip(1))) * (buyers >= MIN_BUYERS)
            reach = buyers / max(1, profile.customers)
            profile.over = mix.best(n, sure * np.sqrt(reach) * (index >= NOTABLE) * (reach >= MIN_REACH))
            profile.under = mix.best(n, sure * np.sqrt(mix.buyers[-1]) * (index <= 1 / NOTABLE))


class _Mix:
    """Segments, then everyone, by the values of one tally."""

    def __init__(self, tally: Tally, labels: np.ndarray, k: int, weights: np.ndarray) -> None:
        lines, buyers = column_totals(tally.counts, labels, k)
        heavy = np.flatnonzero(weights < 1)
        lines -= column_totals(csr_array(tally.counts[heavy] * (1 - weights[heavy, None])), labels[heavy], k)[0]
        self.names, self.lines, self.buyers = tally.names, _with_total(lines), _with_total(buyers)
        self.shares = ratio(self.lines, self.lines.sum(axis=1, keepdims=True))
        self.index = ratio(self.shares, self.shares[-1])

    def best(self, row: int, merit: np.ndarray) -> list[Share]:
        chosen = [int(n) for n in np.argsort(-merit, kind="stable")[:LISTED] if merit[n] > 0]
        return [
            Share(self.names[n], float(self.shares[row, n]), float(self.index[row, n]), int(self.buyers[row, n]))
            for n in chosen
        ]


def _with_total(by_segment: np.ndarray) -> np.ndarray:
    return np.concatenate([by_segment, by_segment.sum(axis=0, keepdims=True)])
