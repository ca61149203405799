"""Column totals of a large sparse table, several times quicker than SciPy's sums and products."""

import numpy as np
from scipy.sparse import csr_array

BLOCK_ROWS = 16_384


def column_totals(counts: csr_array, groups: np.ndarray | None = None, size: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """For each of `size` groups of rows and each column: the sum, and the number of rows that have any."""
    rows, width = counts.shape
    sums, holders = np.zeros(size * width), np.zeros(size * width, np.int64)
    step = max(BLOCK_ROWS, size * width // 4)
    for start in range(0, rows, step):
        bounds = counts.indptr[start : start + step + 1]
        cells = slice(bounds[0], bounds[-1])
        keys = counts.indices[cells].astype(np.intp)
        if groups is not None:
            keys += np.repeat(groups[start : start + step] * width, np.diff(bounds))
        sums += np.bincount(keys, counts.data[cells], len(sums))
        holders += np.bincount(keys, minlength=len(sums))
    return sums.reshape(size, width), holders.reshape(size, width)
