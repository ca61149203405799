"""Lasting numbers for texts."""

import numpy as np
import polars as pl

FIRST_TEXTS = 4_000
SEED = 0x5E6  # not the hash that samples are chosen by, whose values would crowd one end of the table


class Dictionary:
    """An open-addressing table of 64-bit hashes, several times quicker than a cast to Categorical.

    Two of a million texts share a hash once in 37 million inputs.
    """

    def __init__(self) -> None:
        self._hashes, self._codes = np.zeros(64, np.uint64), np.zeros(64, np.int32)
        self._texts: list[pl.Series] = []
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def codes(self, texts: pl.Series) -> np.ndarray:
        if not self._count and len(texts) > FIRST_TEXTS:
            self.codes(texts.gather_every(len(texts) // FIRST_TEXTS + 1))  # then most are known, and cheap
        hashes = np.maximum(texts.hash(seed=SEED).to_numpy(), 1)  # zero marks a free slot
        slots, unknown = self._slots(hashes)
        if len(unknown):
            if 2 * (self._count + len(unknown)) > len(self._hashes):
                self._grow(3 * (self._count + len(unknown)))
                slots = self._slots(hashes)[0]
            slots[unknown] = self._claim(hashes[unknown])
            self._codes[slots[unknown]] = unknown
            new = unknown[self._codes[slots[unknown]] == unknown]  # one row for each new text
            self._codes[slots[new]] = np.arange(self._count, self._count + len(new))
            self._count += len(new)
            self._texts.append(texts.gather(new) + "")  # a copy, or long texts would keep their batch alive
        return self._codes.take(slots)

    def texts(self) -> pl.Series:
        return pl.concat(self._texts, rechunk=True) if self._texts else pl.Series(dtype=pl.String)

    def _slots(self, hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where each hash stands, or else the first free slot on its way, and the rows for which that is so."""
        last = len(self._hashes) - 1
        slots = (hashes >> np.uint64(64 - last.bit_length())).view(np.int64)
        found = self._hashes.take(slots)
        rows = np.flatnonzero(found != hashes)
        found, unknown = found[rows], [rows[:0]]
        while len(rows):
            unknown.append(rows.compress(found == 0))
            rows = rows.compress(found != 0)
            slots[rows] = further = (slots[rows] + 1) & last
            found = self._hashes.take(further)
            is_other = found != hashes[rows]
            rows, found = rows.compress(is_other), found.compress(is_other)
        return slots, np.concatenate(unknown)

    def _claim(self, hashes: np.ndarray) -> np.ndarray:
        slots, rows = np.empty(len(hashes), np.int64), np.arange(len(hashes))
        while len(rows):  # of several that want one slot, one gets it and the others look further
            slots[rows] = self._slots(hashes[rows])[0]
            self._hashes[slots[rows]] = hashes[rows]
            rows = rows[self._hashes[slots[rows]] != hashes[rows]]
        return slots

    def _grow(self, size: int) -> None:
        used = np.flatnonzero(self._hashes)
        hashes, codes, size = self._hashes[used], self._codes[used], 1 << size.bit_length()
        self._hashes, self._codes = np.zeros(size, np.uint64), np.zeros(size, np.int32)
        self._codes[self._claim(hashes)] = codes
