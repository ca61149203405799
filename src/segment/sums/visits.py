"""A visit as one 64-bit key (customer row, day, receipt), so that sorting alone counts distinct visits."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from segment.schemas.lines import FIRST_DAY, LAST_DAY

RECEIPT_BITS, DAY_BITS = 24, 15
ROW_SHIFT = RECEIPT_BITS + DAY_BITS
MAX_CUSTOMERS = 2 ** (64 - ROW_SHIFT) - 1


def key(columns: frozenset[str]) -> pl.Expr:
    """One receipt on one day is a visit; with no receipt numbers, a day is; with neither, all lines are one."""
    whole = pl.col("row").cast(pl.UInt64) * 2**ROW_SHIFT
    if "day" in columns:
        whole += (pl.col("day") - FIRST_DAY).cast(pl.UInt64) * 2**RECEIPT_BITS
    if "transaction" in columns:
        whole += pl.col("transaction").hash() & 2 ** (RECEIPT_BITS if "day" in columns else ROW_SHIFT) - 1
    return whole


def distinct(keys: np.ndarray) -> np.ndarray:
    """The sorted distinct keys. Sorts `keys` in place."""
    keys.sort()
    first = np.ones(len(keys), dtype=bool)
    np.not_equal(keys[1:], keys[:-1], out=first[1:])
    return keys[first]


def moved(keys: np.ndarray, new_rows: np.ndarray) -> np.ndarray:
    """The same visits, with each customer's row replaced by `new_rows[row]`."""
    result = (new_rows.astype(np.uint64) << np.uint64(ROW_SHIFT))[(keys >> np.uint64(ROW_SHIFT)).view(np.int64)]
    result |= keys & np.uint64(2**ROW_SHIFT - 1)
    return result


def bounds(keys: np.ndarray, customers: int) -> np.ndarray:
    return np.searchsorted(keys, np.arange(customers + 1, dtype=np.uint64) << np.uint64(ROW_SHIFT))


def by_day(keys: np.ndarray, starts: np.ndarray) -> csr_array:
    days = (keys >> np.uint64(RECEIPT_BITS)).astype(np.int32)
    days &= 2**DAY_BITS - 1
    days += FIRST_DAY
    ones = np.ones(len(keys), dtype=np.float32)
    return csr_array((ones, days, starts.astype(np.int32)), shape=(len(starts) - 1, LAST_DAY + 1))
