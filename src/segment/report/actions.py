"""Give each segment the play that its numbers make the best case for, with when and where to deliver it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from segment.clustering.trust import UNTRUSTED
from segment.profiles.profile import Profile
from segment.report import plays
from segment.report.plays import Comparison, Play
from segment.report.words import Money

TOO_FEW_TO_COMPARE, TOO_FEW_TO_MEASURE = 30, 200
OTHER_HOURS = 0.2  # the share of purchases that would have to move to match everyone's day
ORDINARY = Play(
    "Try general campaigns on them first",
    "Nothing in their numbers calls for an offer of their own.",
    "What works on them has a good chance with most customers.",
    0,
)


@dataclass(frozen=True)
class Action:
    play: Play
    timing: str
    caution: str


def choose_actions(
    profiles: list[Profile], everyone: Profile, bundles: list[dict[Any, Any]], money: Money
) -> dict[int, Action]:
    """By segment id. A play goes to the segment with the strongest case, and to two only if nothing else fits."""
    present = [Comparison(profile, everyone, money) for profile in profiles if profile.customers]
    if len(present) < 2 or everyone.customers < TOO_FEW_TO_COMPARE:
        return {}
    cases = [(play, c.own.id) for c in present for play in _plays(c, profiles, bundles)]
    cases.sort(key=lambda case: -case[0].merit)
    chosen: dict[int, Play] = {}
    for repeats in (False, True):
        for play, segment in cases:
            if segment not in chosen and (repeats or all(play.title != other.title for other in chosen.values())):
                chosen[segment] = play
    return {c.own.id: Action(chosen.get(c.own.id, ORDINARY), _timing(c), _caution(c.own)) for c in present}


def leading_measures(profile: Profile, profiles: list[Profile], everyone: Profile) -> list[str]:
    """A ready table's columns, first those on which this segment lies furthest out among the segments."""

    def distance(name: str) -> float:
        gaps = [abs(each.measures[name] - everyone.measures[name]) for each in profiles if name in each.measures]
        return abs(profile.measures[name] - everyone.measures[name]) / (sum(gaps) or 1)

    return sorted(profile.measures, key=distance, reverse=True)


def _plays(c: Comparison, peers: list[Profile], bundles: list[dict[Any, Any]]) -> Iterator[Play]:
    for rule in (plays.by_value, plays.by_absence, plays.by_visits, plays.by_price, plays.by_channel):
        yield from rule(c)
    yield from plays.by_goods(c, bundles)
    yield from plays.by_measures(c, leading_measures(c.own, peers, c.everyone))


def _timing(c: Comparison) -> str:
    when, own, usual = [], c.own.hours, c.everyone.hours
    if c.own.numbers.get("weekend_share", 0) >= 0.5 and c.ratio("weekend_share") >= plays.STANDS_OUT:
        when.append("weekends")
    elif c.ratio("weekend_share") <= 0.5:
        when.append("weekdays")
    if own is not None and usual is not None and abs(own - usual).sum() / 2 >= OTHER_HOURS:
        when.append(str(c.own.main_hours))
    return f"Time it for {', '.join(when)}." if when else ""


def _caution(profile: Profile) -> str:
    if profile.stability is not None and profile.stability < UNTRUSTED:
        return "This segment is unstable, so keep the trial small."
    return "They are too few to show a small lift." if profile.customers < TOO_FEW_TO_MEASURE else ""
