"""Each segment's card: its figures beside everyone's."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import log

from segment.profiles.profile import Profile
from segment.report.actions import Action, choose_actions, leading_measures
from segment.report.overview import Point, steadiness
from segment.report.words import Money, label, number, percent
from segment.result import Result

MOST_MEASURES = 8
FURTHEST = 4  # a ratio this far from 1 fills its bar
TRAIT = re.compile(r"(\d+%)? ?(.*?)(?: \(([^()]*\d%)\))?", re.DOTALL)


@dataclass(frozen=True)
class Figure:
    name: str
    own: str
    usual: str
    lean: float | None  # from -1 to 1


@dataclass(frozen=True)
class Card:
    profile: Profile
    traits: list[tuple[str, ...]]  # share of members, statement, the same of other customers
    figures: list[Figure]
    stability: Point
    action: Action | None  # None where there are too few customers to compare


def cards(result: Result, money: Money) -> list[Card]:
    actions = choose_actions(result.profiles, result.everyone, result.bundles.table.to_dict("records"), money)
    return [
        Card(
            profile,
            [parts.groups("") for parts in map(TRAIT.fullmatch, profile.traits) if parts],
            [*_figures(profile, result, money)],
            steadiness(segment.stability),
            actions.get(profile.id),
        )
        for profile, segment in zip(result.profiles, result.model.segments, strict=True)
    ]


def lean(ratio: float) -> float:
    """Half and double lie equally far out."""
    return log(min(max(ratio, 1 / FURTHEST), FURTHEST), FURTHEST)


def _figures(profile: Profile, result: Result, money: Money) -> Iterator[Figure]:
    own, usual = profile.numbers, result.everyone.numbers
    wordings: dict[str, tuple[str, Callable[[float], str]]] = {
        "spend_median": ("Typical spend", money),
        "basket_median": ("Typical basket", money),
        "visits_median": ("Typical visits", number),
        "days_since_visit_median": ("Days since last visit", number),
        "discounted_share": ("Items on offer", percent),
        "discount_rate": ("Average discount", percent),
        "price_index": ("Price level", lambda index: number(round(100 * index))),
        "weekend_share": ("Weekend visits", percent),
    }
    for key, (name, written) in wordings.items():
        if key in own and (own[key] or usual[key]):
            if written is money:  # the same decimals on every card
                written = money.whole if usual[key] >= 100 else money.exact
            yield _figure(name, own[key], usual[key], written)
    for name in leading_measures(profile, result.profiles, result.everyone)[:MOST_MEASURES]:
        yield _figure(label(name.replace("_", " "), 40), profile.measures[name], result.everyone.measures[name], number)


def _figure(name: str, own: float, usual: float, written: Callable[[float], str]) -> Figure:
    return Figure(name, written(own), written(usual), lean(own / usual) if usual > 0 and own >= 0 else None)
