"""Exports that are not one row per line: a column per category, or a row of numbers per customer."""

import re
from collections import Counter

import numpy as np

from segment.errors import InputError
from segment.ingest.roles import Column, Sample
from segment.ingest.tables.header import is_unnamed
from segment.ingest.vocabulary import NO, YES, concepts, plain, ranks

NOT_CATEGORIES = {"tax", "shipping", "fee", "discount", "refund", "id", "date", "cost", "profit", "total", "promotion"}
NOT_MEASURES = {"id", "phone", "date", "timestamp", "taxpayer"}


def as_table(sample: Sample, roles: dict[str, str], forced: bool) -> tuple[str, list[str]] | None:
    """The customer and the measures, if each row is a customer and not a sale."""
    bare_ids = [header for header in sample.headers if concepts(header) in ({"id"}, {"name"})]
    customer = roles.get("customer") or min(bare_ids, key=lambda header: "id" not in concepts(header), default=None)
    if customer is None:
        return None
    if not forced:
        money, item = roles.keys() & {"amount", "unit_price"}, roles.keys() & {"category", "product"}
        dated = "timestamp" in roles
        if "transaction" in roles and "id" in concepts(roles["transaction"]):
            return None
        if (
            (dated and (item or "quantity" in roles))
            or (item and money)
            or ("unit_price" in roles and "quantity" in roles)
        ):
            return None
        if sample[customer].filled.n_unique() < 0.98 * len(sample[customer].filled):
            return None
    measures = sorted(header for header in sample.headers if header != customer and _is_measure(sample[header]))
    if forced:
        if not measures:
            raise InputError("layout is table, but no column beside the customer holds numbers.")
        return customer, measures
    own = [header for header in measures if header not in roles.values()]
    is_table = len(measures) >= 2 and len(own) >= 1 + 2 * ("timestamp" in roles)
    if "timestamp" in roles and (roles.keys() & {"amount", "unit_price"} or category_columns(sample, roles, False)):
        is_table = (
            is_table
            and concepts(roles["timestamp"]) <= {"created", "date"}
            and len(own) >= 3
            and "created" in concepts(roles["timestamp"])
        )
    return (customer, measures) if is_table else None


def _is_measure(column: Column) -> bool:
    if (
        is_unnamed(column.header)
        or column.header.startswith("Unnamed")
        or re.search("zip|postal|plz", plain(column.header))
    ):
        return False
    counted = column.concepts & NOT_MEASURES == {"id"} and re.match(r"(num|no\b|no_|n_|nb|#)", plain(column.header))
    return column.is_numeric and (not column.concepts & NOT_MEASURES or bool(counted))


def category_columns(sample: Sample, roles: dict[str, str], forced: bool) -> dict[str, str]:
    """Header → category, if the categories are mostly empty columns of their own."""
    if not forced and ("category" in roles and not _prefix(roles["category"], sample.headers)):
        return {}
    used = {header for role, header in roles.items() if role != "category"}
    free = [
        h for h in sorted(sample.headers) if h not in used and not is_unnamed(h) and not concepts(h) & NOT_CATEGORIES
    ]
    if len(free) < 3 and not forced:
        return {}
    marks = {
        header: marked
        for header in free
        if (marked := _marks(sample[header], forced or "product" not in roles)) is not None
    }
    marks = {header: marked for header, marked in marks.items() if marked.mean() <= (0.99 if forced else 0.75)}
    prefix = Counter(_prefix(header, list(marks)) for header in marks).most_common(1)
    if prefix and prefix[0][0] and prefix[0][1] >= len(marks) / 2:
        marks = {header: marked for header, marked in marks.items() if header.startswith(prefix[0][0])}
    else:
        marks = {
            h: marked
            for h, marked in marks.items()
            if not concepts(h) & {"flag", "personal"} and not ranks(h).keys() - {"category"}
        }
        prefix = [("", 0)]
    seen = [marked for marked in marks.values() if marked.any()]
    if forced and not marks:
        raise InputError("layout is wide, but no column looks like a category: mostly empty, and otherwise numbers.")
    if not forced and (len(seen) < 3 or np.any(seen, axis=0).mean() < 0.85 or np.mean(seen) > 0.55):
        return {}
    worded = [header for header, marked in marks.items() if marked.any() and not sample[header].is_numeric]
    if len(worded) < len(seen) / 2:  # among columns of numbers, one of text is a remark
        marks = {header: marked for header, marked in marks.items() if header not in worded}
    shorter = {header: header.removeprefix(prefix[0][0]) for header in marks}
    return {header: name if name and not name.isdigit() else header for header, name in shorter.items()}


def cells_hold(sample: Sample, roles: dict[str, str], headers: list[str]) -> str:
    """Whether the categories' cells are the row's money, its quantity, or only shares of those."""
    cells = np.array([sample[header].numbers for header in headers])
    cells[~np.isfinite(cells)] = 0
    filled = np.abs(cells[cells != 0])
    if "amount" in roles or not len(filled) or (roles.keys() >= {"unit_price", "quantity"}):
        return "weight"
    if "unit_price" in roles:
        with np.errstate(all="ignore"):
            units = cells.sum(axis=0) / sample[roles["unit_price"]].numbers
        is_money = np.nanmedian(filled) > 5 or (filled % 1 != 0).mean() > 0.5
        return "amount" if is_money and (np.abs(units) > 0.45).mean() > 0.9 else "quantity"
    if not (filled % 1).any() and np.median(filled) <= 3:
        return "weight" if "quantity" in roles else "quantity"
    return "amount"


def _marks(column: Column, may_name_goods: bool) -> np.ndarray | None:
    """The rows that have something in this column, if it holds numbers, ticks or the names of goods."""
    if not len(column.filled) or column.is_numeric:
        return np.isfinite(column.numbers) & (column.numbers != 0)
    values = {plain(cell) for cell in column.filled.unique().head(5)}
    if values <= YES | NO | {plain(column.header)}:
        return column.cells.str.to_lowercase().is_in(list(values - NO)).fill_null(False).to_numpy()
    is_sparse = column.cells.null_count() > 0.7 * len(column.cells) > 30
    return column.cells.is_not_null().to_numpy() if may_name_goods and is_sparse else None


def _prefix(header: str, headers: list[str]) -> str:
    """A start such as `cat_` that this header shares with several others."""
    found = re.match(r"[^\W_]+[_:.\-/ ]+(?=.)", header)
    if not found or (found[0].endswith(" ") and ":" not in found[0] and "category" not in concepts(found[0])):
        return ""
    shared = [each for each in headers if each.startswith(found[0]) and ranks(each).get("category", 1000) >= 1000]
    return found[0] if len(shared) >= 3 and header in shared else ""
