"""A visit as one 64-bit key (customer row, day, receipt), so that sorting alone counts distinct visits."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from segment.schemas.lines import FIRST_DAY, LAST_DAY

RECEIPT_BITS, DAY_BITS = 24, 15
ROW_SHIFT = RECEIPT_BITS + DAY_BITS
MAX_CUSTOMERS = 2 ** (64 - ROW_SHIFT) - 1


def keys(rows: np.ndarray, lines: pl.DataFrame) -> np.ndarray:
    """One receipt on one day is a visit; with no receipt numbers, a day is; with neither, all lines are one."""
    whole, dated = rows.astype(np.uint64) << ROW_SHIFT, "day" in lines.columns
    if dated:
        whole |= (lines["day"].to_numpy() - FIRST_DAY).astype(np.uint64) << RECEIPT_BITS
    if "transaction" in lines.columns:
        whole |= lines["transaction"].hash().to_numpy() >> 64 - (RECEIPT_BITS if dated else ROW_SHIFT)
    return whole


def distinct(keys: np.ndarray) -> np.ndarray:
    """The sorted distinct keys. Sorts `keys` in place."""
    keys.sort()
    first = np.ones(len(keys), dtype=bool)
    np.not_equal(keys[1:], keys[:-1], out=first[1:])
    return keys.compress(first)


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
