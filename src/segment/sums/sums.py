"""The shape of the sums. Values are whole numbers held in floats, so adding them in any order gives the same bits."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from segment.sums import visits
from segment.sums.sample import Sample

UNIT = 1e6  # fractions are stored in millionths


@dataclass(frozen=True)
class Tally:
    """Customers by named values, such as lines bought in each category."""

    names: pl.Series
    counts: csr_array


@dataclass(frozen=True)
class Sums:
    """A row per customer, in the order of their ids.

    `totals`, as far as the lines allow: the counts `lines`, `purchases`, `discounted` and `timed`, and in millionths
    `amount`, `returned`, `saved`, `discount`, `log_price`, `sin` and `cos`. A ready table's columns stand as given.
    `tallies`, of purchases: `category`, `payment`, `store`, `hour`, and in millionths `payment_discount`.
    """

    customers: pl.Series
    columns: frozenset[str]  # the columns that the lines had
    totals: dict[str, np.ndarray]
    tallies: dict[str, Tally]
    category_log_price: np.ndarray  # in millionths, in the order of tallies["category"].names
    visit_keys: np.ndarray
    sample: Sample

    def __len__(self) -> int:
        return len(self.customers)

    def real(self, name: str) -> np.ndarray:
        """A total that is stored in millionths, in its own unit."""
        return self.totals[name] / UNIT

    @cached_property
    def visit_bounds(self) -> np.ndarray:
        """Where each customer's visits start in `visit_keys`, and where the last one's end."""
        return visits.bounds(self.visit_keys, len(self))

    @cached_property
    def visits(self) -> np.ndarray:
        return np.diff(self.visit_bounds)

    @cached_property
    def visit_days(self) -> csr_array:
        """Customers by days since 1970, with a one for each visit, in order of day."""
        return visits.by_day(self.visit_keys, self.visit_bounds)
