"""Close the accounts of all tables into one ledger, or stop where they show that the result would be wrong."""

import math
from collections import Counter, defaultdict
from dataclasses import asdict
from typing import Any

import polars as pl
import xxhash

from segment.config import Settings
from segment.errors import InputError
from segment.ingest import vocabulary
from segment.ingest.account import REASON, Account
from segment.ingest.conventions import Decision
from segment.ingest.convert import MISSHAPEN, NO_AMOUNT, NO_CUSTOMER
from segment.ingest.dates import to_date
from segment.ingest.ledger import Ledger
from segment.ingest.notes import explain
from segment.ingest.tables import ROW
from segment.ingest.tables.numbered import HEADER
from segment.ingest.task import Task
from segment.sums import Sums
from segment.sums.sums import UNIT

ROLES = {"date": "timestamp", "price": "unit_price"}


def draw_up(
    tasks: list[Task],
    accounts: list[Account],
    decisions: list[Decision],
    sums: Sums,
    settings: Settings,
    notes: list[str],
) -> Ledger:
    total = Account()
    for account in accounts:
        total.add_counts(account)
    name = tasks[0].table.name if len(tasks) == 1 else f"the {len(tasks)} tables"
    set_aside = dict(sorted(total.set_aside.items(), key=lambda each: (-each[1], each[0])))
    _check_readable(tasks, accounts, total, settings.max_unreadable_share)
    _check_used(name, total, tasks[0], settings)
    plan, days = tasks[0].plan, sorted(total.rows_by_day)
    conventions = {key: value for decision in reversed(decisions) for key, value in decision.conventions.items()}
    period = (to_date(days[0]), to_date(days[-1])) if days else None
    has_money = "amount" in sums.totals
    return Ledger(
        columns=plan.public_roles(),
        rows_read=total.rows_read,
        rows_used=total.rows_read - total.set_aside.total(),
        rows_set_aside=set_aside,
        amount_used=round(float(sums.totals["amount"].sum()) / UNIT, 2) if has_money else None,
        amount_set_aside={reason: round(total.millionths_aside[reason] / UNIT, 2) for reason in set_aside if has_money},
        customers=len(sums),
        period=period,
        as_of=period and (settings.as_of or period[1]),
        currency=_one_currency(+total.currencies) if has_money else None,
        fingerprint=xxhash.xxh3_64_hexdigest(" ".join(sorted(account.fingerprint for account in accounts)).encode()),
        files=[task.table.name for task in tasks],
        notes=[*notes, *explain(plan, conventions, total, sums, settings)],
        conventions=conventions | {"plan": asdict(plan)},
        settled=_settled(tasks, decisions, total),
        rows_by_day={to_date(day): total.rows_by_day[day] for day in days},
        rejected=[
            (task.table.name, task.table.headers, a.rejected)
            for task, a in zip(tasks, accounts, strict=True)
            if a.set_aside
        ],
    )


def _settled(tasks: list[Task], decisions: list[Decision], total: Account) -> dict[str, Any]:
    """Only what holds for every table, since a setting outranks a file's own cells."""
    plan, found = tasks[0].plan, defaultdict(set)
    for decision in decisions:
        for key, value in decision.conventions.items():
            if key in decision.binding or (key.startswith("decimal") and total.evidence[f"{key[8:]}|{value}"]):
                found["date_order" if key == "dotted_order" else key.partition(":")[0]].add(value)
    if not plan.roles.keys() >= {"unit_price", "quantity"} or plan.price_is_total:
        found.pop("price_per", None)
    settled = {
        key: found[key].pop() for key in ("decimal", "date_order", "price_per", "discount_unit") if len(found[key]) == 1
    }
    if any(task.plan != plan for task in tasks):
        return {}
    return settled | {
        "columns": {role: header for role, header in plan.public_roles().items() if header != HEADER},
        "layout": plan.layout,
    }


def _unreadable(account: Account) -> Counter[str]:
    return Counter({reason: count for reason, count in account.set_aside.items() if reason.startswith("unreadable")})


def _check_readable(tasks: list[Task], accounts: list[Account], total: Account, share: float) -> None:
    bad, tried = _unreadable(total).total(), total.rows_read - total.set_aside[NO_CUSTOMER]
    if (empty := total.set_aside[NO_AMOUNT]) > max(share, 0.5) * tried:
        headers = [
            header for role, header in tasks[0].plan.roles.items() if role in ("amount", "unit_price", "quantity")
        ]
        raise InputError(
            f"{empty:,} of {tried:,} rows have no money, going by {' and '.join(map(repr, headers))}. "
            "If another column holds it, add --column amount=HEADER. "
            "To go on without them, add --set max_unreadable_share=1."
        )
    if bad <= math.ceil(share * tried) and (bad < tried or not bad):
        return
    task, account = max(zip(tasks, accounts, strict=True), key=lambda each: _unreadable(each[1]).total())
    reason, count = _unreadable(account).most_common(1)[0]
    rows = next(frame for frame in account.rejected.frames() if frame[REASON][0] == reason)
    role = ROLES.get(reason.split()[1], reason.split()[1])
    if reason == MISSHAPEN:
        cause = "do not fit under the header; look for separators inside cells that have no quotes"
    elif header := task.plan.roles.get(role):
        shape = _shape(rows[header].cast(pl.String)[0])
        cause = f"have no readable {reason.split()[1]} in {header!r} ({shape})"
        cause += f". If that is the wrong column, add --column {role}=HEADER"
    else:
        cause = f"have an {reason}"
    raise InputError(
        f"{bad:,} of {tried:,} rows are unreadable, which is more than {share:.0%}. "
        f"In {task.table.name}, {count:,} rows, the first being row {rows[ROW][0]}, {cause}. "
        "To go on without them, add --set max_unreadable_share=1."
    )


def _shape(cell: str | None) -> str:
    """Messages reach logs, so a cell that could be a name or an address is not quoted."""
    if cell is None or not cell.strip():
        return "it is empty"
    return (
        f"it holds {cell!r}"
        if len(cell) <= 25 and "@" not in cell and sum(map(str.isalpha, cell)) <= 6
        else "it holds text"
    )


def _check_used(name: str, total: Account, task: Task, settings: Settings) -> None:
    if not total.rows_read:
        raise InputError(f"There are no rows below the header in {name}.")
    if total.set_aside.total() < total.rows_read:
        return
    if total.set_aside[NO_CUSTOMER] == total.rows_read:
        raise InputError(
            f"No row in {name} names a customer in {task.plan.roles['customer']!r}. "
            "If another column does, add --column customer=HEADER."
        )
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in total.set_aside.most_common())
    dates = ""
    if total.span and settings.as_of:
        dates = " The sales run from {} to {}, and --as-of is {}.".format(*map(to_date, total.span), settings.as_of)
    raise InputError(f"No row in {name} can be used: {reasons}.{dates}")


def _one_currency(rows: Counter[str]) -> str | None:
    codes = sorted(rows, key=lambda code: (code in vocabulary.CURRENCY_SIGNS, -rows[code], code))
    if not all(vocabulary.same_currency(codes[0], code) for code in codes):
        found = ", ".join(f"{count:,} in {code}" for code, count in rows.most_common(8))
        raise InputError(
            f"The rows are in several currencies ({found}), which cannot be added up. "
            f"Convert them, or keep one with --set currency={codes[0]}."
        )
    return codes[0] if codes else None
