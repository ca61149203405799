"""The first screen: what was found and how far to trust it, in a director's words."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean

from segment.backtest import MEAN, Backtest
from segment.clustering.trust import STABLE, UNTRUSTED
from segment.report.words import counted, fixed, joined, label, percent
from segment.result import Result

LEVEL = 0.005  # of variance explained: a smaller gap to RFM is a draw
FORETELLS = 0.02
UNEVEN = 1.15
HEADLINES = {
    "distinct": "{} fall into {} distinct groups",
    "continuum": "{}, divided into {} workable segments",
    "unreliable": "{} show no reliable segments",
}


@dataclass(frozen=True)
class Point:
    tone: str  # good, fair or poor
    title: str
    text: str


VERDICTS = {
    "distinct": Point("good", "Distinct groups", "These kinds of customer really differ. You can plan around them."),
    "continuum": Point(
        "fair",
        "Useful cuts, soft edges",
        "Some or all segments blend into each other. Use them as you would age bands.",
    ),
    "unreliable": Point(
        "poor", "Not reliable", "Another sample of customers gives other segments. Don't set a budget by these."
    ),
}


@dataclass(frozen=True)
class Overview:
    headline: str
    findings: list[str]
    verdict: Point
    points: list[Point]


def overview(result: Result) -> Overview:
    customers, k = counted(result.everyone.customers, "customer"), len(result.profiles)
    verdict = result.model.evidence.verdict
    if result.kind == "fit":
        return Overview(
            HEADLINES[verdict].format(customers, k), [*_findings(result)], VERDICTS[verdict], [*_points(result)]
        )
    used = sum(profile.customers > 0 for profile in result.profiles)
    headline = f"{customers} placed in {k if used == k else f'{used} of {k}'} segments"
    return Overview(headline, [*_findings(result)], recommendation(result), [VERDICTS[verdict], *_points(result)])


def recommendation(result: Result) -> Point:
    if result.drift is None:
        return Point(
            "fair", "Too few to judge the model", "It takes more customers to tell whether habits have changed."
        )
    if result.drift.flagged:
        return Point("poor", "Refit the model", "Customers no longer behave as they did when the segments were made.")
    return Point(
        "good", "Keep the model", result.drift.caveat or "Taken together, customers behave as they did before."
    )


def steadiness(stability: float) -> Point:
    if stability >= STABLE:
        return Point("good", "Stable", fixed(stability))
    if stability >= UNTRUSTED:
        return Point("fair", "Fairly stable", fixed(stability))
    return Point("poor", "Unstable", fixed(stability))


def outcome(ours: float, rfm: float) -> str:
    return "level" if abs(ours - rfm) < LEVEL else "ahead" if ours > rfm else "behind"


def _findings(result: Result) -> Iterator[str]:
    present = [profile for profile in result.profiles if profile.customers]
    largest = max(present, key=lambda profile: profile.customers)
    if len(present) == 1:
        yield f"The segment is {label(largest.name)}."
    elif "sales_share" not in largest.numbers:
        yield f"The largest segment is {label(largest.name)}, with {percent(largest.customer_share)} of customers."
    else:
        best = max(present, key=lambda profile: profile.numbers["sales_share"] - profile.customer_share)
        if (share := best.numbers["sales_share"]) >= UNEVEN * best.customer_share:
            size = percent(best.customer_share)
            yield f"{label(best.name)} are {size} of customers and bring {percent(share)} of sales."
        else:
            yield f"Sales are spread much as customers are. The largest segment is {label(largest.name)}."
    if (moved := result.moved_share) is not None:
        yield f"Of the customers seen before, {percent(moved) if moved else 'none'} have changed segment."
    elif len(pairs := result.bundles.table):
        pair = pairs.iloc[0]
        both = f"{label(pair.category_a, 40)} with {label(pair.category_b, 40)}"
        yield f"The best bundle is {both}: {counted(pair.a_only + pair.b_only, 'customer')} buy only half of it."


def _points(result: Result) -> Iterator[Point]:
    if result.kind == "fit":
        stability = fmean(segment.stability for segment in result.model.segments)
        null = result.model.evidence.null_stability
        text = f"Redone on other samples, segments match {stability:.0%}. Data with no groups gives {null:.0%}."
        rating = steadiness(stability)
        if rating.tone != "poor" and stability <= null:
            rating = Point("fair", "No steadier than any cut", "")
        yield Point(rating.tone, rating.title, text)
    clear = 1 - sum(result.flags.values()) / result.everyone.customers
    yield Point(_tone(clear, 0.75, 0.4), f"{percent(clear)} clearly placed", _doubts(result))
    if result.backtest:
        yield _foresight(result.backtest)
    ledger = result.ledger
    used, aside = ledger.rows_used / ledger.rows_read, ledger.rows_read - ledger.rows_used
    text = f"{counted(aside, 'row')} set aside, each with a reason." if aside else "Nothing was set aside."
    yield Point(_tone(used, 0.9, 0.5), f"{percent(used)} of rows used", text)


def _doubts(result: Result) -> str:
    wording = {"thin": "came too seldom to be sure", "borderline": "sit near a border", "outlier": "fit no pattern"}
    if not result.flags:
        return "No customer is in doubt."
    who = "The rest" if sum(result.flags.values()) < result.everyone.customers else "They"
    return f"{who} mostly {wording[max(result.flags, key=result.flags.__getitem__)]}."


def _foresight(backtest: Backtest) -> Point:
    if max(backtest.explained[MEAN]) < FORETELLS:
        return Point("poor", "Predicts little", "Neither this method nor the usual one foretold later purchases.")
    overall = outcome(*backtest.explained[MEAN])
    tone, title = {
        "ahead": ("good", "Predicts better than the usual method"),
        "level": ("fair", "Predicts as well as the usual method"),
        "behind": ("poor", "Predicts less well than the usual method"),
    }[overall]
    opposite = "ahead" if overall == "behind" else "behind"
    others = [name.lower() for name, pair in backtest.explained.items() if outcome(*pair) == opposite]
    text = "Tested on later purchases, against grouping by recency, frequency and spend."
    return Point(tone, title, text + (f" {opposite.capitalize()} on {joined(others)}." if others else ""))


def _tone(value: float, good: float, fair: float) -> str:
    return "good" if value >= good else "fair" if value >= fair else "poor"
