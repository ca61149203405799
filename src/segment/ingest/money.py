"""What each line came to, and what the columns show of how their prices and discounts are meant."""

from typing import NamedTuple

import numpy as np
import polars as pl

from segment.ingest import vocabulary
from segment.ingest.cells import each_distinct
from segment.ingest.evidence import Conventions, Evidence
from segment.ingest.fields import Fields, is_set, matches
from segment.ingest.plan import Plan

TESTED_ROWS = 2_000
# A discount as the share taken off. In China 0.85 and 8.5 are the share paid.
RATES = {
    "rate": lambda d: d,
    "percent": lambda d: d / 100,
    "paid_share": lambda d: np.where(d > 0, 1 - d, 0),
    "paid_percent": lambda d: np.where(d > 0, 1 - d / 100, 0),
    "paid_tenths": lambda d: np.where(d > 0, 1 - d / 10, 0),
}
AMOUNTS = ("amount", "unit_amount")
FLAGS = ("flag", "name")


class Money(NamedTuple):
    """As in Fields, NaN is a blank and infinity unreadable. None is a column that the export lacks."""

    quantity: np.ndarray | None
    amount: np.ndarray | None
    saved: np.ndarray | None = None
    discount: np.ndarray | None = None
    refunded: np.ndarray | None = None  # not yet taken off `amount`


def line_money(fields: Fields, plan: Plan, conventions: Conventions) -> Money:
    """Each line's own money. However a return is marked, its amount and quantity come out negative."""
    numbers = fields.numbers
    quantity, price, paid = (numbers.get(role) for role in ("quantity", "unit_price", "amount"))
    is_return = marked_returns(fields, plan)
    for signed in (quantity, price, paid):
        if signed is not None:
            is_return = is_return | (signed < 0)
    units = 1.0 if quantity is None else np.abs(quantity)
    gross = None if price is None else np.abs(price) * (1 if conventions.get("price_per") == "line" else units)
    units = np.where(np.isnan(units), 1, units)
    if plan.price_is_net:
        paid, gross = gross, None
    amount, saved, discount = _after_discount(fields, gross, None if paid is None else np.abs(paid), units, conventions)
    sign = np.where(is_return, -1.0, 1.0) if is_return.any() else 1.0
    if quantity is None and amount is None and is_return.any():
        quantity = units = np.ones(len(is_return))
    return Money(None if quantity is None else units * sign, None if amount is None else amount * sign, saved, discount)


def with_order_money(money: Money, fields: Fields) -> Money:
    """Share each order's total, discount and refund among its lines, by their own money."""
    numbers = fields.numbers
    if not numbers.keys() & {"order_net", "order_discount", "refund"} or (
        money.amount is None and "order_net" not in numbers
    ):
        return money
    unknown = np.full(len(fields.labels["customer"]), np.nan)
    own = np.ones(len(unknown)) if money.amount is None else money.amount
    whole, lines = numbers.get("order_money", unknown), np.nan_to_num(numbers.get("order_lines", unknown), nan=1)
    whole = np.where(np.isnan(whole), own, whole)
    part = np.where(whole != 0, own / whole, 1 / lines)
    net = whole if money.amount is not None else unknown
    net = net - np.nan_to_num(np.abs(numbers.get("order_discount", unknown)), posinf=np.inf)
    stated = numbers.get("order_net", unknown)
    net = np.where(np.isnan(stated), net, stated)
    if money.amount is not None and numbers.keys() & {"order_net", "order_discount"}:
        saved = np.nan_to_num(np.clip((whole - net) * part, 0, None), posinf=0)
        money = money._replace(saved=saved, discount=_depth(saved, np.abs(own)))
    refund = np.clip(np.nan_to_num(np.abs(numbers.get("refund", unknown)), posinf=0), 0, np.fmax(net, 0))
    return money._replace(amount=net * part, refunded=refund * part)


def marked_returns(fields: Fields, plan: Plan) -> np.ndarray:
    """Rows that a type or status column calls a return, whatever their sign."""
    marked = np.zeros(len(fields.labels["customer"]), bool)
    if plan.return_prefix:
        marked |= fields.labels["transaction"].str.starts_with(plan.return_prefix).fill_null(False).to_numpy()
    if "status" in fields.labels:
        is_type = "type" in vocabulary.concepts(plan.roles["status"])
        marked |= matches(fields.labels["status"], vocabulary.RETURN + f"|{vocabulary.REFUNDED}" * is_type)
        if not is_type:
            marked &= ~matches(fields.labels["status"], vocabulary.REFUNDED)
    if "kind" in fields.labels and "type" in vocabulary.concepts(plan.roles["kind"]):
        marked |= matches(fields.labels["kind"], f"{vocabulary.RETURN}|{vocabulary.REFUNDED}")
    elif "kind" in fields.labels:
        marked |= each_distinct(fields.labels["kind"], is_set, pl.Boolean).fill_null(False).to_numpy()
    return marked


def _after_discount(
    fields: Fields, gross: np.ndarray | None, paid: np.ndarray | None, units: np.ndarray, conventions: Conventions
) -> tuple[np.ndarray | None, np.ndarray | None, np.ndarray | None]:
    """The amount, the money saved and the share taken off. A stated amount is taken as it stands."""
    cells, unit = fields.numbers.get("discount"), conventions.get("discount_unit", "rate")
    if cells is None or unit in FLAGS:
        return _first_known(paid, gross), None, None if cells is None else (np.abs(cells) > 0).astype(float)
    cells = np.where(np.isnan(cells), 0, np.abs(cells))
    rate, off = (RATES[unit](cells), 0.0) if unit in RATES else (0.0, cells * (units if unit == "unit_amount" else 1))
    if (signs := fields.labels.get("discount_sign")) is not None:  # 10% and $5 speak for themselves
        is_percent, is_money = ((test).fill_null(False).to_numpy() for test in (signs == "%", signs != "%"))
        rate = np.where(is_percent, cells / 100, np.where(is_money, 0, rate))
        off = np.where(is_percent, 0, np.where(is_money & (unit in RATES), cells, off))
    possible = (rate >= 0) & (rate <= 1) & np.isfinite(cells)
    amount = _first_known(paid, None if gross is None else gross * (1 - rate) - off)
    if amount is None:
        return None, None, np.where(possible, np.where(off > 0, 1.0, rate), np.inf)
    by_rate = np.where(rate < 1, amount * rate / (1 - np.asarray(rate)), 0 if gross is None else gross)
    saved = np.nan_to_num(np.abs(by_rate) + off, posinf=0)
    depth = (
        np.where(off > 0, _depth(saved, np.fmax(amount, 0) + saved), rate)
        if np.any(off)
        else rate + np.zeros(len(cells))
    )
    return amount, saved, np.where(possible, depth, np.inf)


def _first_known(first: np.ndarray | None, second: np.ndarray | None) -> np.ndarray | None:
    if first is None or second is None:
        return second if first is None else first
    return np.where(np.isnan(first), second, first)


def _depth(saved: np.ndarray, shelf: np.ndarray) -> np.ndarray:
    return np.clip(np.nan_to_num(saved / shelf), 0, 1)


def witness_discounts(fields: Fields, evidence: Evidence) -> None:
    numbers = fields.numbers
    cells = np.abs(numbers["discount"])
    given = (cells > 0) & (cells < np.inf)
    evidence["discounts|zero"] += len(cells) - int(given.sum())
    if "discount_sign" in fields.labels:
        signed = fields.labels["discount_sign"].is_not_null().to_numpy()
        evidence["discounts|signed"] += int((given & signed).sum())
        given &= ~signed
    rows = np.flatnonzero(given)
    values = cells[rows]
    quantity, price, paid = (
        np.abs(numbers[n][rows]) if n in numbers else None for n in ("quantity", "unit_price", "amount")
    )
    units = 1.0 if quantity is None else quantity
    tests = {"given": values > 0, "one": values == 1, "over 1": values > 1, "over 100": values > 100}
    tests |= {
        "whole": values == np.round(values),
        "round": values * 0.4 == np.round(values * 0.4),
        "under half": values < 0.5,
    }
    tests |= {"ten": values == 10, "over 10": values > 10, "hundred": values == 100}
    if price is not None:
        tests["over price"] = values > price * units + 0.005
    if (shelf := price * units if price is not None else None if paid is None else paid + values) is not None:
        steps = values / shelf * 20  # money that is a round percentage of its line
        tests["round share"] = np.abs(steps - np.round(steps)) * shelf / 20 < 0.006
    if price is not None and paid is not None:
        tests["compared"] = np.isfinite(price + paid)
        for gross in (price * units, price):
            expected = {unit: gross * (1 - rate(values)) for unit, rate in RATES.items()}
            expected |= {"amount": gross - values, "unit_amount": gross - values * units, "nothing": gross}
            for unit, amount in expected.items():
                tests[f"fits {unit}"] = tests.get(f"fits {unit}", False) | (
                    np.abs(amount - paid) < 0.011 + 0.005 * units * (unit in RATES)
                )
    for finding, test in tests.items():
        evidence[f"discounts|{finding}"] += int(np.count_nonzero(test))


def witness_prices(fields: Fields, evidence: Evidence) -> None:
    """Whether an item's price grows with the quantity: sums for the slope of their logarithms, in thousandths."""
    quantity, price = (np.log(np.abs(fields.numbers[role][: 10 * TESTED_ROWS])) for role in ("quantity", "unit_price"))
    usable = np.isfinite(quantity + price)
    item = fields.labels.get("product", fields.labels.get("category"))
    groups = np.zeros(usable.sum(), np.intp)
    if item is not None:
        groups = np.unique(item.head(len(usable)).hash().to_numpy()[usable], return_inverse=True)[1]
    sizes = np.bincount(groups)
    x, y = (values[usable] - (np.bincount(groups, values[usable]) / sizes)[groups] for values in (quantity, price))
    for name, total in {"xx": x @ x, "xy": x @ y, "yy": y @ y, "n": len(x) - len(sizes)}.items():
        evidence[f"prices|{name}"] += round(1000 * total)
