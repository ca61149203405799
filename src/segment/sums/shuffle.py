"""A shop without kinds of customer: the same visits, dealt to customers at random."""

import polars as pl

from segment.sums.accumulator import sum_lines
from segment.sums.sums import Sums

MAX_LINES = 100_000


def shuffled(sums: Sums, seed: int) -> Sums | None:
    """Made from the sampled histories; None without them. Each customer keeps their number of visits."""
    lines = sums.sample.lines()
    if lines.is_empty():
        return None
    if len(lines) > MAX_LINES:
        places = lines["customer"].hash()
        lines = lines.filter(places <= places.sort()[MAX_LINES])
    keys = [name for name in ("customer", "day", "transaction") if name in lines.columns]
    # Hashes of content, unlike random draws, do not depend on the order of lines.
    lines = lines.with_columns(visit=pl.struct(keys if len(keys) > 1 else lines.columns).hash(seed))
    dealt = lines.select("visit", "customer").unique().select(pl.col("visit").sort(), pl.col("customer").sort())
    return sum_lines([lines.drop("customer").join(dealt, "visit").drop("visit")], keep_sample=False)
