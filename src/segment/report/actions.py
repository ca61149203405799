"""What to try with each segment, from how its numbers differ from everyone's."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import log

import pandas as pd

from segment.clustering.trust import UNTRUSTED
from segment.profiles.profile import Profile
from segment.report.words import Money, fixed, joined, label, number, percent, times

TOO_FEW_TO_MEASURE = 200
LONG_AWAY = 30  # days
LEAST_GAP = 0.05  # between two shares, for a ratio of them to mean something
STANDS_OUT = 1.3


@dataclass(frozen=True)
class Action:
    title: str
    why: str
    how: str
    merit: float
    bundle: int | None = None  # its place in the list of bundles
    delivery: str = ""
    caution: str = ""


def choose_actions(
    profiles: list[Profile], everyone: Profile, bundles: pd.DataFrame, money: Money
) -> dict[int, Action]:
    """By segment id. An action goes to the segment with the strongest case, and to two only if nothing else fits."""
    present = {profile.id: profile for profile in profiles if profile.customers}
    cases = [(action, p.id) for p in present.values() for action in _cases(p, profiles, everyone, bundles, money)]
    cases.sort(key=lambda case: -case[0].merit)
    chosen: dict[int, Action] = {}
    uses: Counter[str] = Counter()
    for repeats in (False, True):
        for action, segment in cases:
            if segment not in chosen and (repeats or not uses[action.title]):
                chosen[segment] = action
                uses[action.title] += 1
    return {
        segment: replace(chosen.get(segment) or _ordinary(), delivery=_delivery(p, everyone), caution=_caution(p))
        for segment, p in present.items()
    }


def leading_measures(profile: Profile, profiles: list[Profile], everyone: Profile) -> list[str]:
    """A ready table's columns, first those on which this segment lies furthest out among the segments."""

    def distance(name: str) -> float:
        gaps = [abs(each.measures[name] - everyone.measures[name]) for each in profiles if name in each.measures]
        return abs(profile.measures[name] - everyone.measures[name]) / (sum(gaps) or 1)

    return sorted(profile.measures, key=distance, reverse=True)


def _cases(
    p: Profile, peers: list[Profile], everyone: Profile, bundles: pd.DataFrame, money: Money
) -> Iterator[Action]:
    yield from _by_value(p, everyone, money)
    yield from _by_visits(p, everyone, money)
    yield from _by_price(p, everyone, money)
    yield from _by_goods(p, bundles)
    for place, name in enumerate(leading_measures(p, peers, everyone)[:3]):
        if (own := p.measures[name]) != (usual := everyone.measures[name]):
            yield Action(
                f"Build an offer on their {'high' if own > usual else 'low'} {label(name, 40)}",
                f"Their typical {label(name, 40)} is {number(own)}, against {number(usual)} for all customers.",
                "Write one message that speaks to that, and test it against your usual one.",
                1 / (1 + place),
            )


def _by_value(p: Profile, everyone: Profile, money: Money) -> Iterator[Action]:
    if "sales_share" not in p.numbers:
        return
    worth = _ratio(p, everyone, "spend_mean")
    shares = f"They are {percent(p.customer_share)} of customers and bring {percent(p.numbers['sales_share'])} of sales"
    if worth >= 1.5 and not _is_away(p, everyone):
        yield Action(
            "Keep them with a loyalty perk",
            f"{shares}. Losing one in ten of them would cost {money(p.numbers['sales'] / 10)} over a period like this.",
            "Give them something that others don't get, such as first pick of new lines, and contact any who go quiet.",
            0.5 + log(worth) + p.numbers["sales_share"],
        )
    if worth <= 0.5:
        yield Action(
            "Reach them only by free channels",
            f"{shares}, or {money(p.numbers['spend_mean'])} each, so paid contact is unlikely to pay back.",
            "Use receipts, email or the app, and move the budget to other segments.",
            0.3 - log(max(worth, 0.1)) / 4,
        )


def _by_visits(p: Profile, everyone: Profile, money: Money) -> Iterator[Action]:
    own, usual = p.numbers, everyone.numbers
    if "visits_median" not in own:
        return
    visits, basket = _ratio(p, everyone, "visits_mean"), _ratio(p, everyone, "basket_mean")
    paid = own.get("basket_mean", 0) > 0
    prize = (
        f" One more visit from one in ten would bring {money(own['basket_mean'] * p.customers / 10)}." if paid else ""
    )
    if own["visits_median"] <= 1:
        yield Action(
            "Earn a second visit",
            f"Most have come only once.{prize}",
            "Send a voucher for their next purchase that runs out within a month.",
            0.8 + log(max(basket, 0.2)) / 4,
        )
    if _is_away(p, everyone):
        away = own["days_since_visit_median"]
        yield Action(
            "Win them back",
            f"The typical member last came {number(away)} days ago, against "
            f"{number(usual['days_since_visit_median'])} for all customers.{prize}",
            "Send one strong offer with an end date, and stop writing to those who ignore it.",
            0.6 + min(log(_ratio(p, everyone, "days_since_visit_median")), 1.5) / 2 * min(1, own["visits_median"] / 3),
        )
    if paid and basket >= 1.1 and visits <= 0.9:
        yield Action(
            "Bring them in once more",
            f"They spend {times(basket)} the usual on a visit, but came {fixed(own['visits_mean'], 1)} times on "
            f"average, against {fixed(usual['visits_mean'], 1)} for all customers.{prize}",
            "Give a reward that can only be used on the next visit, and soon.",
            0.3 + log(basket / visits) / 2,
        )
    if paid and basket <= 0.85 and visits >= 0.9 and own["visits_median"] > 1:
        extra = f"Suggest {label(p.under[0].name)}, which they seldom buy here" if p.under else "Suggest an add-on"
        yield Action(
            "Add one item to the basket",
            f"They come often enough, but spend {money(own['basket_mean'])} a visit, against "
            f"{money(usual['basket_mean'])} for all customers. A tenth more would bring {money(own['sales'] / 10)}.",
            f"{extra}, and reward baskets over {money.step_above(own['basket_mean'])}.",
            0.3 + log(visits / max(basket, 0.1)) / 2,
        )
    if visits >= STANDS_OUT:
        yield Action(
            "Reward their habit with a stamp card",
            f"They came {fixed(own['visits_mean'], 1)} times on average, {times(visits)} as often as all customers.",
            "Set the reward a little beyond their usual number of visits.",
            0.2 + log(visits) / 2,
        )


def _by_price(p: Profile, everyone: Profile, money: Money) -> Iterator[Action]:
    own, usual = p.numbers, everyone.numbers
    if "discounted_share" in own and abs(own["discounted_share"] - usual["discounted_share"]) >= LEAST_GAP:
        offers = _ratio(p, everyone, "discounted_share")
        why = (
            f"They buy {percent(own['discounted_share'])} of their items on offer, against "
            f"{percent(usual['discounted_share'])} for all customers."
        )
        if offers >= 1.2:
            floor = f" of {money.step_above(own['basket_mean'])}" if own.get("basket_mean", 0) > 0 else ""
            how = f"Send them your promotions first, but only above a basket{floor or ' size'} that beats their usual one."
            yield Action("Tie their offers to a minimum spend", why, how, 0.5 + min(log(offers), 1))
        if offers <= 0.7:
            how = "Leave them out of blanket discounts, and offer something that saves them time instead."
            yield Action("Offer convenience, not discounts", why, how, 0.4 + (1 - offers) / 2)
    if (level := _ratio(p, everyone, "price_index")) >= 1.15 and own["price_index"] >= 1.1:
        yield Action(
            "Show them the top of the range",
            f"They pick items priced {percent(own['price_index'] - 1)} above the usual in the same categories.",
            "Invite them to see new and premium lines first, at full price.",
            0.4 + 2 * min(log(level), 0.6),
        )


def _by_goods(p: Profile, bundles: pd.DataFrame) -> Iterator[Action]:
    for place, pair in enumerate(bundles.to_dict("records"), 1):
        if pair["segment"] == p.id:
            first, second = label(pair["category_a"], 40), label(pair["category_b"], 40)
            yield Action(
                f"Bundle {first} with {second}",
                f"The same people buy both {times(pair['lift'])} as often as by chance, and more of them are in this "
                "segment than in any other.",
                "Offer the missing half to members who buy only one.",
                min(0.2 + log(pair["lift"]) / 2, 1.1),
                place,
            )
    for share in p.over:
        yield Action(
            f"Build a campaign on {label(share.name, 40)}",
            f"It takes {times(share.index)} its usual share of their purchases, and {share.buyers:,} of them buy it.",
            "Tell them first when the range changes, and offer a multi-buy.",
            min(log(share.index) / 3, 0.6),
        )
    for share in p.under:
        yield Action(
            f"Introduce them to {label(share.name, 40)}",
            f"It takes only {times(share.index)} its usual share of their purchases.",
            "Offer a sample or a first-purchase price.",
            0.05 * (1 - share.index),
        )


def _ordinary() -> Action:
    why = "Nothing in their spend, visits or tastes calls for an offer of their own."
    return Action("Try general campaigns on them first", why, "What works here should work for most customers.", 0)


def _delivery(p: Profile, everyone: Profile) -> str:
    """Which goods, when, through what and where, as far as the segment differs in those."""
    hints = []
    if p.over:
        hints.append(f"Lead with {joined([label(share.name, 40) for share in p.over[:2]])}.")
    when = []
    if p.numbers.get("weekend_share", 0) >= max(0.5, STANDS_OUT * everyone.numbers.get("weekend_share", 1)):
        when.append("at weekends")
    elif _ratio(p, everyone, "weekend_share") <= 0.5:
        when.append("on weekdays")
    if p.hours is not None and everyone.hours is not None and abs(p.hours - everyone.hours).sum() >= 0.4:
        when.append(f"for {p.main_hours}")
    if when:
        hints.append(f"Time it {' '.join(when)}.")
    for shares, wording in ((p.payments, "Most pay by {}."), (p.stores, "Most shop at store {}.")):
        if shares and shares[0].share > 0.5 and shares[0].index >= STANDS_OUT:
            hints.append(wording.format(label(shares[0].name, 40)))
    return " ".join(hints)


def _caution(p: Profile) -> str:
    if p.stability is not None and p.stability < UNTRUSTED:
        return "This segment is unstable, so keep the trial small."
    return "There are too few of them to measure a small lift." if p.customers < TOO_FEW_TO_MEASURE else ""


def _is_away(p: Profile, everyone: Profile) -> bool:
    return (
        p.numbers.get("days_since_visit_median", 0) >= LONG_AWAY
        and _ratio(p, everyone, "days_since_visit_median") >= 1.6
    )


def _ratio(p: Profile, everyone: Profile, name: str) -> float:
    """1 where it can't be told."""
    return p.numbers[name] / everyone.numbers[name] if name in p.numbers and everyone.numbers[name] > 0 else 1.0
