"""A table of customers that has no ids, with its row numbers in their place."""

from collections.abc import Iterator

import polars as pl

from segment.ingest.tables.table import ROW, Table

HEADER = "customer number (row)"


class Numbered(Table):
    def __init__(self, table: Table) -> None:
        self._table, self.headers = table, [*table.headers, HEADER]
        self.name, self.size = table.name, table.size
        self.separator, self.typed_numbers = table.separator, table.typed_numbers

    def frames(self) -> Iterator[pl.DataFrame]:
        number = pl.when(pl.any_horizontal(pl.exclude(ROW).is_not_null())).then(pl.col(ROW)).alias(HEADER)
        return (batch.with_columns(number) for batch in self._table.batches())

    def fingerprint(self) -> str:
        return self._table.fingerprint()
