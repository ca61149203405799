"""Write CSV that a spreadsheet opens without running any of it."""

from pathlib import Path
from typing import IO

import polars as pl

FORMULA = r"^('*(?:\s*[=+\-@＝＋－＠]|[\t\r]))"  # also after apostrophes, so that guarding can be undone
NUMBER = r"^-\d+([.,]\d+)*$"


def as_text(frame: pl.DataFrame) -> pl.DataFrame:
    """Put an apostrophe before each header and text cell that would run as a formula."""
    texts = [name for name, kind in frame.schema.items() if kind in (pl.String, pl.Categorical, pl.Enum)]
    frame = frame.with_columns(_guarded(frame[name].cast(pl.String)) for name in texts)
    return frame.rename(dict(zip(frame.columns, _guarded(pl.Series(frame.columns, dtype=pl.String)), strict=True)))


def write_csv(frame: pl.DataFrame, target: Path | IO[bytes], include_header: bool = True) -> None:
    as_text(frame).write_csv(target, include_header=include_header)


def unguarded(cells: pl.Expr) -> pl.Expr:
    """Text as it was before `as_text`."""
    return cells.str.replace(f"^'{FORMULA[1:]}", "${1}")


def _guarded(cells: pl.Series) -> pl.Series:
    risky = cells.str.contains(FORMULA).fill_null(False)
    if not risky.any():
        return cells
    return ("'" + cells).zip_with(risky & ~cells.str.contains(NUMBER).fill_null(False), cells).alias(cells.name)
