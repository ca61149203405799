"""Columns as text, and a reading of each distinct cell."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from segment.sums.dictionary import Dictionary


def text(column: pl.Series) -> pl.Series:
    """Any column as text. A whole number has no decimals, although pandas holds ids with gaps as floats."""
    kind = column.dtype
    if kind == pl.String:
        return column
    if kind.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if isinstance(kind, pl.BaseExtension):
        return text(column.ext.storage())
    if kind == pl.Binary:
        return column.bin.encode("hex")
    if kind.is_nested() or kind in (pl.Object, pl.Duration):
        return pl.Series(column.name, [None if cell is None else str(cell) for cell in column.to_list()], pl.String)
    return column.cast(pl.String)


def trimmed(column: pl.Series, exactly: bool = True) -> pl.Series:
    """Text without surrounding spaces, and null where nothing is left. Unless `exactly`, spaces at the end may stay."""
    if column.dtype.is_numeric():
        return text(column)
    column = text(column)
    smallest = column.min()
    # Two cheap looks spare most columns the copy.
    if smallest is None or (str(smallest) > " ~" and not (exactly and column.str.ends_with(" ").any())):
        return column
    column = column.str.strip_chars(" \t\r\n\0\xa0\u3000")
    return column.set(column == "", None)


def probe(column: pl.Series, count: int) -> list[Any]:
    """At most `count` cells from all over a column."""
    return (
        column if len(column) <= count else column.gather(np.arange(0, len(column), len(column) // count + 1))
    ).to_list()


def distinct_cells(column: pl.Series) -> tuple[pl.Series, np.ndarray]:
    """The distinct cells, null among them, and which of them each row holds."""
    dictionary = Dictionary()
    which = dictionary.codes(column)
    return dictionary.texts(), which


def each_distinct(column: pl.Series, reading: Callable[[str], Any], kind: Any) -> pl.Series:
    """`reading` of every cell that is not null, worked out once for each distinct cell."""
    distinct, which = distinct_cells(column)
    return pl.Series([None if cell is None else reading(cell) for cell in distinct.to_list()], dtype=kind).gather(which)
