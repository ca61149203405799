"""The wide layout, with a mostly empty column for each category."""

import re
from collections import defaultdict

import numpy as np

from segment.errors import InputError
from segment.ingest.roles import Column, Sample
from segment.ingest.tables.header import is_unnamed
from segment.ingest.vocabulary import NO, YES, concepts, plain, ranks

NOT_CATEGORIES = {
    "tax",
    "shipping",
    "billing",
    "fee",
    "discount",
    "refund",
    "id",
    "date",
    "cost",
    "profit",
    "promotion",
}
NOT_CATEGORIES |= {"flag", "personal", "payment", "total"}
# What the headers of one family share: cat_Tea, Tea amount, 品类12.
STEMS = (r"^[^\W_]+[_:.\-/ ]+(?=.)", r"(?<=.)[_:.\-/ (]+[^\W_]+\)?$", r"^\D+(?=\d+$)")


def category_columns(sample: Sample, roles: dict[str, str], forced: bool) -> dict[str, str]:
    """Header → category, if the categories are mostly empty columns of their own."""
    if not forced and "category" in roles and not _is_sparse(_marks(sample[roles["category"]], True), False):
        return {}
    taken = {roles[role] for role in ("customer", "transaction", "timestamp", "time") if role in roles}
    free = [header for header in sorted(sample.headers) if header not in taken and not is_unnamed(header)]
    may_name_goods = forced or "product" not in roles or sample[roles["product"]].is_numeric
    marks = {
        h: marked
        for h in free
        if (marked := _marks(sample[h], may_name_goods)) is not None and _is_sparse(marked, forced)
    }
    names = _family(list(marks)) or {header: header for header in _plain_names(marks, sample)}
    seen = [marks[header] for header in names if marks[header].any()]
    if forced and not names:
        raise InputError("layout is wide, but no column looks like a category: mostly empty, and otherwise numbers.")
    if not forced and (len(seen) < 3 or np.any(seen, axis=0).mean() < 0.85 or np.mean(seen) > 0.55):
        return {}
    return names


def cells_hold(sample: Sample, roles: dict[str, str], headers: list[str]) -> str:
    """The role of the categories' cells: amount, unit_price (money before the discount), quantity, or only a weight."""
    cells = np.array([sample[header].numbers for header in headers])
    cells[~np.isfinite(cells)] = 0
    filled = np.abs(cells[cells != 0])
    if "amount" in roles or not len(filled) or (roles.keys() >= {"unit_price", "quantity"}):
        return "weight"
    if "unit_price" not in roles:
        if (filled % 1).any() or np.median(filled) > 3:
            return "amount"
        return "weight" if "quantity" in roles else "quantity"
    with np.errstate(all="ignore"):
        units = np.abs(cells.sum(axis=0) / sample[roles["unit_price"]].numbers)
        if not (np.median(filled) > 5 or (filled % 1 != 0).mean() > 0.5) or (units > 0.45).mean() <= 0.9:
            return "quantity"
        off = np.abs(sample[roles["discount"]].numbers) if "discount" in roles else units * 0
        discounted = units[(off > 0) & (off < np.inf)]
        return (
            "unit_price"
            if len(discounted) and (np.abs(discounted - discounted.round()) < 0.002).mean() > 0.95
            else "amount"
        )


def _family(headers: list[str]) -> dict[str, str]:
    """The headers that share a stem, if most do, each with its own part."""
    families: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for header in headers:
        for pattern in STEMS:
            if (stem := re.search(pattern, header)) and not concepts(stem[0]) & NOT_CATEGORIES - {"total"}:
                families[pattern, stem[0]].append(header)
    (pattern, _), members = max(families.items(), key=lambda each: len(each[1]), default=(("", ""), []))
    if len(members) < max(3, len(headers) / 2):
        return {}
    names = {header: re.sub(pattern, "", header, count=1) for header in members}
    return {header: header if name.isdigit() else name for header, name in names.items()}


def _plain_names(marks: dict[str, np.ndarray], sample: Sample) -> list[str]:
    """One such as "Shipping supplies" is a category only if it fills rows that no other does."""
    used = [header for header in marks if marks[header].any()]
    worded = {header for header in used if not sample[header].is_numeric}
    doubtful = {h for h in marks if concepts(h) & NOT_CATEGORIES or ranks(h).keys() - {"category"}}
    doubtful |= worded if len(worded) < len(used) / 2 else set()  # among columns of numbers, one of text is a remark
    sure = [header for header in marks if header not in doubtful]
    if sum(marks[header].any() for header in sure) < 3:
        return sure
    covered = np.any([marks[header] for header in sure], axis=0)
    return [h for h in marks if h not in doubtful or (marks[h].any() and covered[marks[h]].mean() < 0.5)]


def _is_sparse(marked: np.ndarray | None, forced: bool) -> bool:
    return marked is not None and marked.mean() <= (0.99 if forced else 0.75)


def _marks(column: Column, may_name_goods: bool) -> np.ndarray | None:
    """The rows that have something in this column, if it holds numbers, ticks or the names of goods."""
    if not len(column.filled) or column.is_numeric:
        return np.isfinite(column.numbers) & (column.numbers != 0)
    values = {plain(cell) for cell in column.filled.unique().head(5)}
    if values <= YES | NO | {plain(column.header)}:
        return column.cells.str.to_lowercase().is_in(list(values - NO)).fill_null(False).to_numpy()
    is_sparse = column.cells.null_count() > 0.7 * len(column.cells) > 30
    return column.cells.is_not_null().to_numpy() if may_name_goods and is_sparse else None
