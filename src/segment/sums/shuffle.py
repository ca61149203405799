"""A shop without kinds of customer: the same visits, dealt to customers at random."""

import polars as pl

from segment.sums.accumulator import sum_lines
from segment.sums.sums import Sums

MAX_LINES = 200_000


def shuffled(sums: Sums, seed: int) -> Sums | None:
    """Made from the sampled histories; None without them."""
    lines = sums.sample.lines()
    if lines.is_empty():
        return None
    lines = lines.filter(pl.col("customer").hash() % (len(lines) // MAX_LINES + 1) == 0)
    visit = [name for name in ("customer", "day", "transaction") if name in lines.columns]
    # Hashes of content, unlike random draws, do not depend on the order of lines.
    dealt = pl.struct(visit if len(visit) > 1 else lines.columns).hash(seed) % lines["customer"].n_unique()
    return sum_lines([lines.with_columns(customer=dealt.cast(pl.String))], keep_sample=False) if len(lines) else None
