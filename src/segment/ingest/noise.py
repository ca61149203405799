"""Rows that are no data: empty ones, totals, repeated headers, rules and footnotes."""

import numpy as np
import polars as pl

from segment.ingest import vocabulary
from segment.ingest.cells import text
from segment.ingest.fields import Fields
from segment.ingest.plan import Plan
from segment.ingest.tables import OVERFLOW, ROW

LAST_ROWS = 3
AFTER_TOTAL = r"^\W*(g[eé]n[eé]ral|geral|sales|amount|sum|all|net|for .*)?\W*$"


def find_noise(raw: pl.DataFrame, fields: Fields, plan: Plan) -> tuple[np.ndarray, int]:
    """A mask of such rows, and how many of them are not empty. Only rows that fail as sales are looked at."""
    noise = np.zeros(len(raw), bool)
    day, customer = fields.numbers.get("day"), fields.labels["customer"]
    undated = ~np.isfinite(day) if day is not None else noise.copy()
    suspect = undated | customer.is_null().to_numpy() if customer.null_count() else undated.copy()
    if day is None:
        suspect |= customer.str.contains(f"(?i){vocabulary.TOTAL}").fill_null(False).to_numpy()
        suspect |= (customer == plan.roles["customer"]).fill_null(False).to_numpy()
        suspect[:LAST_ROWS] = suspect[-LAST_ROWS:] = True
        for values in fields.numbers.values():
            suspect |= np.isinf(values)
    else:
        for role in {"category", "product"} & fields.labels.keys():
            if fields.labels[role].null_count():
                suspect |= fields.labels[role].is_null().to_numpy()
        if "transaction" in fields.labels and suspect.any():  # a dated row of an order is a sale
            suspect &= undated | fields.labels["transaction"].is_null().to_numpy()
    rows = np.flatnonzero(suspect)
    if not len(rows):
        return noise, 0
    empty, other = _judge(raw[rows], plan, undated[rows], rows >= len(raw) - LAST_ROWS)
    noise[rows] = empty | other
    return noise, int((other & ~empty).sum())


def _judge(raw: pl.DataFrame, plan: Plan, undated: np.ndarray, is_last: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    cells = pl.DataFrame([text(column) for column in raw.drop(ROW)])
    cells = cells.select(pl.all().str.strip_chars(" \t\r\n\0\x1a\xa0-=+_*`|:").str.to_lowercase().replace("", None))
    customer, headers = pl.col(plan.roles["customer"]), [name for name in cells.columns if name != OVERFLOW]
    filled = pl.sum_horizontal(pl.all().is_not_null())
    first = pl.coalesce(headers)
    items = [pl.col(plan.roles[role]) for role in ("category", "product") if role in plan.roles]

    def is_total(cell: pl.Expr) -> pl.Expr:
        return cell.str.contains(vocabulary.TOTAL).fill_null(False)

    def is_label(cell: pl.Expr) -> pl.Expr:
        rest = cell.str.replace(vocabulary.TOTAL, "")  # "Total général" is a label, and "Total Fitness" a customer
        return is_total(cell) & (rest.str.contains(AFTER_TOTAL) | cell.str.contains(r"\w (sub)?total$"))

    nobody = customer.is_null() | is_label(customer)
    no_item = pl.all_horizontal(True, *(item.is_null() | is_label(item) for item in items))
    failed = pl.lit(pl.Series(undated))
    total = failed & (is_total(first) | is_total(customer) | (nobody & pl.any_horizontal(is_total(pl.all()))))
    total |= no_item & (is_label(first) | (nobody & pl.any_horizontal(is_label(pl.all()))))
    unnumbered = pl.col(plan.roles["transaction"]).is_null() if "transaction" in plan.roles else True
    total |= failed & nobody & no_item & unnumbered & pl.lit(pl.Series(is_last))  # sums with no label
    repeats = [pl.col(h).str.strip_chars_start("\ufeff") == h.lower() for h in {*plan.roles.values(), *plan.spread}]
    header = pl.sum_horizontal(repeats) >= min(2, len(repeats))
    sentence = pl.col(headers[0]).str.contains(r"\w\W* \W*\w|^#|\p{Han}{4}") & (len(headers) > 2)
    remark = (filled == 1) & sentence & ~pl.col(headers[0]).str.contains(r"([;|\t].*){2}")  # a sale in another dialect
    wordy = failed & (filled > 1) & ~pl.any_horizontal(pl.all().str.contains(r"\d").fill_null(False))  # a row of units
    judged = cells.select(empty=filled == 0, other=(total | header | remark | wordy).fill_null(False))
    return judged["empty"].to_numpy(), judged["other"].to_numpy()
