"""Tell, from a sample, which columns belong to a whole order and not to its lines."""

import numpy as np
import polars as pl

from segment.ingest import vocabulary
from segment.ingest.roles import Sample, shelf_values
from segment.ingest.vocabulary import concepts

ORDER_FIELDS = ("transaction", "customer", "timestamp", "time", "store", "payment", "status", "currency")
ALWAYS_IN_KEY = {"timestamp": "day", "store": "store", "customer": "customer"}


def order_number(sample: Sample, roles: dict[str, str]) -> str | None:
    """A column called only "No." or "ID" whose values repeat, each within one customer's day."""
    if not roles.keys() >= {"customer", "timestamp"}:
        return None
    for header in sorted(sample.headers):
        if concepts(header) == {"id"} and header not in roles.values():
            cells = {role: sample[roles[role]].cells for role in ("customer", "timestamp")}
            rows = pl.DataFrame({"order": sample[header].cells, **cells}).drop_nulls()
            if 0 < rows["order"].n_unique() < 0.95 * len(rows) and rows.n_unique() <= 1.02 * rows["order"].n_unique():
                return header
    return None


def is_order_total(sample: Sample, roles: dict[str, str]) -> bool:
    """Whether the amount is the whole order's: repeated on each of its lines, or written on one."""
    amount = sample[roles["amount"]]
    orders = None if amount.concepts & {"line", "product"} else _once_per_order(sample, roles, amount.numbers)
    if orders is None:
        return False
    if amount.concepts & {"order", "receipt"} or ((orders["written"] == 1).all() and len(orders) >= 3):
        return True
    if "unit_price" in roles:
        with np.errstate(invalid="ignore"):
            return bool((amount.numbers > 1.3 * shelf_values(sample, roles)).mean() > 0.1)
    return len(orders) >= 20 and amount.distinct > 10


def is_order_discount(sample: Sample, roles: dict[str, str]) -> bool:
    """Whether the discount is money off the whole order, repeated on its lines. A rate is repeated anyway."""
    discount = sample[roles["discount"]]
    if not discount.is_numeric or discount.concepts & {"line", "product", "percent", "rate", "unit"}:
        return False
    values = np.abs(discount.numbers)
    given = values[(values > 0) & (values < np.inf)]
    is_money = "amount" in discount.concepts or (
        len(given) and np.median(given) > 1 and (given * 2 % 1 != 0).mean() > 0.3
    )
    if not is_money or discount.cells.str.contains("%").any():
        return False
    orders = _once_per_order(sample, roles, np.where(values > 0, values, np.nan))
    needed = 1 if discount.concepts & {"order", "receipt"} else 5
    return orders is not None and (orders["written"] > 1).sum() >= max(needed, 0.9 * len(orders))


def order_key(sample: Sample, roles: dict[str, str]) -> list[str]:
    """The fields that no order has on only some of its lines. They tell orders apart where numbers start again."""
    if "transaction" not in roles:
        return []
    orders, key = sample[roles["transaction"]].cells, []
    for role in ALWAYS_IN_KEY.keys() & roles.keys():
        filled = sample[roles[role]].cells.is_not_null()
        if filled.all() or (
            role != "customer" and not orders.filter(~filled).is_in(orders.filter(filled).implode()).any()
        ):
            key.append(ALWAYS_IN_KEY[role])
    return sorted(key)


def summary_kinds(sample: Sample, roles: dict[str, str]) -> list[str]:
    """Where a receipt has rows for itself, its lines and its payments: the types of the rows that are not lines."""
    kinds = sample[roles["kind"]].filled.unique().head(20).to_list() if "kind" in roles else []
    if not any("line" in concepts(kind) or concepts(kind) == {"product"} for kind in kinds):
        return []
    whole = {"sale", "order", "receipt", "transaction", "total", "subtotal", "payment"}
    return sorted(kind for kind in kinds if concepts(kind) <= whole)


def return_prefix(sample: Sample, roles: dict[str, str]) -> str:
    """The C of C536379 among plain invoice numbers, in an export with no negative numbers."""
    signed = [sample[roles[role]].numbers for role in ("quantity", "unit_price", "amount") if role in roles]
    if "transaction" not in roles or not signed or any((values < 0).any() for values in signed):
        return ""
    numbers = sample[roles["transaction"]].filled
    prefixes = numbers.filter(~numbers.str.contains(r"^\d+$")).str.replace(r"\d+$", "")
    is_one_mark = prefixes.n_unique() == 1 and len(prefixes) <= 0.15 * len(numbers)
    return prefixes[0] if is_one_mark and prefixes[0].rstrip("- ") in ("C", "CN", "CR", "RET") else ""


def carried_down(sample: Sample, roles: dict[str, str]) -> list[str]:
    """The headers that are blank on an order's later rows, its number too, as where cells were merged."""
    item = roles.get("product") or roles.get("category")
    anchors = [sample[roles[role]].cells.is_null() for role in ORDER_FIELDS[:3] if role in roles]
    if not item or len(anchors) < 2:
        return []
    is_item = ~sample[item].cells.str.to_lowercase().str.contains(vocabulary.TOTAL).fill_null(True)
    continued = np.all([*anchors, is_item], axis=0)
    return [roles[role] for role in ORDER_FIELDS if role in roles] if continued.mean() > 0.05 else []


def _once_per_order(sample: Sample, roles: dict[str, str], values: np.ndarray) -> pl.DataFrame | None:
    """How often each order of several items has a value `written`, if nearly all of them have just one value."""
    item = roles.get("product") or roles.get("category") or roles.get("unit_price")
    key = ["transaction"] if "transaction" in roles else ["customer", "timestamp"]
    if not item or not roles.keys() >= set(key):
        return None
    cells = {role: sample[roles[role]].cells.forward_fill() for role in key}
    lines = pl.DataFrame({**cells, "value": pl.Series(values, nan_to_null=True), "item": sample[item].cells})
    value = pl.col("value").drop_nulls()
    orders = (
        lines.drop_nulls([*key, "item"])
        .group_by(key)
        .agg(pl.col("item").n_unique(), values=value.n_unique(), written=value.len())
    )
    orders = orders.filter(pl.col("item") > 1, pl.col("values") > 0)
    return orders if len(orders) and (orders["values"] == 1).sum() >= 0.9 * len(orders) else None
