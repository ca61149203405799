"""The categories or payment methods that a model knows."""

import zlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from segment.features.counting import column_totals
from segment.sums import Tally, name_key

POOLED = "(all others)"


@dataclass(frozen=True)
class Vocabulary:
    """The most widely bought values each have a column; the rest, if any, share a last one."""

    names: list[str]
    pooled_hashes: np.ndarray  # enough to tell a new value from a rare one, in little room

    @classmethod
    def fit(cls, tally: Tally, most: int, buyers: np.ndarray | None = None) -> Vocabulary:
        buyers = column_totals(tally.counts)[1][0] if buyers is None else buyers
        widest = np.sort(np.argsort(-buyers, kind="stable")[: min(most, np.count_nonzero(buyers))])
        rare = tally.names.gather(np.setdiff1d(np.flatnonzero(buyers), widest))
        return cls(tally.names.gather(widest).to_list(), np.unique(_hashes(rare)))

    @property
    def pooled(self) -> bool:
        return len(self.pooled_hashes) > 0

    @property
    def columns(self) -> list[str]:
        return [*self.names, POOLED] if self.pooled else self.names

    def positions(self, names: pl.Series) -> np.ndarray:
        """Each name's column, or -1. Where the rest are pooled, a new value joins them."""
        other = len(self.names) if self.pooled else -1
        keys, known = names.to_list(), {name: position for position, name in enumerate(self.names)}
        if not known.keys() >= set(keys):
            keys, known = name_key(names).to_list(), self._position
        return np.array([known.get(key, other) for key in keys], dtype=np.int32)

    def counts(self, tally: Tally | None, customers: int) -> csr_array:
        """The tally in this vocabulary's columns."""
        if tally is None:
            return csr_array((customers, len(self.columns)))
        if tally.names.to_list() == self.columns:
            return tally.counts
        positions = self.positions(tally.names)
        known = np.flatnonzero(positions >= 0).astype(np.int32)
        shape = (len(positions), len(self.columns))
        counts = tally.counts @ csr_array((np.ones(len(known), np.int32), (known, positions[known])), shape=shape)
        counts.sort_indices()
        return counts

    def unseen(self, tally: Tally) -> dict[str, int]:
        """The lines of each value that the training data lacked, the most bought first."""
        positions = self.positions(tally.names)
        new = np.flatnonzero((positions < 0) | (positions == len(self.names)))
        if not len(new):
            return {}
        new = new[~np.isin(_hashes(tally.names.gather(new)), self.pooled_hashes)]
        lines = column_totals(tally.counts)[0][0]
        new = new[np.argsort(-lines[new], kind="stable")]
        return {name: int(count) for name, count in zip(tally.names.gather(new), lines[new], strict=True) if count}

    @cached_property
    def _position(self) -> dict[str, int]:
        return {key: position for position, key in enumerate(name_key(pl.Series(self.names, dtype=pl.String)))}


def _hashes(names: pl.Series) -> np.ndarray:
    return np.array([zlib.crc32(key.encode()) for key in name_key(names)] if len(names) else [], dtype=np.uint32)
