"""Columns as text, and a reading of each distinct cell."""

from collections.abc import Callable
from typing import Any

import polars as pl


def text(column: pl.Series) -> pl.Series:
    """Any column as text. A whole number has no decimals, although pandas holds ids with gaps as floats."""
    kind = column.dtype
    if kind == pl.String:
        return column
    if kind.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if kind == pl.Binary:
        return column.bin.encode("hex")
    if kind.is_nested() or kind in (pl.Object, pl.Duration):
        return pl.Series(column.name, [None if cell is None else str(cell) for cell in column.to_list()], pl.String)
    return column.cast(pl.String)


def trimmed(column: pl.Series) -> pl.Series:
    """Text without surrounding spaces, and null where nothing is left."""
    if column.dtype.is_numeric():
        return text(column)
    column = text(column)
    smallest = column.min()
    # Two cheap looks spare most columns the copy.
    if smallest is None or (str(smallest) > " ~" and not column.str.ends_with(" ").any()):
        return column
    column = column.str.strip_chars(" \t\r\n\0\xa0\u3000")
    return column.set(column == "", None)


def each_distinct(column: pl.Series, reading: Callable[[str], Any], kind: Any) -> pl.Series:
    """`reading` of every cell that is not null, worked out once for each distinct cell."""
    distinct = column.drop_nulls().unique()
    values = pl.Series([reading(cell) for cell in distinct.to_list()], dtype=kind)
    return column.replace_strict(distinct, values, default=None, return_dtype=kind)
