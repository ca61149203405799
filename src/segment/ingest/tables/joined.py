"""A table with columns looked up in another."""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from segment.ingest.cells import trimmed
from segment.ingest.tables.table import Table


class Lookup(NamedTuple):
    key: str
    rows: pl.DataFrame  # one for each key
    fingerprint: str


class Joined(Table):
    def __init__(self, table: Table, lookup: Lookup) -> None:
        self._table, self._lookup = table, lookup
        self.name, self.size, self.first_row = table.name, table.size, table.first_row
        self.separator, self.typed_numbers = table.separator, table.typed_numbers
        self.headers = table.headers + lookup.rows.drop(lookup.key).columns

    def frames(self) -> Iterator[pl.DataFrame]:
        return map(self._joined, self._table.frames())

    def sample(self) -> pl.DataFrame:
        return self._joined(self._table.sample())

    def fingerprint(self) -> str:
        return self._table.fingerprint() + self._lookup.fingerprint

    def _joined(self, frame: pl.DataFrame) -> pl.DataFrame:
        key, rows, _ = self._lookup
        found = trimmed(frame[key]).to_frame(key).join(rows, on=key, how="left", maintain_order="left")
        return frame.hstack(found.drop(key))
