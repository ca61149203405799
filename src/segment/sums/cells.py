"""A sparse table of counts that is filled by sorting."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

COLUMN_BITS, WEIGHT_BITS = 19, 20
HEAVIEST, LAST_COLUMN = 2**WEIGHT_BITS - 1, 2**COLUMN_BITS - 1
PENDING_ENTRIES = 8_000_000
STEP = 2**16  # entries worked on at once; fresh memory for whole copies would cost more than the work


class Cells:
    """Entries are 64-bit keys (row, column, weight). Those of one cell are added up whenever the room runs out."""

    def __init__(self, kind: type) -> None:
        self._kind = kind
        self._keys, self._count = np.empty(0, np.uint64), 0

    def add(self, rows: np.ndarray, columns: np.ndarray, weights: np.ndarray | None = None) -> None:
        """Weights are whole and not negative."""
        for start in range(0, len(rows), 4 * STEP):
            part = slice(start, start + 4 * STEP)
            cells = (rows[part].astype(np.int64, copy=False) << COLUMN_BITS | columns[part]).view(np.uint64)
            if weights is None:  # the lines of one visit mostly share their store, hour and payment
                starts = run_starts(cells)
                keys = _packed(cells[starts], np.diff(starts, append=len(cells)).view(np.uint64))
            else:
                keys = _packed(cells, weights[part].astype(np.uint64))
            self._make_room(len(keys))
            self._append(keys)

    def table(self, new_rows: np.ndarray, new_columns: np.ndarray) -> csr_array:
        """The table with its rows and columns renumbered. Call it once, last."""
        row_keys = new_rows.astype(np.uint64) << COLUMN_BITS + WEIGHT_BITS
        column_keys = new_columns.astype(np.uint64) << WEIGHT_BITS
        for start in range(0, self._count, STEP):
            keys = self._keys[start : min(start + STEP, self._count)]
            cells = (keys >> WEIGHT_BITS).view(np.int64)
            keys[:] = keys & HEAVIEST | row_keys[cells >> COLUMN_BITS] | column_keys[cells & LAST_COLUMN]
        data: np.ndarray = np.empty(self._count, self._kind)
        columns = np.empty(self._count, np.int32)
        ends, done = np.zeros(len(new_rows) + 1, np.int32), 0
        for cells, weights in self._added_up():
            data[done : done + len(cells)], columns[done : done + len(cells)] = weights, cells & LAST_COLUMN
            rows = (cells >> COLUMN_BITS).view(np.int64)
            ends[rows[0] + 1 : rows[-1] + 2] += np.bincount(rows - rows[0])
            done += len(cells)
        np.cumsum(ends, out=ends)
        return csr_array((data[:done], columns[:done], ends), shape=(len(new_rows), len(new_columns)))

    def _make_room(self, more: int) -> None:
        if self._count + more <= len(self._keys):
            return
        if self._count:
            steps, self._count = self._added_up(), 0
            for cells, weights in steps:
                self._append(_packed(cells, weights))  # never more keys than were read, so never ahead of them
        size = max(2 * self._count + more, PENDING_ENTRIES if self._count or more > STEP // 8 else STEP)
        if size > len(self._keys):
            kept, self._keys, self._count = self._keys[: self._count], np.empty(size, np.uint64), 0
            self._append(kept)

    def _append(self, keys: np.ndarray) -> None:
        self._keys[self._count : self._count + len(keys)] = keys
        self._count += len(keys)

    def _added_up(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        self._keys[: self._count].sort()
        return _totals(self._keys[: self._count])


def _totals(keys: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The cells of sorted keys with their whole weights, a step at a time."""
    while len(keys):
        end = np.searchsorted(keys, keys[:STEP][-1] | HEAVIEST, side="right")
        cells, running, keys = keys[:end] >> WEIGHT_BITS, np.cumsum(keys[:end] & HEAVIEST), keys[end:]
        lasts = np.append(run_starts(cells)[1:], end) - 1
        weights = running[lasts]
        weights[1:] -= running[lasts[:-1]]
        yield cells[lasts], weights


def _packed(cells: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A weight that does not fit in one key takes several."""
    if weights.max(initial=0) <= HEAVIEST:
        return cells << WEIGHT_BITS | weights
    full = (np.maximum(weights, 1) - 1) // HEAVIEST
    rest = cells << WEIGHT_BITS | weights - full * HEAVIEST
    return np.concatenate([rest, np.repeat(cells << WEIGHT_BITS | HEAVIEST, full.view(np.int64))])


def run_starts(values: np.ndarray) -> np.ndarray:
    """Where each run of equal values begins."""
    is_start = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=is_start[1:])
    return np.flatnonzero(is_start)
