"""Rows that are already in memory: a pandas or Polars frame, or a sheet."""

from collections.abc import Iterator
from typing import Any

import polars as pl
import xxhash

from segment.errors import InputError
from segment.ingest import limits
from segment.ingest.cells import text
from segment.ingest.tables.header import unique_names
from segment.ingest.tables.table import Table, batch_rows

SAMPLE_RUNS, RUN_ROWS = 16, 2_000


class Frame(Table):
    def __init__(self, frame: pl.DataFrame, name: str = "the frame", first_row: int = 1) -> None:
        limits.check(name, frame.width, limits.COLUMNS, "columns")
        self.name, self.first_row, self.headers = name, first_row, unique_names(frame.columns)
        self.frame = (
            frame
            if self.headers == frame.columns
            else frame.rename(dict(zip(frame.columns, self.headers, strict=True)))
        )
        self.size = frame.height * frame.width * 8

    def frames(self) -> Iterator[pl.DataFrame]:
        return self.frame.iter_slices(batch_rows(self.frame.width))

    def sample(self) -> pl.DataFrame:
        step = len(self.frame) // SAMPLE_RUNS
        if step <= RUN_ROWS:
            return self.frame
        return pl.concat(self.frame.slice(run * step, RUN_ROWS) for run in range(SAMPLE_RUNS))

    def fingerprint(self) -> str:
        digest = xxhash.xxh3_128(repr(self.headers).encode())
        for frame in self.frames():
            odd = [text(frame[name]) for name, kind in frame.schema.items() if kind in (pl.Object, pl.Categorical)]
            digest.update((frame.with_columns(odd) if odd else frame).hash_rows().to_numpy().tobytes())
        return digest.hexdigest()


def to_polars(source: Any) -> pl.DataFrame:
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return source.collect() if isinstance(source, pl.LazyFrame) else source
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        return _from_pandas(source)
    if hasattr(source, "__arrow_c_stream__"):
        return pl.DataFrame(source)
    raise InputError(f"Segment reads paths and pandas or Polars frames, not a {type(source).__name__}.")


def _from_pandas(frame: Any) -> pl.DataFrame:
    index = frame.index
    columns = [(name, index.get_level_values(name).to_series()) for name in index.names if name not in (None, *frame)]
    if index.names == [None] and index.dtype.kind == "M":
        columns.append(("timestamp", index.to_series()))
    columns += frame.items()
    names = unique_names([" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name, _ in columns])
    return pl.DataFrame([_column(values).alias(name) for name, (_, values) in zip(names, columns, strict=True)])


def _column(values: Any) -> pl.Series:
    """Python objects may be of mixed kinds or offsets, and Polars knows no fixed offsets: those go through text."""
    if values.dtype != object and not values.dtype.name.startswith(("period", "interval")):
        try:
            return pl.from_pandas(values)
        except pl.exceptions.PolarsError, TypeError, ValueError:
            pass
    return pl.Series([cell_text(cell) for cell in values.astype(object).where(values.notna(), None)], dtype=pl.String)


def cell_text(cell: Any) -> str | None:
    if isinstance(cell, float):
        return str(cell).removesuffix(".0")
    return None if cell is None else str(cell)
