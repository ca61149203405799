"""From a table's cells to canonical lines, and a reason for each row that is not used."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from segment.ingest import limits, vocabulary
from segment.ingest.ahead import ahead
from segment.ingest.cells import each_distinct
from segment.ingest.evidence import Conventions, Evidence
from segment.ingest.fields import CELLS, Fields, is_set, matches, read_fields
from segment.ingest.money import Money, line_money, with_order_money, witness_discounts, witness_prices
from segment.ingest.noise import find_noise
from segment.ingest.orders import Orders, carry_down, notice_gaps
from segment.ingest.plan import Plan
from segment.ingest.tables import OVERFLOW, ROW, Table
from segment.schemas.lines import LARGEST, MEASURE

CANCELLED, REFUNDED, NO_CUSTOMER, OTHER_CURRENCY = "cancelled", "refunded in full", "no customer", "other currency"
MISSHAPEN, NO_AMOUNT = "unreadable row", "no amount"
TYPES = {"day": pl.Int32, "minute": pl.Int16}


@dataclass
class Batch:
    """Rows of data, in step: their cells, their fields and their money."""

    raw: pl.DataFrame
    fields: Fields
    money: Money
    currency: pl.Series | str | None
    faults: dict[str, np.ndarray]  # reason → rows; the first that applies counts

    def lines(self, keep: np.ndarray | None) -> pl.DataFrame:
        """The kept rows as `Lines`."""
        labels, numbers, money = self.fields.labels, self.fields.numbers, self.money
        columns = [
            labels[name].alias(name) for name in ("customer", "transaction", "payment", "store") if name in labels
        ]
        if self.fields.cells is None and (item := labels.get("category", labels.get("product"))) is not None:
            columns.append(item.alias("category"))
        columns += [
            pl.Series(n, numbers[n], nan_to_null=True).cast(TYPES[n], strict=False) for n in TYPES if n in numbers
        ]
        if money.refunded is not None and money.amount is not None:
            money = money._replace(amount=money.amount - money.refunded)
        columns += [pl.Series(n, v) for n, v in money._asdict().items() if v is not None and n != "refunded"]
        columns += [pl.Series(n, v, nan_to_null=True) for n, v in numbers.items() if n.startswith(MEASURE)]
        if self.fields.cells is not None:
            columns.append(self.raw[ROW])
        lines = pl.DataFrame(columns) if keep is None else pl.DataFrame(columns).filter(keep)
        return lines if self.fields.cells is None else _melted(lines, self.fields.cells)


@dataclass
class Converter:
    table: Table
    plan: Plan
    conventions: Conventions
    zone: str | None
    currency: str | None
    evidence: Evidence = field(default_factory=Counter)
    noise_rows: int = 0
    next_row: int = 0

    def batches(self) -> Iterator[Batch]:
        orders = None
        if self.conventions.get("orders"):
            scout = Converter(self.table, self.plan, self.conventions, self.zone, self.currency)
            orders = Orders(((fields, scout._own_money(fields)) for _, fields in scout._fields()), self.plan)
        for raw, fields in self._fields():
            with np.errstate(all="ignore"):
                self._witness(fields)
                if orders:
                    orders.fill(fields)
                money = with_order_money(line_money(fields, self.plan, self.conventions), fields)
            currency = self._currency(fields)
            yield Batch(raw, fields, money, currency, self._faults(raw, fields, money, currency))

    def _fields(self) -> Iterator[tuple[pl.DataFrame, Fields]]:
        batches = ahead(self.table.batches(), self.table.size)
        for raw in carry_down(batches, self.plan) if self.plan.carried_down else batches:
            if raw.is_empty():
                continue
            self.next_row = raw[ROW][-1] + 1
            longest = raw.select(pl.col(pl.String).str.len_bytes().max())
            longest_bytes = max((length or 0 for row in longest.rows() for length in row), default=0)
            limits.check(self.table.name, longest_bytes, limits.CELL_BYTES, "bytes in one cell")
            with np.errstate(all="ignore"):
                fields = read_fields(raw, self.plan, self.conventions, self.zone, self.evidence)
            noise, count = find_noise(raw, fields, self.plan)
            self.noise_rows += count
            if not noise.any():
                yield raw, fields
            elif not noise.all():
                yield raw.filter(~noise), fields.filter(~noise)

    def _own_money(self, fields: Fields) -> np.ndarray:
        with np.errstate(all="ignore"):
            amount = line_money(fields, self.plan, self.conventions).amount
        return np.ones(len(fields.labels["customer"])) if amount is None else amount

    def _witness(self, fields: Fields) -> None:
        notice_gaps(fields, self.plan, self.evidence)
        if "discount" in fields.numbers:
            witness_discounts(fields, self.evidence)
        says_unit = vocabulary.concepts(self.plan.roles.get("unit_price", "")) & {"unit", "unitprice"}
        if fields.numbers.keys() >= {"quantity", "unit_price"} and not says_unit:
            witness_prices(fields, self.evidence)

    def _currency(self, fields: Fields) -> pl.Series | str | None:
        """From a column of currencies, else the signs beside the money, else its header."""
        header = next((self.plan.roles[r] for r in ("amount", "order_net", "unit_price") if r in self.plan.roles), "")
        named, signs = vocabulary.header_currency(header), fields.labels.get("sign")
        if "currency" in fields.labels:
            codes = each_distinct(fields.labels["currency"], _currency_code, pl.String)
            signs = codes if signs is None else codes.fill_null(signs)
        return named if signs is None else signs.fill_null(named) if named else signs

    def _faults(
        self, raw: pl.DataFrame, fields: Fields, money: Money, currency: pl.Series | str | None
    ) -> dict[str, np.ndarray]:
        labels, numbers, faults = fields.labels, fields.numbers, {}
        if OVERFLOW in raw.columns and raw[OVERFLOW].null_count() < len(raw):
            faults[MISSHAPEN] = raw[OVERFLOW].str.contains(r"\S").fill_null(False).to_numpy()
        if self.plan.summary_kinds:
            faults["receipt total or payment"] = (
                labels["kind"].is_in(self.plan.summary_kinds).fill_null(False).to_numpy()
            )
        faults |= self._withdrawn(fields, money)
        if labels["customer"].null_count():
            faults[NO_CUSTOMER] = labels["customer"].is_null().to_numpy()
        if "day" in numbers:
            faults["unreadable date"] = ~np.isfinite(numbers["day"])
        if "quantity" in numbers:
            faults["unreadable quantity"] = np.isinf(numbers["quantity"])
        if money.discount is not None:
            faults["unreadable discount"] = np.isinf(money.discount)
        if money.amount is not None:
            faults[NO_AMOUNT] = np.isnan(money.amount) & ~np.isinf(numbers.get("unit_price", 0))
            is_price = "unit_price" in numbers and "amount" not in numbers
            faults["unreadable price" if is_price else "unreadable amount"] = ~(
                np.abs(money.amount) + (0 if money.saved is None else money.saved) < LARGEST
            )
        if others := [values for name, values in numbers.items() if name.startswith(MEASURE) or name == CELLS]:
            faults["unreadable number"] = np.isinf(np.stack(others)).any(axis=0)
        if self.currency and currency is not None:
            wanted, found = (
                _currency_code(self.currency),
                pl.Series([currency] * len(raw)) if isinstance(currency, str) else currency,
            )
            differs = each_distinct(found, lambda code: not vocabulary.same_currency(code, wanted or ""), pl.Boolean)
            faults[OTHER_CURRENCY] = differs.fill_null(False).to_numpy()
        return faults

    def _withdrawn(self, fields: Fields, money: Money) -> dict[str, np.ndarray]:
        """Orders that were cancelled, or sold and then refunded with no row or column for the refund."""
        labels = fields.labels
        faults: dict[str, np.ndarray] = {}
        marks = [matches(labels[role], vocabulary.CANCELLED) for role in ("status", "kind") if role in labels]
        refunds = [matches(labels["status"], vocabulary.REFUNDED)] if "status" in labels else []
        if "cancelled" in labels:
            is_refund = "cancelled" not in vocabulary.concepts(self.plan.roles["cancelled"])
            flagged = each_distinct(labels["cancelled"], is_set, pl.Boolean).fill_null(False).to_numpy()
            (refunds if is_refund else marks).append(flagged)
        if marks:
            faults[CANCELLED] = np.logical_or.reduce(marks)
        if refunds:
            signed = money.amount if money.amount is not None else money.quantity
            stands = True if signed is None else ~(signed < 0)
            faults[REFUNDED] = (
                np.logical_or.reduce(refunds) & stands & (money.refunded is None or ~(money.refunded > 0))
            )
        return faults


def _currency_code(cell: str) -> str | None:
    return vocabulary.currency(cell) or (None if vocabulary.plain(cell) in vocabulary.BLANK else cell.upper()[:12])


def _melted(lines: pl.DataFrame, cells: pl.DataFrame) -> pl.DataFrame:
    """A line for each category of a row, with its share of the row's money and quantity."""
    share = (pl.col("weight") / pl.col("weight").sum().over(ROW)).fill_null(1)
    shared = [name for name in ("quantity", "amount", "saved") if name in lines.columns]
    return lines.join(cells, on=ROW, how="left").with_columns(pl.col(shared) * share).drop(ROW, "weight")
