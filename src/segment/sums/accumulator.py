"""Add batches of lines, or other sums, into per-customer sums."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl

from segment.errors import InputError
from segment.schemas.lines import MEASURE
from segment.sums import visits
from segment.sums.cells import Cells, run_starts
from segment.sums.dictionary import Dictionary
from segment.sums.sample import Sample
from segment.sums.sums import UNIT, Sums, Tally

MAX_NAMES = 500_000
THREADED_CUSTOMERS = 100_000
PENDING_VISITS = 8_000_000
NAMED = {"category": "categories or products", "payment": "payment methods", "store": "stores"}
HOURS = pl.Series([f"{hour:02}" for hour in range(24)])
ANGLES = np.arange(1440) * (2 * np.pi / 1440)
CLOCK = {"sin": np.rint(np.sin(ANGLES) * UNIT), "cos": np.rint(np.cos(ANGLES) * UNIT)}


class Accumulator:
    """Memory follows the customers and what they bought, plus eight bytes a visit. Use it from one thread."""

    def __init__(self, keep_sample: bool = True) -> None:
        self._keep_sample = keep_sample
        self._dictionaries = {name: Dictionary() for name in ("customer", *NAMED)}
        self._columns: frozenset[str] = frozenset()
        self._totals: dict[str, np.ndarray] = {}
        self._cells: dict[str, Cells] = {}
        self._log_price = np.zeros(0)
        self._visits: list[np.ndarray] = [np.zeros(0, np.uint64)]
        self._sample = Sample()

    def add_lines(self, lines: pl.DataFrame) -> None:
        """Add a batch that fits `segment.schemas.lines.Lines`."""
        if lines.is_empty():
            return
        columns = frozenset(lines.columns)
        self._columns |= columns
        if self._keep_sample:
            self._sample.add(lines)
        rows = self._codes("customer", lines["customer"]).astype(np.intp)
        ones = np.ones(len(rows))
        amount, quantity = (lines[name].to_numpy() if name in columns else ones for name in ("amount", "quantity"))
        shelf = amount + lines["saved"].to_numpy() if "saved" in columns else amount
        sale = (amount >= 0) & (quantity >= 0)
        self._add("lines", rows, ones)
        if "amount" in columns:
            returns = np.flatnonzero(amount < 0)
            self._add("amount", rows, _millionths(amount))
            self._add("returned", rows[returns], _millionths(-amount[returns]))
        for name in lines.columns:
            if name.startswith(MEASURE):
                self._add(name, rows, lines[name].to_numpy())
        keys = visits.keys(rows, lines)[_chosen(sale)]
        self._add_visits(keys[run_starts(keys)])
        bought = _chosen(is_bought := sale & (shelf > 0))
        price = shelf[bought] / np.where(quantity > 0, quantity, 1)[bought] if "amount" in columns else None
        if not is_bought.all():
            lines = lines.drop("transaction", "day", "amount", "quantity", strict=False).filter(is_bought)
        self._add_purchases(lines, rows[bought], price)

    def add_sums(self, sums: Sums) -> None:
        """Add other sums. Their ids and names may repeat; such rows and columns are joined."""
        self._columns |= sums.columns
        rows = self._codes("customer", sums.customers).astype(np.intp)
        for name, values in sums.totals.items():
            self._add(name, rows, values)
        self._add_visits(visits.moved(sums.visit_keys, rows))
        for name, tally in sums.tallies.items():
            codes = (
                np.arange(len(HOURS)) if name == "hour" else self._codes(name.removesuffix("_discount"), tally.names)
            )
            counts = tally.counts
            self._table(name).add(np.repeat(rows, np.diff(counts.indptr)), codes[counts.indices], counts.data)
            if name == "category":
                self._add_log_price(codes, sums.category_log_price)
        if self._keep_sample and sums.sample.parts:
            self._sample.add(sums.sample.lines(), sums.sample.level)

    def finish(self) -> Sums:
        """The sums, with customers and names sorted so that the order of lines leaves no trace. Call it once."""
        ids = self._dictionaries["customer"].texts()
        order, new_rows = _sorted(ids)
        totals = {name: _padded(self._totals.pop(name), len(ids))[order] for name in sorted(self._totals)}
        keys = visits.distinct(np.concatenate([visits.moved(self._visits.pop(), new_rows) for _ in self._visits[:]]))
        log_price, columns = np.zeros(0), {"hour": (HOURS, np.arange(len(HOURS)))}
        for name in NAMED.keys() & self._cells.keys():
            names = self._dictionaries[name].texts()
            kept, places = _sorted(names)
            columns[name] = names.gather(kept), places
            if name == "category":
                log_price = _padded(self._log_price, len(names))[kept]

        def tally(name: str) -> tuple[str, Tally]:
            names, places = columns[name.removesuffix("_discount")]
            return name, Tally(names, self._cells.pop(name).table(new_rows, places))

        with ThreadPoolExecutor(2) as threads:
            tallies = dict((threads.map if len(ids) > THREADED_CUSTOMERS else map)(tally, sorted(self._cells)))
        self._sample.lines()
        return Sums(
            ids.gather(order).alias("customer_id"), self._columns, totals, tallies, log_price, keys, self._sample
        )

    def _add_purchases(self, lines: pl.DataFrame, rows: np.ndarray, price: np.ndarray | None) -> None:
        """What only goods that were bought show; returns and free lines say nothing of taste."""
        columns, ones = frozenset(lines.columns), np.ones(len(rows))
        self._add("purchases", rows, ones)
        weights = {name: _millionths(lines[name].to_numpy()) for name in columns & {"saved", "discount"}}
        if price is not None:
            weights["log_price"] = _millionths(np.log(price))
        for name in weights.keys() & {"saved", "log_price"}:
            self._add(name, rows, weights[name])
        if "discount" in columns:
            self._add("discounted", rows, (weights["discount"] > 0).astype(float))
        for name in columns & NAMED.keys():
            names = lines[name]
            named = _known(names)
            codes = self._codes(name, _filled(names))
            self._table(name).add(rows[named], codes)
            if name == "category" and price is not None:
                self._add_log_price(codes, weights["log_price"][named])
            if name == "payment" and "discount" in columns:
                off = np.flatnonzero(weights["discount"][named] > 0)
                self._table("payment_discount").add(rows[named][off], codes[off], weights["discount"][named][off])
        if "minute" in columns:
            minutes = lines["minute"]
            timed, minute = rows[_known(minutes)], _filled(minutes).to_numpy().astype(np.intp)
            self._add("timed", timed, ones[: len(timed)])
            for name, wave in CLOCK.items():
                self._add(name, timed, wave[minute])
            self._table("hour").add(timed, minute // 60)

    def _codes(self, name: str, texts: pl.Series) -> np.ndarray:
        codes = self._dictionaries[name].codes(texts)
        limit = MAX_NAMES if name in NAMED else visits.MAX_CUSTOMERS
        if len(self._dictionaries[name]) > limit:
            raise InputError(
                f"The input has more than {limit:,} {NAMED.get(name, 'customers')}, which is Segment's limit."
            )
        return codes

    def _add(self, name: str, rows: np.ndarray, values: np.ndarray) -> None:
        total = self._totals[name] = _with_room(self._totals.get(name, np.zeros(0)), self._dictionaries["customer"])
        np.add.at(total, rows, values)

    def _add_log_price(self, codes: np.ndarray, values: np.ndarray) -> None:
        self._log_price = _with_room(self._log_price, self._dictionaries["category"])
        np.add.at(self._log_price, codes, values)

    def _add_visits(self, keys: np.ndarray) -> None:
        self._visits.append(keys)
        if sum(map(len, self._visits[1:])) > max(PENDING_VISITS, len(self._visits[0])):
            self._visits = [np.concatenate(self._visits)]
            self._visits = [visits.distinct(self._visits[0])]

    def _table(self, name: str) -> Cells:
        return self._cells.setdefault(name, Cells(np.float64 if name == "payment_discount" else np.int32))


def sum_lines(batches: Iterable[pl.DataFrame], keep_sample: bool = True) -> Sums:
    accumulator = Accumulator(keep_sample)
    for lines in batches:
        accumulator.add_lines(lines)
    return accumulator.finish()


def merge(parts: Iterable[Sums], keep_sample: bool = True) -> Sums:
    accumulator = Accumulator(keep_sample)
    for sums in parts:
        accumulator.add_sums(sums)
    return accumulator.finish()


def _chosen(mask: np.ndarray) -> np.ndarray | slice:
    """An index that copies nothing when every row is chosen."""
    return slice(None) if mask.all() else np.flatnonzero(mask)


def _known(column: pl.Series) -> np.ndarray | slice:
    return _chosen(column.is_not_null().to_numpy()) if column.null_count() else slice(None)


def _filled(column: pl.Series) -> pl.Series:
    return column.drop_nulls() if column.has_nulls() else column


def _millionths(values: np.ndarray) -> np.ndarray:
    return np.rint(values * UNIT)


def _padded(values: np.ndarray, size: int) -> np.ndarray:
    if len(values) >= size:
        return values[:size]
    padded = np.zeros(size)  # takes no memory until it is written to
    padded[: len(values)] = values
    return padded


def _with_room(total: np.ndarray, dictionary: Dictionary) -> np.ndarray:
    return total if len(total) >= len(dictionary) else _padded(total, len(dictionary) * 3)


def _sorted(texts: pl.Series) -> tuple[np.ndarray, np.ndarray]:
    """The codes in the order of their texts, and each code's place in that order."""
    order = texts.arg_sort().to_numpy().astype(np.intp) if len(texts) > 1 else np.arange(len(texts))
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(len(order))
    return order, places
