"""Parquet files."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from segment.errors import InputError
from segment.ingest import limits
from segment.ingest.tables.frames import RUN_ROWS
from segment.ingest.tables.header import unique_names
from segment.ingest.tables.table import Table, batch_rows

SAMPLE_RUNS = 4


class Parquet(Table):
    path: Path
    typed_numbers = True

    def __init__(self, path: Path, name: str, rows: range | None = None) -> None:
        self.path, self.name = path, name
        try:
            columns = self._scan().collect_schema().names()
            self.rows = rows or range(self._scan().select(pl.len()).collect().item())
        except pl.exceptions.PolarsError as error:
            raise self._damaged(error) from None
        limits.check(name, len(columns), limits.COLUMNS, "columns")
        self.headers = unique_names(columns)
        self.size, self.first_row = len(self.rows) * len(columns) * 8, int(not self.rows.start)

    def frames(self) -> Iterator[pl.DataFrame]:
        step = batch_rows(len(self.headers))
        for start in self.rows[:: 4 * step]:
            yield from self._slice(start, min(4 * step, self.rows.stop - start)).iter_slices(step)

    def sample(self) -> pl.DataFrame:
        step = len(self.rows) // SAMPLE_RUNS
        if step <= 4 * RUN_ROWS:
            return self._slice(0, len(self.rows))
        return pl.concat(self._slice(run * step, 4 * RUN_ROWS) for run in range(SAMPLE_RUNS))

    def split(self, size: int) -> list[Table]:
        step = max(size // (len(self.headers) * 8), 1)
        return [Parquet(self.path, self.name, self.rows[start : start + step]) for start in self.rows[::step]] or [self]

    def _scan(self) -> pl.LazyFrame:
        return pl.scan_parquet(self.path, glob=False, hive_partitioning=False)

    def _slice(self, start: int, length: int) -> pl.DataFrame:
        try:
            frame = self._scan().slice(start, length).collect()
        except (pl.exceptions.PolarsError, OSError) as error:
            raise self._damaged(error) from None
        frame.columns = self.headers
        return frame

    def _damaged(self, error: Exception) -> InputError:
        return InputError(f"{self.name} is a damaged or unfinished Parquet file: {str(error).splitlines()[0]}")
