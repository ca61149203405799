"""Plain statements that are true or false of each customer, such as "buys mostly at night"."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from segment.features.featurizer import FeatureTable
from segment.features.habits import ratio
from segment.features.spectrum import RHYTHMS, VisitSpectrum
from segment.features.vocabulary import POOLED
from segment.profiles.clock import DAY_PARTS, clock_time, hours_in
from segment.schemas.lines import MEASURE

LONGEST_WORDS = 40
COMMON_TENDERS = {"cash", "card", "credit", "debit", "gift", "voucher", "cheque", "check", "bank", "transfer", "wallet"}


@dataclass(frozen=True)
class Trait:
    family: str  # a name takes at most one trait of a family
    adjective: str
    noun: str  # empty where only the adjective reads well
    statement: str  # follows a share of members: "82% ..."
    holds: np.ndarray
    appeal: float = 1.0  # how much it tells a marketer

    @property
    def key(self) -> str:
        return f"{self.family}:{self.adjective or self.noun}"


def traits_of(table: FeatureTable, rows: np.ndarray) -> list[Trait]:
    values = {name: values[rows] for name, values in table.habits.values.items()}
    values = {name: column for name, column in values.items() if not np.isnan(column).all()}
    if table.habits.from_table:
        return [*_measures(values, {feature.value for feature in table.featurizer.features})]
    return [
        *_value(values),
        *_tenure(values, table, rows),
        *_price(values, bool(table.featurizer.categories.names)),
        *_time(values, table, rows),
        *_mix(table, rows),
    ]


def _value(values: dict[str, np.ndarray]) -> Iterator[Trait]:
    if (spend := values.get("spend")) is not None:
        least, low, middle, high, top = _round_quantiles(spend, (0.15, 0.3, 0.5, 0.7, 0.93))
        if top > 1.2 * least:
            yield Trait("spend", "top-spend", "top spenders", f"spent over {_number(top)}", spend > top, 1.15)
            yield Trait("spend", "high-value", "big spenders", f"spent over {_number(high)}", spend > high, 1.15)
            yield Trait("spend", "core", "", f"spent over {_number(middle)}", spend > middle, 0.7)
            mid = (spend > low) & (spend <= high)
            yield Trait("spend", "mid-spend", "", f"spent {_number(low)} to {_number(high)}", mid, 0.9)
            yield Trait("spend", "modest", "", f"spent under {_number(middle)}", spend < middle, 0.7)
            yield Trait("spend", "low-spend", "light spenders", f"spent under {_number(low)}", spend < low)
            yield Trait("spend", "very low-spend", "", f"spent under {_number(least)}", spend < least)
    if (visits := values.get("visits")) is not None:
        few, many = np.quantile(visits, (0.3, 0.7), method="lower")
        yield Trait("visits", "one-time", "one-time buyers", "came only once", visits == 1, 1.1)
        if many > few or many < 2:
            often = max(many + 1, 2)
            words = ("frequent", "regulars") if often > 3 else ("returning", "repeat buyers")
            yield Trait("visits", *words, f"came {often:,.0f} times or more", visits >= often)
        if few <= 1 < many:
            yield Trait("visits", "repeat", "repeat buyers", "came more than once", visits > 1, 0.7)
        if many > few > 1:
            yield Trait("visits", "occasional", "", f"came {few:,.0f} times or fewer", visits <= few)
    if (basket := values.get("basket")) is not None:
        small, large = _round_quantiles(basket, (0.3, 0.7))
        if large > 1.2 * small and (values["visits"] > 1).mean() > 0.1:  # or it is only spend again
            yield Trait("basket", "big-basket", "", f"spend over {_number(large)} a visit", basket > large, 0.85)
            yield Trait("basket", "small-basket", "", f"spend under {_number(small)} a visit", basket < small, 0.85)


def _tenure(values: dict[str, np.ndarray], table: FeatureTable, rows: np.ndarray) -> Iterator[Trait]:
    if "recency" not in values or table.habits.days_known is None:
        return
    away, known = values["recency"], table.habits.days_known[rows]
    long = int(max(60, min(known.max() / 3, 180), np.nanmedian(away)))
    yield Trait("tenure", "lapsed", "", f"have not come for over {long} days", away > long)
    yield Trait("tenure", "active", "", f"came in the last {long + 1} days", away <= long, 0.5)
    if known.max() >= 120:
        lately = int(min(known.max() / 4, 180))
        new = (known <= lately) & ~np.isnan(away)
        yield Trait("tenure", "new", "newcomers", f"first came in the last {lately} days", new)
        recent = int(np.nanquantile(away, 0.35))
        yield Trait("tenure", "recent", "", f"came in the last {recent + 1} days", away <= recent, 0.6)


def _price(values: dict[str, np.ndarray], by_category: bool) -> Iterator[Trait]:
    if (share := values.get("discounted")) is not None:
        rate = values.get("discount_rate", share)
        words = "buy {} {:.0%} of their items on offer" if rate is share else "save {} {:.0%} by offers"
        low, middle, high = np.nanquantile(rate, (0.45, 0.5, 0.65))
        low, high = round(low, 2), round(max(high, 1.1 * middle, 0.2 if rate is share else 0.03), 2)
        yield Trait("offers", "deal-seeking", "bargain hunters", words.format("over", high), rate > high, 1.2)
        yield Trait("offers", "full-price", "", "buy at least four items in five at full price", share <= 0.2)
        if 0.01 < low < high / 1.15:
            yield Trait("offers", "low-discount", "", words.format("under", low), rate < low, 0.85)
    if (level := values.get("price_level")) is not None:
        cheap, dear = np.nanquantile(level, (0.3, 0.7))
        dear, cheap = max(dear, np.log(1.1)), min(cheap, np.log(0.9))
        usual = "their category's usual" if by_category else "the usual"
        more, less = f"{np.expm1(dear):.0%} or more above", f"{-np.expm1(cheap):.0%} or more below"
        yield Trait("price", "premium", "", f"pick items priced {more} {usual}", level > dear, 1.1)
        yield Trait("price", "budget", "", f"pick items priced {less} {usual}", level < cheap, 0.8)


def _time(values: dict[str, np.ndarray], table: FeatureTable, rows: np.ndarray) -> Iterator[Trait]:
    sums = table.habits.sums
    if "hour" in sums.tallies:
        hours = sums.tallies["hour"].counts[rows].toarray()
        for part, span in DAY_PARTS.items():
            mostly = ratio(hours[:, hours_in(*span)].sum(axis=1), hours.sum(axis=1)) > 0.5
            when = "buy mostly from {} to {}".format(*map(clock_time, span))
            yield Trait("hours", "night-owl" if part == "Night" else part.lower(), "", when, mostly, 1.2)
    if (weekend := values.get("weekend")) is not None:
        yield Trait("days", "weekend", "", "come mostly at weekends", weekend > 0.5, 1.1)
        yield Trait("days", "weekday", "", "come only on weekdays", weekend == 0, 0.6)
    if any(feature.kind == "rhythm" for feature in table.featurizer.features):
        powers = VisitSpectrum().fit_transform(sums.visit_days[rows])
        for rhythm, power in zip(RHYTHMS, powers.T, strict=True):
            yield Trait("rhythm", rhythm, "", f"come on a {rhythm} beat", power > 0.5)


def _mix(table: FeatureTable, rows: np.ndarray) -> Iterator[Trait]:
    payments = table.payments["payment"][rows].toarray()
    for name, share in zip(table.featurizer.payments.columns, _row_shares(payments).T, strict=True):
        if name != POOLED:
            yield Trait(
                "payment", "", f"{shortened(tender(name))} payers", f"pay mostly by {tender(name)}", share > 0.5, 0.75
            )
    categories = table.categories[rows].toarray()
    favoured = _row_shares(categories) >= np.minimum(1.5 * categories.sum(axis=0) / max(1, categories.sum()), 0.8)
    for name, holds in zip(table.featurizer.categories.columns, favoured.T, strict=True):
        if name != POOLED:
            name = f"category {name}" if name.isdigit() else name
            statement = f"buy far more {name} than is usual"
            yield Trait("category", "", f"{shortened(name)} buyers", statement, holds, 0.95)


def _measures(values: dict[str, np.ndarray], used: set[str]) -> Iterator[Trait]:
    for column, numbers in values.items():
        if (name := column.removeprefix(MEASURE)) in used:
            words, levels = shortened(name), np.unique(numbers[~np.isnan(numbers)])
            if len(levels) == 2:
                for level, word in zip(levels, ("no", "has") if levels[0] == 0 else ("low", "high"), strict=True):
                    yield Trait(column, "", f"{word} {words}", f"have {words} of {level:g}", numbers == level, 0.8)
                continue
            low, high = np.nanquantile(numbers, (0.35, 0.65), method="nearest")
            if high == low and high < levels[-1]:
                high = levels[levels > high][0]
            yield Trait(column, "", f"high {words}", f"have {words} of {_level(high)} or more", numbers >= high)
            less = "" if low == levels[0] else " or less"
            yield Trait(column, "", f"low {words}", f"have {words} of {_level(low)}{less}", numbers <= low, 0.95)


def shortened(text: str) -> str:
    text = " ".join(text.replace("_", " ").split())
    return text if len(text) <= LONGEST_WORDS else text[: LONGEST_WORDS - 1] + "…"


def tender(name: str) -> str:
    """A payment method inside a sentence: "cash", but "WeChat"."""
    return name.lower() if set(name.lower().split()) <= COMMON_TENDERS else name


def _row_shares(counts: np.ndarray) -> np.ndarray:
    return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _level(value: float) -> str:
    """Years and other four-figure numbers go without a comma."""
    return _number(value).replace(",", "") if abs(value) < 10_000 else _number(value)


def _round_quantiles(values: np.ndarray, shares: tuple[float, ...]) -> list[float]:
    """To two figures, so that a statement's round number is the very one that was tested."""
    return [float(f"{value:.2g}") for value in np.quantile(values, shares)]
