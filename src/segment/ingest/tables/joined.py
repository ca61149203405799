"""A table with columns looked up in another."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from segment.ingest.cells import trimmed
from segment.ingest.tables.table import Table
from segment.sums.dictionary import Dictionary


class Lookup:
    def __init__(self, key: str, keys: pl.Series, rows: pl.DataFrame, fingerprint: str) -> None:
        """`rows` has a row for each of `keys`, which the header `key` refers to."""
        self.key, self.fingerprint, self._codes = key, fingerprint, Dictionary()
        self.rows = rows[np.argsort(self._codes.codes(keys))]

    def find(self, keys: pl.Series) -> pl.DataFrame:
        return self.rows.select(pl.all().gather(pl.Series(self._codes.codes(keys)), null_on_oob=True))


class Joined(Table):
    def __init__(self, table: Table, lookup: Lookup) -> None:
        self._table, self._lookup = table, lookup
        self.name, self.size, self.first_row = table.name, table.size, table.first_row
        self.separator, self.typed_numbers = table.separator, table.typed_numbers
        self.headers = list(dict.fromkeys(table.headers + lookup.rows.columns))

    def frames(self) -> Iterator[pl.DataFrame]:
        return map(self._joined, self._table.frames())

    def sample(self) -> pl.DataFrame:
        return self._joined(self._table.sample())

    def fingerprint(self) -> str:
        return self._table.fingerprint() + self._lookup.fingerprint

    def _joined(self, frame: pl.DataFrame) -> pl.DataFrame:
        return frame.with_columns(self._lookup.find(trimmed(frame[self._lookup.key])))
