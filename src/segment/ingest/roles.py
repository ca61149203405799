"""Which column is which: headers propose, values confirm."""

import re
from collections import Counter
from collections.abc import Callable
from functools import cached_property

import numpy as np
import polars as pl

from segment.ingest import vocabulary
from segment.ingest.cells import trimmed
from segment.ingest.moments import read_clock, read_moments
from segment.ingest.numbers import read_numbers
from segment.ingest.vocabulary import LOOSE, concepts, plain, ranks

JUDGED_ROWS = 3_000
ENOUGH_CATEGORIES = 6
ORDER = (
    *("customer", "transaction", "timestamp", "time", "quantity", "unit_price", "discount", "amount", "category"),
    *("product", "payment", "store", "status", "kind", "cancelled", "refund", "currency"),
)
NUMERIC = ("quantity", "unit_price", "amount", "refund")
DATE_WORDS = {"date", "timestamp", "time", "created"}
STATUS_WORDS = "|".join((vocabulary.CANCELLED, vocabulary.REFUNDED, vocabulary.RETURN))


class Column:
    """What a sample shows of one column."""

    def __init__(self, cells: pl.Series) -> None:
        self.cells = trimmed(cells)
        self.header = cells.name
        self.concepts = concepts(cells.name)

    @cached_property
    def filled(self) -> pl.Series:
        cells = self.cells.drop_nulls()
        return cells.filter(~cells.str.to_lowercase().is_in(list(vocabulary.BLANK)))

    @cached_property
    def distinct(self) -> int:
        return self.filled.str.to_lowercase().n_unique()

    @cached_property
    def numbers(self) -> np.ndarray:
        """In step with the sample's rows. Each cell is read on its own terms, and 1.234 with a point."""
        return read_numbers(self.cells, "quantity" if "quantity" in self.concepts else "", "point", Counter()).values

    @cached_property
    def is_numeric(self) -> bool:
        return bool(np.isfinite(self.numbers).sum() > 0.6 * len(self.filled))

    @cached_property
    def is_whole(self) -> bool:
        return not (self.numbers[np.isfinite(self.numbers)] % 1).any()

    @cached_property
    def is_date(self) -> bool:
        cells = self.filled.head(200)
        if not self.concepts & DATE_WORDS and cells.str.contains(r"^[\d.,]+$").any():
            return False  # 45000 may be money
        days = [
            read_moments(cells, {"date_order": o, "dotted_order": o}, Counter()).day
            for o in ("day_first", "month_first")
        ]
        return bool(np.isfinite(np.stack(days)).any(axis=0).sum() > 0.6 * len(cells))

    @cached_property
    def has_clock(self) -> bool:
        cells = self.filled.head(200)
        if self.is_date:
            return bool(
                (read_moments(cells, {}, Counter()).minute > 0).any()
                or cells.str.contains(r"[1-9]\d?:|:\d?[1-9]").any()
            )
        minutes = read_clock(cells, {"clock_form": "hhmmss"}, Counter()).minute
        return bool(np.isfinite(minutes).sum() > 0.6 * len(cells))


class Sample:
    def __init__(self, frame: pl.DataFrame, headers: list[str], is_whole: bool) -> None:
        self.frame, self.headers, self.is_whole = frame, headers, is_whole
        self._columns: dict[str, Column] = {}

    def __getitem__(self, header: str) -> Column:
        if header not in self._columns:
            self._columns[header] = Column(self.frame[header])
        return self._columns[header]

    def __len__(self) -> int:
        return len(self.frame)


def sample_of(frames: list[pl.DataFrame], headers: list[str], is_whole: bool) -> Sample:
    """Runs of neighbouring rows, so that orders stay together."""
    runs, length = [], max(JUDGED_ROWS // len(frames) // 10, 1)
    for frame in frames:
        if len(frame) > 20 * length:
            frame, is_whole = pl.concat(frame.slice(len(frame) * run // 20, length) for run in range(20)), False
        runs.append(frame.select(headers))
    frame = pl.concat(runs, how="vertical_relaxed")
    return Sample(frame.filter(pl.any_horizontal(pl.all().is_not_null())), headers, is_whole)


def detect_roles(sample: Sample, given: dict[str, str | None]) -> dict[str, str]:
    """Role → header. `given` roles are kept as they are, and None leaves one out."""
    roles = {role: header for role, header in given.items() if header}
    for role in ORDER:
        if role not in given:
            free = [header for header in sample.headers if role in ranks(header) and header not in roles.values()]
            free.sort(key=lambda header: (ranks(header)[role], *_tie_break(sample[header], role)))
            if column := _choose(role, [sample[header] for header in free], sample, roles):
                roles[role] = column.header
    if "product" in roles and "category" not in roles | given and (kind := _kind_of_product(sample, roles)):
        roles["category"] = kind
    return roles


def shelf_values(sample: Sample, roles: dict[str, str]) -> np.ndarray:
    with np.errstate(all="ignore"):
        return sample[roles["unit_price"]].numbers * (sample[roles["quantity"]].numbers if "quantity" in roles else 1)


def _kind_of_product(sample: Sample, roles: dict[str, str]) -> str | None:
    """A column such as "Coffee type" that sorts the products into groups."""
    product, found = sample[roles["product"]], []
    for header in set(sample.headers) - set(roles.values()):
        if {word for word in concepts(header) if word[0] != "?"} - {"name"} == {"type"} and len(concepts(header)) > 1:
            pairs = pl.DataFrame({"product": product.cells, "type": sample[header].cells}).drop_nulls()
            if 2 < sample[header].distinct < product.distinct == pairs.n_unique() < len(pairs) / 2:
                found.append((-sample[header].distinct, "name" not in concepts(header), header))
    return min(found)[2] if found else None


def _tie_break(column: Column, role: str) -> tuple[float, str]:
    """Never the order of the columns."""
    if role == "product":  # `item_id` may only count an order's lines
        return -column.distinct, column.header
    if role == "unit_price":  # a selling price lies above the purchase price
        return -np.abs(np.nan_to_num(column.numbers, posinf=0)).sum(), column.header
    used = np.isfinite(column.numbers) & (column.numbers != 0) if role == "discount" else column.cells.is_not_null()
    return -int(used.sum()), column.header


def _choose(role: str, columns: list[Column], sample: Sample, roles: dict[str, str]) -> Column | None:
    filled = [column for column in columns if len(column.filled)]
    fitting = [column for column in filled if CHECKS.get(role, _any)(column)]
    if role == "timestamp":
        return _timestamp(fitting, filled, sample, roles)
    if role == "time" and ("timestamp" not in roles or sample[roles["timestamp"]].has_clock):
        return None
    if role == "category" and fitting and fitting[0].distinct < ENOUGH_CATEGORIES:
        finer = [each for each in fitting if each.concepts & {"sub", "category"} and "id" not in each.concepts]
        return next((each for each in finer if each.distinct > fitting[0].distinct), fitting[0])
    if role == "customer" and len(fitting) > 1:
        return _customer(fitting)
    if role == "quantity":
        fitting = [each for each in fitting if ranks(each.header)[role] < LOOSE or not _describes_item(each, sample)]
    if role == "amount" and "unit_price" in roles:
        fitting = [each for each in fitting if ranks(each.header)[role] < LOOSE or _follows_price(each, sample, roles)]
    if role == "amount":  # not one that only the payments or the refunds fill
        fitting = [each for each in fitting if len(each.filled) > len(sample) / 2] or fitting
    if fitting:
        return fitting[0]
    if role in NUMERIC:
        return _plainly_named(filled, role) if role != "amount" or "unit_price" not in roles else None
    blank = [each for each in columns if each not in filled and ranks(each.header)[role] < LOOSE]
    return (
        blank[0]
        if blank and (role == "customer" or not sample.is_whole) and role not in ("time", "transaction")
        else None
    )


def _customer(columns: list[Column]) -> Column:
    """Not a ledger account that all rows share; and the e-mail address where a web shop gives its guests no number."""
    most = max(column.distinct for column in columns)
    best = next(column for column in columns if column.distinct > min(5, most / 4))
    known = len(best.filled) - (best.filled == "0").sum()
    return next((each for each in columns if "email" in each.concepts and 0.95 * len(each.filled) > known), best)


def _describes_item(column: Column, sample: Sample) -> bool:
    """Whether a number is fixed for each product, as its pack size is."""
    items = [header for header in sorted(sample.headers) if "product" in ranks(header)]
    if not items or column.distinct < 3:
        return False
    pairs = pl.DataFrame({"item": sample[items[0]].cells, "number": column.cells}).drop_nulls()
    return pairs.n_unique() == pairs["item"].n_unique() < len(pairs) - 20


def _plainly_named(columns: list[Column], role: str) -> Column | None:
    """A column that is named for a role but unreadable stops the run; leaving it out would change the result."""
    weak = ({"sale"}, {"paid"}, {"rate"}, {"count"}, {"net"})
    return next((each for each in columns if ranks(each.header)[role] < LOOSE and each.concepts not in weak), None)


def _timestamp(fitting: list[Column], filled: list[Column], sample: Sample, roles: dict[str, str]) -> Column | None:
    if fitting:
        return fitting[0]
    decoys = vocabulary.decoys("timestamp")
    unknown = [header for header in sorted(sample.headers) if not ranks(header) and not concepts(header) & decoys]
    dated = [sample[header] for header in unknown if header not in roles.values() and _looks_dated(sample[header])]
    if len(dated) == 1:
        return dated[0]
    return _plainly_named(
        [each for each in filled if each.concepts & {"date", "timestamp"} and "id" not in each.concepts], "timestamp"
    )


def _looks_dated(column: Column) -> bool:
    return bool(len(column.filled)) and bool(re.search(r"\d\D+\d{4}|\d{4}\D\d+\D", column.filled[0])) and column.is_date


def _follows_price(amount: Column, sample: Sample, roles: dict[str, str]) -> bool:
    with np.errstate(all="ignore"):
        ratio = np.abs(amount.numbers / shelf_values(sample, roles))
    return bool(((ratio > 0.5) & (ratio < 1.3)).mean() > 0.7)


def _is_customer(column: Column) -> bool:
    """Member or Normal, yes or no, is a kind of customer."""
    if column.concepts & {"id", "email", "phone", "name"}:
        return True
    values = {plain(cell) for cell in column.filled.unique().head(20)}
    if values <= vocabulary.YES | vocabulary.NO and len(column.filled) > 2 * len(values):
        return False
    return not 1 < len(values) <= 5 or len(column.filled) < 50 or any(map(str.isdigit, "".join(values)))


def _is_label(column: Column) -> bool:
    """Not a measurement that happens to stand under such a header."""
    return not (column.is_numeric and column.distinct > 12 and not column.is_whole)


def _is_place(column: Column) -> bool:
    return _is_label(column) and not column.distinct > max(0.7 * len(column.filled), 50)


def _is_flag(column: Column) -> bool:
    values = {plain(cell) for cell in column.filled.unique().head(5)} - vocabulary.YES - vocabulary.NO
    return all(re.search(STATUS_WORDS, value) for value in values)


def _is_status(column: Column) -> bool:
    return "status" in column.concepts or any(re.search(STATUS_WORDS, plain(cell)) for cell in column.filled.unique())


def _is_transaction(column: Column) -> bool:
    return "id" in column.concepts or (_is_label(column) and column.distinct > min(len(column.filled) / 50, 20))


def _any(column: Column) -> bool:
    return True


CHECKS: dict[str, Callable[[Column], bool]] = {
    "customer": _is_customer,
    "transaction": _is_transaction,
    "timestamp": lambda column: column.is_date,
    "time": lambda column: column.has_clock,
    "category": _is_label,
    "product": lambda column: column.concepts != {"line"} or not column.is_numeric,
    "payment": lambda column: _is_place(column) and (not column.is_numeric or column.distinct <= 20),
    "store": _is_place,
    "status": _is_status,
    "cancelled": lambda column: column.concepts not in ({"return"}, {"refund"}) or _is_flag(column),
    "currency": lambda column: column.distinct <= 50,
} | dict.fromkeys(NUMERIC, lambda column: column.is_numeric)
