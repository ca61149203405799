"""The shape of an export and the use of each of its columns."""

import re
from collections import Counter
from dataclasses import asdict, dataclass, field, replace
from difflib import get_close_matches
from typing import Any, get_args

import numpy as np
import polars as pl

from segment.config import Settings
from segment.config.settings import Role
from segment.errors import InputError
from segment.ingest import order_columns, vocabulary, wide
from segment.ingest.arithmetic import checked_money, is_before_discount, is_net_price
from segment.ingest.ready_table import as_table
from segment.ingest.roles import Sample, detect_roles, shelf_values
from segment.ingest.tables.header import is_unnamed
from segment.ingest.vocabulary import concepts, header_key, ranks

STAND_IN = re.compile(r"(0+|-1|9{3,})(\.0)?")


@dataclass(frozen=True)
class Plan:
    """Plain data. Beside the public roles, `roles` may hold kind, cancelled, refund, currency, year, month,
    order_net (an order's money, to be shared among its lines) and order_discount."""

    roles: dict[str, str]
    layout: str = "lines"
    spread: dict[str, str] = field(default_factory=dict)  # header → category (wide) or measure (table)
    cells_hold: str = "weight"  # in the wide layout: amount, unit_price, quantity or weight
    price_is_total: bool = False  # the header says so, as in "Gross Sales"
    price_is_net: bool = False  # the discount is already off it
    order_key: list[str] = field(default_factory=list)  # what tells orders apart where receipt numbers start again
    carried_down: list[str] = field(default_factory=list)  # headers left blank on an order's later rows, its id too
    summary_kinds: list[str] = field(default_factory=list)  # types of the rows that repeat a receipt's money
    no_customer: list[str] = field(default_factory=list)  # ids that stand for nobody, beside the vocabulary's
    return_prefix: str = ""  # of the numbers of credit notes, where no sign marks them
    other_discounts: list[str] = field(default_factory=list)  # headers that were not taken off the price
    year_first: bool = False

    @property
    def has_money(self) -> bool:
        return bool(self.roles.keys() & {"amount", "unit_price", "order_net"}) or self.cells_hold == "amount"

    @property
    def has_items(self) -> bool:
        return bool(self.roles.keys() & {"category", "product"}) or self.layout == "wide"

    @property
    def is_sales(self) -> bool:
        told = self.has_money or self.layout == "wide" or "quantity" in self.roles
        return told and bool(self.roles.keys() & {"timestamp", "transaction"})

    def public_roles(self) -> dict[str, str]:
        roles = dict(self.roles)
        price = roles.get("unit_price", "")
        per_line = self.price_is_total or ("quantity" not in roles and not concepts(price) & {"unit", "unitprice"})
        if price and per_line and "amount" not in roles and self.cells_hold == "weight":
            roles["amount"] = roles.pop("unit_price")
        stand_ins = {"discount": "order_discount", "status": "kind"} | ({} if price else {"amount": "order_net"})
        found = {role: roles.get(role) or roles.get(stand_ins.get(role, "")) for role in get_args(Role)}
        return {role: header for role, header in found.items() if header}


def remembered(hints: dict[str, Any], headers: list[str], settings: Settings) -> Plan | None:
    """The plan of a model's training data, if these headers are its own: a few rows would show less."""
    known = hints.get("plan", {})
    if not known.keys() >= {"roles"} or not known.keys() <= asdict(Plan({})).keys():
        return None
    plan = Plan(**known | ({} if settings.no_customer is None else {"no_customer": settings.no_customer}))
    agrees = all(plan.public_roles().get(role) == header for role, header in settings.columns.items())
    if agrees and settings.layout in (None, plan.layout) and {*plan.roles.values(), *plan.spread} <= set(headers):
        return plan
    return None


def make_plan(sample: Sample, settings: Settings, name: str, layout_hint: str | None = None) -> Plan:
    given = {
        str(role): header and _header(header, role, sample.headers, name) for role, header in settings.columns.items()
    }
    plan = _plan(sample, {}, settings.layout or layout_hint)
    if changed := {role: header for role, header in given.items() if plan.public_roles().get(role) != header}:
        kept = {role: header for role, header in given.items() if header and plan.roles.get(role) == header}
        plan = _plan(sample, kept | changed, settings.layout or layout_hint)
    if settings.no_customer is not None:
        plan = replace(plan, no_customer=settings.no_customer)
    if settings.price_per == "unit" and "amount" in plan.roles and "unit_price" not in plan.roles:
        plan = replace(plan, roles={{"amount": "unit_price"}.get(role, role): h for role, h in plan.roles.items()})
    return plan


def _header(wanted: str, role: str, headers: list[str], name: str) -> str:
    found = wanted if wanted in headers else next((h for h in headers if header_key(h) == header_key(wanted)), None)
    if found is None:
        close = get_close_matches(wanted, headers, 1)
        advice = f"Did you mean {close[0]!r}?" if close else describe_headers(headers)
        raise InputError(f"{name} has no column {wanted!r}, which was named as its {role}. {advice}")
    return found


def describe_headers(headers: list[str]) -> str:
    """A first row of data is not quoted, as messages reach logs."""
    if sum(header[:1].isdigit() for header in headers) > len(headers) / 4 or any("@" in header for header in headers):
        return "Its first row looks like data: add a row of column names above it."
    headers = [header for header in headers if not is_unnamed(header)]
    return f"Its columns are: {', '.join(header[:40] for header in headers[:40])}{', …' * (len(headers) > 40)}."


def _plan(sample: Sample, given: dict[str, str | None], layout: str | None) -> Plan:
    roles = _roles(sample, given)
    if layout in (None, "table") and (table := as_table(sample, roles, forced=layout == "table")):
        return Plan({"customer": table[0]}, "table", {header: header for header in table[1]})
    categories = wide.category_columns(sample, roles, layout == "wide") if layout in (None, "wide") else {}
    categories = {header: name for header, name in categories.items() if header not in given.values()}
    others = sample
    if categories:  # one of them may have been taken for a role
        others = Sample(
            sample.frame, [header for header in sample.headers if header not in categories], sample.is_whole
        )
        roles = _roles(others, given | {"category": None})
    plan = _money(roles, others, given)
    roles = plan.roles
    if categories:
        plan = replace(
            plan, layout="wide", spread=categories, cells_hold=wide.cells_hold(sample, roles, list(categories))
        )
    if "customer" not in roles:
        return plan
    return replace(
        plan,
        order_key=order_columns.order_key(sample, roles),
        return_prefix=order_columns.return_prefix(sample, roles),
        other_discounts=_other_discounts(sample, plan),
        summary_kinds=order_columns.summary_kinds(sample, roles),
        carried_down=order_columns.carried_down(sample, roles),
        no_customer=_no_customer(sample[roles["customer"]].cells.drop_nulls()),
        year_first="timestamp" in roles and _is_year_first(sample[roles["timestamp"]].filled),
    )


def _roles(sample: Sample, given: dict[str, str | None]) -> dict[str, str]:
    roles = detect_roles(sample, _preset(sample.headers, given) | given)
    if "timestamp" not in roles | given:
        roles |= _date_in_parts(sample)
    if "transaction" not in roles | given and (number := order_columns.order_number(sample, roles)):
        roles["transaction"] = number
    return roles


def _preset(headers: list[str], given: dict[str, str | None]) -> dict[str, str | None]:
    by_key = {header_key(header): header for header in headers}
    for preset in vocabulary.PRESETS:
        if all(header_key(header) in by_key for header in preset["signature"]):
            roles = {role: by_key.get(header_key(header)) for role, header in preset["roles"].items()}
            if given.keys() & {"amount", "unit_price", "discount", "transaction"}:
                return {"transaction": roles["transaction"]} | ({} if "amount" in given else {"amount": None})
            return {role: header for role, header in roles.items() if header or not preset["roles"][role]}
    return {}


def _date_in_parts(sample: Sample) -> dict[str, str]:
    roles = {frozenset(["year"]): "year", frozenset(["month"]): "month", frozenset(["day"]): "timestamp"}
    words = {header: concepts(header) - {"sale", "order", "transaction"} for header in sorted(sample.headers)}
    parts = {roles[each]: header for header, each in words.items() if each in roles}
    return parts if len(parts) == 3 and sample[parts["timestamp"]].is_numeric else {}


def _money(roles: dict[str, str], sample: Sample, given: dict[str, str | None]) -> Plan:
    """Put right the columns that do not hold the money of their own line."""
    roles = checked_money(sample, roles, given)
    has_orders, has_price = "transaction" in roles, "unit_price" in roles
    if "amount" in roles and "net" in concepts(roles["amount"]):
        roles.pop("refund", None)
    is_open = "amount" not in given if has_price else has_orders
    if "amount" in roles and is_open and order_columns.is_order_total(sample, roles):
        header = roles.pop("amount")
        roles |= {} if has_price else {"order_net": header}
    if has_orders and "discount" in roles and "amount" not in roles and order_columns.is_order_discount(sample, roles):
        roles["order_discount"] = roles.pop("discount")
    if "amount" not in given and roles.keys() >= {"amount", "discount"} and _is_gross(sample, roles):
        roles["unit_price"] = roles.pop("amount")
        return Plan(roles, price_is_total=True)
    return Plan(roles, price_is_net=is_net_price(sample, roles))


def _is_gross(sample: Sample, roles: dict[str, str]) -> bool:
    """Whether the discount is still to be taken off the amount."""
    words = concepts(roles["amount"])
    if "gross" not in words:
        return not words & {"net", "paid"} and is_before_discount(sample, roles)
    return not roles.keys() >= {"unit_price", "quantity"} or not _is_discounted(sample, roles)


def _is_discounted(sample: Sample, roles: dict[str, str]) -> bool:
    """Whether the amounts fall short of price times quantity; "gross" then means "with tax"."""
    with np.errstate(invalid="ignore"):
        return bool(
            (np.abs(sample[roles["amount"]].numbers) < np.abs(shelf_values(sample, roles)) - 0.02).mean() > 0.02
        )


def _other_discounts(sample: Sample, plan: Plan) -> list[str]:
    if plan.roles.keys() & {"amount", "order_net"} or not plan.roles.keys() >= {"discount", "unit_price"}:
        return []
    headers = [h for h in sorted(sample.headers) if "discount" in ranks(h) and h not in plan.roles.values()]
    return [header for header in headers if sample[header].is_numeric and np.nan_to_num(sample[header].numbers).any()]


def _no_customer(ids: pl.Series) -> list[str]:
    """NA and None can be initials or a name, unless the other ids are numbers or nobody is as frequent.

    An id such as 0 or 9999 that has far more rows than any other is the till's walk-in customer.
    """
    counts = Counter(ids.to_list())
    words = {word: counts.pop(word, 0) for word in ("NA", "None")}
    numeric = bool(counts) and all(cell.replace(".", "").isdigit() for cell in counts)
    nobody = [word for word, count in words.items() if numeric or count > max(counts.values(), default=0)]
    if len(counts) > 20:
        (first, most), (_, second) = counts.most_common(2)
        nobody += [first] * bool(STAND_IN.fullmatch(first) and most > max(20 * second, len(ids) / 10))
    return nobody


def _is_year_first(cells: pl.Series) -> bool:
    """24/04/25 is year first where its first part hardly varies and its last runs through a month's days."""
    parts = cells.str.extract_groups(r"^(\d\d)[-/.]\d\d?[-/.](\d\d?)(?:\s|$)").struct.unnest().drop_nulls()
    return 0 < parts[:, 0].n_unique() <= 5 and parts[:, 1].n_unique() > 10
