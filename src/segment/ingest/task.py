"""Read one table under fixed conventions: its usable lines go to the sums, and every row into its account."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from segment.ingest.account import REASON, Account
from segment.ingest.convert import Batch, Converter
from segment.ingest.evidence import Conventions
from segment.ingest.overlap import REPEATED, Repeats, sale_keys
from segment.ingest.plan import Plan
from segment.ingest.tables import Table
from segment.schemas.lines import FIRST_DAY, LARGEST, LAST_DAY
from segment.sums.sums import UNIT

TOO_EARLY, TOO_LATE = "before the window", "after the as-of date"
ALL_DAYS = (FIRST_DAY, LAST_DAY)


@dataclass(frozen=True, eq=False)
class Task:
    """All that a table's sums depend on. It can be sent to another process."""

    table: Table
    plan: Plan
    conventions: Conventions
    zone: str | None
    currency: str | None
    window: tuple[int, int] = ALL_DAYS
    keyed: bool = False  # other tables may repeat its sales
    repeats: pl.DataFrame | None = None  # `key` and `count` of the sales that earlier tables hold

    @property
    def can_split(self) -> bool:
        return self.repeats is None and not self.conventions.get("orders") and not self.plan.carried_down

    def lines(self, account: Account) -> Iterator[pl.DataFrame]:
        converter = Converter(self.table, self.plan, self.conventions, self.zone, self.currency, account.evidence)
        repeats = None if self.repeats is None else Repeats(self.repeats)
        for batch in converter.batches():
            account.rows_read += len(batch.raw)
            keep = np.ones(len(batch.raw), bool)
            for reason, rows in batch.faults.items():
                _set_aside(batch, rows, reason, keep, account)
            self._by_day(batch, keep, account, repeats)
            _count_currencies(batch.currency, keep, account)
            if keep.any():
                yield batch.lines(None if keep.all() else keep)
        account.noise_rows, account.next_row = converter.noise_rows, converter.next_row

    def _by_day(self, batch: Batch, keep: np.ndarray, account: Account, repeats: Repeats | None) -> None:
        days = batch.fields.numbers.get("day")
        if days is not None and keep.any():
            usable = days if keep.all() else days[keep]
            first, last = int(usable.min()), int(usable.max())
            account.cover(first, last)
            if first < self.window[0] or last > self.window[1]:
                _set_aside(batch, days > self.window[1], TOO_LATE, keep, account)
                _set_aside(batch, days < self.window[0], TOO_EARLY, keep, account)
        if self.keyed or repeats:
            keys = sale_keys(batch)
            if repeats:
                _set_aside(batch, repeats.among(keys["key"], keep), REPEATED, keep, account)
            else:
                account.keys.add(keys.filter(keep), packed=False)
        if days is not None and keep.any():
            counts = np.bincount((days if keep.all() else days[keep]).astype(np.intp))
            present = np.flatnonzero(counts)
            account.rows_by_day.update(dict(zip(present.tolist(), counts[present].tolist(), strict=True)))


def _set_aside(batch: Batch, rows: np.ndarray, reason: str, keep: np.ndarray, account: Account) -> None:
    """Take `rows` out of `keep`, unless an earlier reason has."""
    if not rows.any() or not (rows := rows & keep).any():
        return
    keep &= ~rows
    account.set_aside[reason] += int(rows.sum())
    account.rejected.add(batch.raw.filter(rows).with_columns(pl.lit(reason).alias(REASON)))
    if batch.money.amount is not None:
        amounts = batch.money.amount[rows]
        account.millionths_aside[reason] += int(np.round(amounts[np.abs(amounts) < LARGEST] * UNIT).sum())


def _count_currencies(currency: pl.Series | str | None, keep: np.ndarray, account: Account) -> None:
    if isinstance(currency, str):
        account.currencies[currency] += int(keep.sum())
    elif currency is not None:
        account.currencies.update(dict(currency.filter(keep).drop_nulls().alias("code").value_counts().rows()))
