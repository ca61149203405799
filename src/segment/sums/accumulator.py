"""Add batches of lines, or other sums, into per-customer sums."""

from collections.abc import Iterable

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from segment.errors import InputError
from segment.schemas.lines import MEASURE
from segment.sums import visits
from segment.sums.sample import Sample
from segment.sums.sums import UNIT, Sums, Tally

PENDING_CELLS = 3_000_000
NAMED = ("category", "payment", "store")
HOURS = pl.Series([f"{hour:02}" for hour in range(24)])
ANGLES = np.arange(1440) * (2 * np.pi / 1440)
CLOCK = {"sin": pl.Series(np.round(np.sin(ANGLES) * UNIT)), "cos": pl.Series(np.round(np.cos(ANGLES) * UNIT))}


class Dictionary:
    """Gives each distinct text a lasting number."""

    def __init__(self) -> None:
        self._categories = pl.Categories.random()
        self._type = pl.Categorical(self._categories)
        self._anchor = pl.Series([], dtype=self._type)  # Polars forgets the numbers once no column has this type

    def code(self, text: pl.Expr) -> pl.Expr:
        return text.cast(self._type).to_physical()

    def codes(self, texts: pl.Series) -> np.ndarray:
        return texts.cast(self._type).to_physical().to_numpy()

    def texts(self) -> pl.Series:
        return self._categories.to_series()


class Cells:
    """A sparse table that takes (row, column, weight) entries and adds them up a few million at a time."""

    def __init__(self, kind: type) -> None:
        self._kind = kind
        self._table = csr_array((0, 0), dtype=kind)
        self._pending: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []
        self._waiting = 0

    def add(self, rows: np.ndarray, columns: np.ndarray, weights: np.ndarray | None = None) -> None:
        weights = np.ones(len(rows), self._kind) if weights is None else weights
        self._pending.append((rows, columns, weights))
        self._waiting += len(rows)
        if self._waiting > max(PENDING_CELLS, self._table.nnz // 4):
            self.table()

    def table(self, shape: tuple[int, int] = (0, 0)) -> csr_array:
        if self._waiting:
            pending, self._pending, self._waiting = list(zip(*self._pending, strict=True)), [], 0
            rows, columns = (np.concatenate(part, dtype=np.int32, casting="unsafe") for part in pending[:2])
            added = csr_array((np.concatenate(pending[2], dtype=self._kind), (rows, columns)))
            size = tuple(np.maximum(added.shape, self._table.shape))
            added.resize(size)
            self._table.resize(size)
            self._table = self._table + added if self._table.nnz else added
        self._table.resize(tuple(np.maximum(shape, self._table.shape)))
        return self._table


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
        coded = self._coded(lines, columns)
        rows = coded["row"].to_numpy().astype(np.intp)
        self._add_totals(rows, {name[1:]: coded[name].to_numpy() for name in coded.columns if name.startswith("+")})
        keys = coded["visit"].filter(
            coded["sale"] & coded["visit"].ne_missing(coded["visit"].shift()) | _restart(coded)
        )
        self._add_visits(keys.to_numpy())
        bought = coded.select(pl.exclude("visit", "sale")).filter("bought")
        for name in (*NAMED, "hour"):
            if name in bought.columns:
                self._tally(name, bought)
        if {"payment", "+discount"} <= set(bought.columns):
            self._tally("payment_discount", bought.filter(pl.col("+discount") > 0), "payment", "+discount")
        if {"category", "+log_price"} <= set(bought.columns):
            priced = bought.select("category", "+log_price").drop_nulls()
            self._log_price = _scatter(self._log_price, priced["category"].to_numpy(), priced["+log_price"].to_numpy())

    def add_sums(self, sums: Sums) -> None:
        """Add other sums. Their ids and names may repeat; such rows and columns are joined."""
        self._columns |= sums.columns
        rows = self._dictionaries["customer"].codes(sums.customers)
        self._add_totals(rows, sums.totals)
        self._add_visits(visits.moved(sums.visit_keys, rows))
        for name, tally in sums.tallies.items():
            dictionary = self._dictionary(name)
            codes = dictionary.codes(tally.names) if dictionary else np.arange(len(HOURS), dtype=np.uint32)
            counts = tally.counts
            self._table(name).add(np.repeat(rows, np.diff(counts.indptr)), codes[counts.indices], counts.data)
            if name == "category":
                self._log_price = _scatter(self._log_price, codes, sums.category_log_price)
        if self._keep_sample and sums.sample.parts:
            self._sample.add(sums.sample.lines(), sums.sample.level)

    def finish(self) -> Sums:
        """The sums, with customers and names sorted so that the order of lines leaves no trace. Call it once."""
        ids = self._dictionaries["customer"].texts()
        order = _sorted_codes(ids, _padded(self._totals.get("lines", np.zeros(0)), len(ids)) > 0)
        new_rows = np.zeros(len(ids), np.uint32)
        new_rows[order] = np.arange(len(order))
        totals = {name: _padded(self._totals.pop(name), len(ids))[order] for name in list(self._totals)}
        keys = visits.distinct(np.concatenate([visits.moved(self._visits.pop(), new_rows) for _ in self._visits[:]]))
        tallies, log_price = {}, np.zeros(0)
        for name in sorted(self._cells):
            dictionary = self._dictionary(name)
            names = dictionary.texts() if dictionary else HOURS
            kept = _sorted_codes(names, names.is_not_null().to_numpy())
            table = self._cells.pop(name).table((len(ids), len(names)))[order]
            new_columns = np.zeros(len(names), np.int32)
            new_columns[kept] = np.arange(len(kept))
            table = csr_array((table.data, new_columns[table.indices], table.indptr), shape=(len(order), len(kept)))
            table.sort_indices()
            tallies[name] = Tally(names.gather(kept), table)
            if name == "category":
                log_price = _padded(self._log_price, len(names))[kept]
        self._sample.lines()
        return Sums(
            ids.gather(order).alias("customer_id"), self._columns, totals, tallies, log_price, keys, self._sample
        )

    def _coded(self, lines: pl.DataFrame, columns: frozenset[str]) -> pl.DataFrame:
        """Numbers only: `row`, `visit`, codes of names, and a `+name` column for each total."""
        one = pl.repeat(1.0, pl.len())
        amount, quantity = (pl.col(name) if name in columns else one for name in ("amount", "quantity"))
        shelf = amount + pl.col("saved") if "saved" in columns else amount
        sale, bought = (amount >= 0) & (quantity >= 0), pl.col("bought")
        totals = {"lines": one, "purchases": bought.cast(pl.Float64)}
        if "amount" in columns:
            price = shelf / pl.when(quantity > 0).then(quantity).otherwise(1)
            totals["amount"] = _millionths(amount)
            totals["returned"] = _millionths(-amount.clip(upper_bound=0))
            totals["log_price"] = pl.when(bought).then(_millionths(price.log())).otherwise(0)
        for name in columns & {"saved", "discount"}:
            totals[name] = _millionths(pl.col(name)) * bought
        if "discount" in columns:
            totals["discounted"] = (bought & (pl.col("discount") > 0)).cast(pl.Float64)
        codes = {name: self._dictionaries[name].code(pl.col(name)) for name in NAMED if name in columns}
        if "minute" in columns:
            timed = bought & pl.col("minute").is_not_null()
            totals["timed"] = timed.cast(pl.Float64)
            totals |= {name: pl.lit(wave).gather(pl.col("minute").fill_null(0)) * timed for name, wave in CLOCK.items()}
            codes["hour"] = pl.col("minute") // 60
        totals |= {name: pl.col(name).fill_null(np.nan) for name in lines.columns if name.startswith(MEASURE)}
        lines = lines.with_columns(
            row=self._dictionaries["customer"].code(pl.col("customer")), sale=sale, bought=sale & (shelf > 0)
        )
        additions = {f"+{name}": total for name, total in totals.items()}
        return lines.select("row", "sale", "bought", visit=visits.key(columns), **codes, **additions)

    def _add_totals(self, rows: np.ndarray, totals: dict[str, np.ndarray]) -> None:
        if rows.max(initial=0) >= visits.MAX_CUSTOMERS:
            raise InputError(f"The input has more than {visits.MAX_CUSTOMERS:,} customers, which is Segment's limit.")
        for name, values in totals.items():
            self._totals[name] = _scatter(self._totals.get(name, np.zeros(0)), rows, values)

    def _add_visits(self, keys: np.ndarray) -> None:
        self._visits.append(keys)
        if sum(map(len, self._visits[1:])) > max(PENDING_CELLS, len(self._visits[0])):
            self._visits = [np.concatenate(self._visits)]
            self._visits = [visits.distinct(self._visits[0])]

    def _tally(self, name: str, lines: pl.DataFrame, *column_and_weight: str) -> None:
        cells = lines.select("row", *(column_and_weight or [name])).drop_nulls()
        self._table(name).add(*(column.to_numpy() for column in cells))

    def _table(self, name: str) -> Cells:
        return self._cells.setdefault(name, Cells(np.float64 if name == "payment_discount" else np.int32))

    def _dictionary(self, tally: str) -> Dictionary | None:
        return self._dictionaries.get(tally.removesuffix("_discount"))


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


def _restart(coded: pl.DataFrame) -> pl.Series:
    """Sales that follow a return, whose key a run of equal keys would otherwise hide."""
    return coded["sale"] & ~coded["sale"].shift(fill_value=True)


def _millionths(values: pl.Expr) -> pl.Expr:
    return (values * UNIT).round()


def _padded(values: np.ndarray, size: int) -> np.ndarray:
    return values[:size] if len(values) >= size else np.concatenate([values, np.zeros(size - len(values))])


def _scatter(total: np.ndarray, rows: np.ndarray, values: np.ndarray) -> np.ndarray:
    needed = int(rows.max(initial=0)) + 1
    if needed > len(total):
        total = _padded(total, needed + needed // 4)
    np.add.at(total, rows, values)
    return total


def _sorted_codes(texts: pl.Series, used: np.ndarray) -> np.ndarray:
    order = texts.arg_sort().to_numpy()
    return order[used[order]]
