"""A sparse table of counts that is filled by sorting."""

import numpy as np
from scipy.sparse import csr_array

COLUMN_BITS, WEIGHT_BITS = 19, 20
HEAVIEST = 2**WEIGHT_BITS - 1
PENDING_ENTRIES = 7_000_000


class Cells:
    """Entries wait as 64-bit keys (row, column, weight), and are added up a few million at a time."""

    def __init__(self, kind: type) -> None:
        self._kind = kind
        self._table: csr_array | None = None
        self._pending: list[np.ndarray] = []
        self._waiting = 0

    def add(self, rows: np.ndarray, columns: np.ndarray, weights: np.ndarray | None = None) -> None:
        """Weights are whole and not negative."""
        cells = rows.astype(np.uint64)
        cells <<= COLUMN_BITS
        cells |= columns.astype(np.uint64)
        if weights is None:  # the lines of one visit mostly share their store, hour and payment
            starts = run_starts(cells)
            cells, weights = cells[starts], np.diff(starts, append=len(cells))
        weights = weights.astype(np.uint64)
        if weights.max(initial=0) > HEAVIEST:
            full = np.repeat(cells, (weights // HEAVIEST).view(np.int64))
            cells = np.concatenate([cells, full])
            weights = np.concatenate([weights % HEAVIEST, np.full(len(full), HEAVIEST, np.uint64)])
        cells <<= WEIGHT_BITS
        cells |= weights
        self._pending.append(cells)
        self._waiting += len(cells)
        if self._waiting > PENDING_ENTRIES:
            self._table = self._added_up()

    def table(self, shape: tuple[int, int]) -> csr_array:
        """Call it once, last."""
        table = self._added_up(shape[0])
        return csr_array((table.data, table.indices, table.indptr), shape=shape)

    def _added_up(self, height: int = 0) -> csr_array:
        keys = np.concatenate(self._pending or [np.zeros(0, np.uint64)])
        self._pending, self._waiting = [], 0
        keys.sort()
        running = keys & HEAVIEST
        np.cumsum(running, out=running)
        keys >>= WEIGHT_BITS
        is_last = np.ones(len(keys), bool)
        np.not_equal(keys[1:], keys[:-1], out=is_last[:-1])
        running, keys = running.compress(is_last), keys.compress(is_last)
        data = np.empty(len(keys), self._kind)
        data[:1] = running[:1]
        np.subtract(running[1:], running[:-1], out=data[1:], casting="unsafe")
        del running
        columns = keys.astype(np.int32)
        columns &= 2**COLUMN_BITS - 1
        keys >>= COLUMN_BITS
        earlier = self._table
        lengths = np.bincount(keys.view(np.int64), minlength=max(height, 0 if earlier is None else earlier.shape[0]))
        ends = np.concatenate([[0], np.cumsum(lengths)], dtype=np.int32)
        added = csr_array((data, columns, ends), shape=(len(lengths), 2**COLUMN_BITS))
        if earlier is None:
            return added
        earlier.resize(added.shape)
        return earlier + added


def run_starts(values: np.ndarray) -> np.ndarray:
    """Where each run of equal values begins."""
    is_start = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=is_start[1:])
    return np.flatnonzero(is_start)
