"""Fill the sheets of a finished workbook with rows, a column at a time.

XlsxWriter takes some microseconds a cell, which is over a minute for a million customers.
"""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

import polars as pl
from xlsxwriter.utility import xl_rowcol_to_cell

LONGEST_CELL = 32_767
CELLS_AT_ONCE = 500_000
# XML's own marks, then what XML cannot hold, in the escapes of ECMA-376.
ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"} | {
    chr(code): f"_x{code:04X}_" for code in (*range(9), *range(11, 32), 0xFFFE, 0xFFFF)
}


@dataclass(frozen=True)
class Rows:
    frame: pl.DataFrame
    styles: list[int]  # each column's cell format, by its index in the workbook
    height: int  # in points


def fill_sheets(workbook: IO[bytes], sheets: list[Rows], path: Path) -> None:
    """Copy a workbook whose sheets hold only a header to `path`, adding the rows."""
    by_part = {f"xl/worksheets/sheet{number}.xml": rows for number, rows in enumerate(sheets, 1)}
    with ZipFile(workbook) as source, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as target:
        for part in source.namelist():
            with target.open(part, "w") as file:
                if part in by_part:
                    _write_sheet(source.read(part), by_part[part], file)
                else:
                    file.write(source.read(part))


def _write_sheet(empty: bytes, rows: Rows, file: IO[bytes]) -> None:
    head, end, tail = empty.partition(b"</sheetData>")
    last = xl_rowcol_to_cell(rows.frame.height, rows.frame.width - 1)
    file.write(re.sub(b"<dimension [^>]*>", f'<dimension ref="A1:{last}"/>'.encode(), head))
    cells = [_cell(pl.nth(n), *column) for n, column in enumerate(zip(rows.frame.dtypes, rows.styles, strict=True))]
    opening = f'<row r="{{}}" ht="{rows.height}" customHeight="1">'
    step = max(1, CELLS_AT_ONCE // rows.frame.width)
    for start in range(0, len(rows.frame), step):
        row = pl.concat_str(pl.format(opening, pl.int_range(pl.len()) + start + 2), *cells, pl.lit("</row>"))
        file.write(rows.frame.slice(start, step).select(row.str.join("")).item().encode())
    file.write(end + tail)


def _cell(values: pl.Expr, kind: pl.DataType, style: int) -> pl.Expr:
    """Text is an inline string, which a spreadsheet never runs or takes for a number."""
    content: pl.Expr
    if kind.is_numeric():
        start, content, end = f'<c s="{style}"><v>', pl.when(values.is_finite()).then(values), "</v></c>"
    else:
        text = values.cast(pl.String).replace("", None).str.slice(0, LONGEST_CELL)
        content = text.str.replace_all("_(x[0-9A-Fa-f]{4})", "_x005F_${1}").str.replace_many(ESCAPES)
        start, end = f'<c s="{style}" t="inlineStr"><is><t xml:space="preserve">', "</t></is></c>"
    return pl.concat_str(pl.lit(start), content, pl.lit(end)).fill_null("<c/>")
