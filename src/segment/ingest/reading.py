"""Read the input once, in batches."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from segment.config import Settings
from segment.ingest.ledger import Ledger
from segment.sums import Sums, fold_spellings, sum_lines

Source = Any | str | Path | Sequence[str | Path]


@dataclass(frozen=True)
class Reading:
    sums: Sums
    ledger: Ledger


def read(
    source: Source,
    settings: Settings,
    *,
    keep_sample: bool = True,
    hints: dict[str, Any] | None = None,
    mapper: Any = None,
    cache: str | Path | None = None,
) -> Reading:
    """Sum a frame, or files with the demo's column names."""
    source = source[0] if isinstance(source, list | tuple) else source
    raw = source if isinstance(source, pl.DataFrame) else pl.read_csv(source, try_parse_dates=True)
    col = pl.col
    if "amount" in raw.columns:
        amount, saved = col("amount"), col("discount_amount").clip(0)
    else:
        saved = col("quantity") * col("unit_price") * col("discount_rate")
        amount = col("quantity") * col("unit_price") - saved
    lines = raw.select(
        *([col("payment_method").alias("payment")] if "payment_method" in raw.columns else []),
        customer=col("customer_id").cast(pl.String),
        transaction=col("transaction_id").cast(pl.String),
        day=col("timestamp").dt.date().cast(pl.Int32),
        minute=col("timestamp").dt.hour().cast(pl.Int16) * 60 + col("timestamp").dt.minute(),
        category="category",
        store=col("store_id").cast(pl.String),
        quantity=col("quantity").cast(pl.Float64),
        amount=amount,
        saved=saved,
        discount=(saved / (saved + amount)).fill_nan(0),
    )
    sums = fold_spellings(sum_lines(lines.iter_slices(250_000), keep_sample))
    first, last = raw["timestamp"].dt.date().sort().gather([0, -1])
    total = round(float(sums.real("amount").sum()), 2)
    return Reading(sums, Ledger({}, len(raw), len(raw), {}, total, {}, len(sums), (first, last), last, None, "0"))
