"""Join spelling variants (case, spaces, full stops) of one category, payment method, store or e-mail address."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from segment.sums.accumulator import NAMED, merge
from segment.sums.sums import Sums, Tally


def name_key(names: pl.Series) -> pl.Series:
    """Equal for spellings of one name."""
    spaced = pl.first().str.normalize("NFKC").str.replace_all(r"\s+", " ")
    return names.to_frame().select(spaced.str.strip_chars(" .").str.to_lowercase()).to_series()


def id_key(ids: pl.Series) -> pl.Series:
    """Equal for spellings of one e-mail address; any other id is its own key."""
    is_address = ids.str.contains("@", literal=True)
    return ids.str.strip_chars().str.to_lowercase().zip_with(is_address, ids) if is_address.any() else ids


def fold_spellings(sums: Sums) -> Sums:
    """The sums with each value under its commonest spelling. Call it last, after all merging."""
    if not len(sums):
        return sums
    customers = _commonest(sums.customers, id_key, sums.totals["lines"][None])
    changed, tallies = not customers.equals(sums.customers), dict(sums.tallies)
    for name in set(NAMED) & set(tallies):
        names = _commonest(tallies[name].names.str.normalize("NFC").str.strip_chars(), name_key, tallies[name].counts)
        changed |= not names.equals(tallies[name].names)
        for tally in {name, f"{name}_discount"} & set(tallies):
            tallies[tally] = Tally(names, tallies[tally].counts)
    return merge([replace(sums, customers=customers, tallies=tallies)]) if changed else sums


def _commonest(texts: pl.Series, key: Callable[[pl.Series], pl.Series], uses: np.ndarray | csr_array) -> pl.Series:
    if len(texts) < 2 or (keys := key(texts)) is texts or keys.n_unique() == len(keys):
        return texts
    spellings = pl.DataFrame({"text": texts.str.strip_chars(), "key": keys, "uses": uses.sum(axis=0)})
    best = pl.col("text").sort_by("uses", "text", descending=[True, False]).first().over("key")
    return spellings.select(best).to_series().alias(texts.name)
