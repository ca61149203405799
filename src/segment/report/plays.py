"""The things that a marketer can try, and the figures that make a case for each."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import log
from typing import Any

from segment.profiles.profile import Profile, Share
from segment.report.words import Money, counted, joined, label, number, percent, times

LONG_AWAY = 30  # days
LEAST_GAP = 0.02  # between two rates, for their ratio to mean something
STANDS_OUT = 1.3
WIDELY_BOUGHT = 0.2  # of a segment's members
WORTH_NAMING = 0.001  # of all sales
PROSPECTS = 100  # expected within one segment, for a bundle to be worth a campaign there
NAME = 40


@dataclass(frozen=True)
class Play:
    title: str
    why: str
    how: str
    merit: float  # about 1 for a strong case
    bundle: int | None = None  # its place in the list of bundles


@dataclass(frozen=True)
class Comparison:
    """A segment beside all customers."""

    own: Profile
    everyone: Profile
    money: Money

    def ratio(self, name: str) -> float:
        """1 where it can't be told."""
        own, usual = self.own.numbers, self.everyone.numbers
        return own[name] / usual[name] if name in own and usual[name] > 0 else 1.0

    @property
    def offer_measure(self) -> str:
        """Some exports say only whether a line was on offer, and not by how much."""
        return "discount_rate" if "discount_rate" in self.everyone.numbers else "discounted_share"

    @property
    def offers(self) -> float:
        """Use of discounts, against everyone's."""
        own, usual = (each.numbers.get(self.offer_measure) for each in (self.own, self.everyone))
        return self.ratio(self.offer_measure) if own is not None and abs(own - (usual or 0)) >= LEAST_GAP else 1.0

    @property
    def is_away(self) -> bool:
        name = "days_since_visit_median"
        return self.own.numbers.get(name, 0) >= LONG_AWAY and self.ratio(name) >= 1.3

    @property
    def basket(self) -> float:
        return max(0, self.own.numbers.get("basket_mean", 0))

    @property
    def favourites(self) -> list[Share]:
        return [share for share in self.own.over if share.buyers >= WIDELY_BOUGHT * self.own.customers]

    @property
    def lead(self) -> str:
        names = [label(share.name, NAME) for share in self.favourites[:2]]
        return f" Lead with {joined(names)}." if names else ""

    @property
    def prize(self) -> str:
        prize = self.basket * self.own.customers / 10
        if prize <= WORTH_NAMING * abs(self.everyone.numbers.get("sales", 0)):
            return ""
        return f" One more visit from one in ten of them would bring about {self.money.rough(prize)}."


def by_value(c: Comparison) -> Iterator[Play]:
    own, worth = c.own.numbers, c.ratio("spend_mean")
    if "sales_share" not in own:
        return
    shares = f"They are {percent(c.own.customer_share)} of customers and bring {percent(own['sales_share'])} of sales"
    if worth >= 1.4 and not c.is_away:
        yield Play(
            "Keep them with a loyalty perk",
            f"{shares}. Losing one in ten of them would cost about {c.money.rough(own['sales'] / 10)} in sales.",
            f"Give them something that others don't get, and contact any who go quiet.{c.lead}",
            0.3 + log(worth) / 2 + 1.5 * own["sales_share"],
        )
    if worth <= 0.3:
        yield Play(
            "Reach them only by free channels",
            f"{shares}, or {c.money(own['spend_mean'])} each, which leaves little to pay for contact.",
            f"Use receipts and email, and move the budget to other segments.{c.lead}",
            0.1 - log(max(worth, 0.1)) / 4,
        )


def by_absence(c: Comparison) -> Iterator[Play]:
    own, usual = c.own.numbers, c.everyone.numbers
    if own.get("visits_median", 2) <= 1 and "days_since_visit_median" in own:
        means, how = ("", "Send a voucher for the next purchase that runs out within a month.")
        if c.offers >= 1.2:
            means, how = " with another offer", "A discount brought them in, so send a second one with an end date."
        elif c.offers <= 0.8:
            means, how = " without a discount", "They paid close to full price, so try a thank-you and a reminder."
        yield Play(f"Earn a second visit{means}", f"Most have come only once.{c.prize}", how + c.lead, 0.9)
    if c.is_away:
        away = "days_since_visit_median"
        yield Play(
            "Win them back",
            f"The typical member last came {own[away]:,.0f} days ago, against {usual[away]:,.0f} for all customers."
            + c.prize,
            f"Send one strong offer with an end date, and stop writing to those who ignore it.{c.lead}",
            0.6 + min(log(c.ratio(away)), 1.5) / 2 * min(1, own.get("visits_median", 1) / 3),
        )


def by_visits(c: Comparison) -> Iterator[Play]:
    own, usual = c.own.numbers, c.everyone.numbers
    if own.get("visits_median", 1) <= 1:
        return
    visits, basket = c.ratio("visits_mean"), max(c.ratio("basket_mean"), 0.1)
    came = f"came {own['visits_mean']:,.1f} times on average, against {usual['visits_mean']:,.1f} for all customers"
    if c.basket and visits <= min(0.9, 0.85 * basket):
        yield Play(
            "Bring them in more often",
            f"Their average basket is {c.money(c.basket)}, but they {came}.{c.prize}",
            f"Give a reward that can only be used on the next visit, and soon.{c.lead}",
            0.3 + log(basket / visits) / 2,
        )
    if c.basket and basket <= min(0.9, 0.85 * visits):
        extra = f"{label(c.own.under[0].name, NAME)}, which they buy little of," if c.own.under else "an add-on"
        yield Play(
            "Add one item to the basket",
            f"Their average basket is {c.money(c.basket)}, against {c.money(usual['basket_mean'])} for all customers. "
            f"A tenth more would bring about {c.money.rough(own['sales'] / 10)}.",
            f"Suggest {extra} at the checkout, and reward baskets over {c.money.rough(1.2 * c.basket)}.",
            0.3 + log(min(visits, 1.5) / basket) / 2,
        )
    if visits >= STANDS_OUT:
        how = f"Set the reward a little beyond their usual number of visits.{c.lead}"
        yield Play("Reward their habit with a stamp card", f"They {came}.", how, 0.2 + log(visits) / 2)


def by_price(c: Comparison) -> Iterator[Play]:
    own, usual = c.own.numbers, c.everyone.numbers
    if c.offers != 1:
        rate, usual_rate = percent(own[c.offer_measure]), percent(usual[c.offer_measure])
        use = f"Offers take {rate} off their bills" if "discount_rate" in own else f"They buy {rate} of items on offer"
        why, strength = f"{use}, against {usual_rate} for all customers.", min(log(max(c.offers, 1)), 1)
        if c.offers >= 1.15 and c.ratio("spend_mean") >= 1:
            how = f"They already spend well, so swap some price cuts for multi-buys and larger packs.{c.lead}"
            yield Play("Turn their discounts into multi-buys", why, how, 0.55 + strength)
        if c.offers >= 1.15:
            floor = f"over {c.money.rough(1.2 * c.basket)}, about a fifth" if c.basket else "a little"
            how = f"Send them your promotions first, for baskets {floor} above their average.{c.lead}"
            yield Play("Tie their offers to a minimum spend", why, how, 0.5 + strength)
        if c.offers <= 0.75:
            how = f"Leave them out of blanket discounts, and offer something that saves them time.{c.lead}"
            yield Play("Offer convenience, not discounts", why, how, 0.35 + (1 - c.offers) / 2)
    if (level := c.ratio("price_index")) >= 1.15 and own["price_index"] >= 1.1 and c.offers <= 1:
        yield Play(
            "Show them the top of the range",
            f"They pick items priced {percent(own['price_index'] - 1)} above the usual in the same categories.",
            f"Invite them to see new and premium lines first, at full price.{c.lead}",
            0.4 + 2 * min(log(level), 0.6),
        )


def by_goods(c: Comparison, bundles: list[dict[Any, Any]]) -> Iterator[Play]:
    for place, pair in enumerate(bundles, 1):
        if pair["segment"] == c.own.id and (pair["a_only"] + pair["b_only"]) * c.own.customer_share >= PROSPECTS:
            yield Play(
                f"Bundle {label(pair['category_a'], NAME)} with {label(pair['category_b'], NAME)}",
                f"{times(pair['lift'])} as many customers buy both as would by chance, and more of them are in this "
                "segment than in any other.",
                "Offer the missing half to the members who buy only one.",
                min(0.1 + log(pair["lift"]) / 2, 1.1),
                place,
            )
    for share in c.favourites:
        yield Play(
            f"Build a campaign on {label(share.name, NAME)}",
            f"It takes {times(share.index)} its usual share of their purchases, with {counted(share.buyers, 'buyer')}.",
            "Tell them first when the range changes, and offer a multi-buy.",
            min(log(share.index) / 2, 0.7),
        )
    for share in c.own.under:
        yield Play(
            f"Introduce them to {label(share.name, NAME)}",
            f"It takes only {times(share.index)} its usual share of their purchases.",
            "Offer a sample or a first-purchase price.",
            0.05 * (1 - share.index),
        )


def by_channel(c: Comparison) -> Iterator[Play]:
    for shares, title, preposition, how in (
        (c.own.payments, "Attach a reward to paying by {}", "are paid by", "Give it at the moment they pay."),
        (c.own.stores, "Run a local campaign at {}", "are made at", "Let that store's own staff and shelves carry it."),
    ):
        if shares and (main := shares[0]).share > 0.5 and main.index >= STANDS_OUT:
            name = label(main.name, NAME)
            why = (
                f"{percent(main.share)} of their purchases {preposition} {name}, against "
                f"{percent(main.share / main.index)} for all customers."
            )
            yield Play(title.format(name), why, how + c.lead, 0.15 * main.share)


def by_measures(c: Comparison, names: list[str]) -> Iterator[Play]:
    """For a ready table, whose columns mean something only to its owner."""
    for place, name in enumerate(names[:3], 1):
        if (own := c.own.measures[name]) != (usual := c.everyone.measures[name]):
            words = label(name.replace("_", " "), NAME)
            yield Play(
                f"Speak to their {'high' if own > usual else 'low'} {words}",
                f"Their typical {words} is {number(own)}, against {number(usual)} for all customers.",
                "Write one message that speaks to that, and test it against your usual one.",
                1 / place,
            )
