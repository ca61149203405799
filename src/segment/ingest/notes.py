"""What was decided about an export, in words. No note holds a customer's id or a row's cells."""

import re
from collections.abc import Iterator

import numpy as np

from segment.config import Settings
from segment.ingest.account import Account
from segment.ingest.cells import probe
from segment.ingest.evidence import Conventions, Evidence, findings
from segment.ingest.money import FLAGS
from segment.ingest.plan import STAND_IN, Plan
from segment.ingest.vocabulary import concepts
from segment.sums import Sums

DISCOUNTS = {
    "rate": "a rate, where 0.2 is 20% off",
    "percent": "a percentage",
    "paid_share": "the share paid, where 0.8 is 20% off",
    "paid_tenths": "the tenths paid, where 8 is 20% off",
    "paid_percent": "the percentage paid, where 80 is 20% off",
    "amount": "money off the line",
    "unit_amount": "money off each unit",
    "flag": "a yes or no",
    "name": "a promotion's name, so any entry counts as a discount",
}
ROUNDED_ID = re.compile(r"\d[.,]\d{1,6}E\+\d\d", re.I)
MANY_CUSTOMERS = 20
QUIET_HOURS = 6
ENOUGH_TIMES = 200


def explain(plan: Plan, conventions: Conventions, total: Account, sums: Sums, settings: Settings) -> Iterator[str]:
    if total.noise_rows:
        yield f"Totals, repeated headers and remarks are not counted as rows; there were {total.noise_rows:,}."
    yield from _suspicions(plan, sums)
    if plan.layout == "table":
        yield f"Each row is one customer, described by {len(plan.spread)} columns of numbers."
        return
    if plan.layout == "wide":
        held = {
            "amount": "money",
            "unit_price": "money before the discount",
            "quantity": "quantities",
            "weight": "each category's part of the row",
        }
        yield f"{len(plan.spread)} columns are categories, and their cells hold {held[plan.cells_hold]}."
    elif "category" not in plan.roles and "product" in plan.roles:
        yield f"There is no category column, so the products in {plan.roles['product']!r} stand for categories."
    yield from _money(plan, conventions, total.evidence)
    yield from _time(plan, conventions, total, sums, settings)


def _suspicions(plan: Plan, sums: Sums) -> Iterator[str]:
    lines, header = sums.totals["lines"], plan.roles["customer"]
    if any(map(ROUNDED_ID.fullmatch, probe(sums.customers, 200))):
        yield (
            f"A spreadsheet has rounded ids in {header!r} to the form 1.23457E+15, so different customers may have "
            "become one. Export the file again without opening it."
        )
    for stand_in in filter(STAND_IN.fullmatch, plan.no_customer):
        yield f"{stand_in} in {header!r} is taken for customers without a card. To keep it, add --set no_customer=[]."
    if len(sums) >= MANY_CUSTOMERS and lines.max() > lines.sum() / 4:
        yield (
            f"One id in {header!r} has {lines.max() / lines.sum():.0%} of the rows. "
            "If it stands for customers without a card, add --set no_customer=ID."
        )
    if len(sums) >= MANY_CUSTOMERS and "amount" in sums.totals and sums.totals["amount"].sum() < 0:
        yield "The returns outweigh the sales. If the export writes sales as negative numbers, turn its signs round."


def _money(plan: Plan, conventions: Conventions, evidence: Evidence) -> Iterator[str]:
    roles = plan.roles
    if not plan.has_money:
        yield "No column of money was found. If there is one, add --column amount=HEADER."
    elif "order_net" in roles:
        yield f"{roles['order_net']!r} is the whole order's money; it counts once and is shared among its lines."
    elif "amount" not in roles and "unit_price" in roles and plan.cells_hold not in ("amount", "unit_price"):
        per_unit = conventions.get("price_per") != "line" and "quantity" in roles
        is_gross = "discount" in roles and not plan.price_is_net and conventions["discount_unit"] not in FLAGS
        less = ", less the discount" * is_gross
        times = f" × {roles['quantity']!r}" if per_unit else ""
        yield f"A line's money is {roles['unit_price']!r}{times}{less}."
    if "refund" in roles:
        yield f"Refunds in {roles['refund']!r} are taken off."
    if "discount" in roles:
        stated = f" {roles['amount']!r} is taken as the money paid after it." if "amount" in roles else ""
        yield f"{roles['discount']!r} is read as {DISCOUNTS[conventions['discount_unit']]}.{stated}"
        if (
            evidence["discounts|fits nothing"] > 0.9 * evidence["discounts|compared"]
            and conventions["discount_unit"] not in FLAGS
        ):
            yield (
                f"{roles['amount']!r} equals price × quantity on discounted rows too. "
                "If the discount is still to be taken off, add --column amount= to leave that column out."
            )
    if plan.other_discounts:
        yield (
            f"Only {roles['discount']!r} is taken off the price, and not {', '.join(map(repr, plan.other_discounts))}. "
            "If those are further discounts, add a column with the money paid."
        )
    if "flag" in concepts(roles.get("kind", "")):
        yield f"Rows marked in {roles['kind']!r} are returns, and their money is taken off."
    if plan.return_prefix:
        yield f"Orders whose number starts with {plan.return_prefix!r} are read as returns."
    if "order_discount" in roles:
        yield f"{roles['order_discount']!r} is money off the whole order, and counts once."


def _time(plan: Plan, conventions: Conventions, total: Account, sums: Sums, settings: Settings) -> Iterator[str]:
    if "timestamp" not in plan.roles:
        unused = " The as-of date and the window do not apply." * bool(settings.as_of or settings.window_days)
        yield f"No column of dates was found. If there is one, add --column timestamp=HEADER.{unused}"
    if "transaction" not in plan.roles:
        together = "lines on one day" if "timestamp" in plan.roles else "lines"
        yield f"There is no order number, so all of a customer's {together} count as one visit."
    if conventions.get("swapped"):
        yield "A spreadsheet had swapped day and month in the dates up to the 12th; they are swapped back."
    for key, style in (("date_order", "slashes"), ("dotted_order", "dots")):
        if key in conventions and findings(total.evidence, style):
            yield f"Dates are read {conventions[key].replace('_', ' ')}."
            break
    if "hour" not in sums.tallies or settings.timezone:
        return
    advice = "add --set timezone=ZONE, such as America/Chicago"
    if total.evidence["zone|utc"] > 0.9 * total.evidence["rows|"]:
        yield f"The times are in UTC. For the shop's own clock, {advice}."
    elif (start := _odd_quiet_hour(sums.tallies["hour"].counts.sum(axis=0))) is not None:
        yield (
            f"The shop is busy in the small hours and quiet from {start:02}:00 to {(start + QUIET_HOURS) % 24:02}:00. "
            f"If the export's times are in UTC, {advice}."
        )


def _odd_quiet_hour(purchases: np.ndarray) -> int | None:
    """Where the quietest hours start, if they are clearly not the night's."""
    if purchases.sum() < ENOUGH_TIMES:
        return None
    windows = sum(np.roll(purchases, -hour) for hour in range(QUIET_HOURS)) / purchases.sum()
    night = purchases[1:5].sum() / purchases.sum()
    return int(np.argmin(windows)) if night > 0.08 and np.min(windows) < night / 3 else None
