"""The result as a workbook, formatted for reading."""

from collections.abc import Iterator
from io import BytesIO
from math import ceil
from pathlib import Path
from typing import Any

import polars as pl
from xlsxwriter import Workbook

from segment.report.sheet_rows import Rows, fill_sheets
from segment.report.words import width
from segment.result import Result

SHEET_ROWS = 1_048_575  # under the header
SHEET_CELLS = 30_000_000  # keeps a wide sheet within the 2 GiB of a plain zip entry
SHEETS = {
    "profiles": "Profiles",
    "affinities": "Bundles",
    "components": "Components",
    "loadings": "Loadings",
    "backtest": "Back-test",
    "movement": "Movement",
    "drift_features": "Drift",
}
HEADERS = {
    "a_only": "Buy only A",
    "b_only": "Buy only B",
    "category_a": "Category A",
    "category_b": "Category B",
    "lift_low": "Lift at least",
    "rfm": "RFM",
    "psi": "PSI",
}
NARROWEST, WIDEST = 11, 56
HEADER = {"bold": True, "font_color": "#FFFFFF", "bg_color": "#27496D", "text_wrap": True, "valign": "top"}
DIVERGING = {
    "type": "3_color_scale",
    **{f"{end}_type": "num" for end in ("min", "mid", "max")},
    **{"min_value": -1, "mid_value": 0, "max_value": 1},
    **{"min_color": "#E8964F", "mid_color": "#FFFFFF", "max_color": "#6C9FD6"},
}


def write_workbook(result: Result, path: Path) -> None:
    """Customers that one sheet cannot hold go on to "Assignments 2", and so on."""
    empty, sheets = BytesIO(), []
    with Workbook(empty, {"in_memory": True}) as book:
        for name, frame in _sheets(result):
            sheets.append((frame, _lay_out(book, name, frame)))
    fill_sheets(empty, [Rows(frame, [each.xf_index for each in formats]) for frame, formats in sheets], path)


def _sheets(result: Result) -> Iterator[tuple[str, pl.DataFrame]]:
    tables = result.tables()
    for key, name in SHEETS.items():
        if key in tables:
            yield name, pl.from_pandas(tables[key])
    step = min(SHEET_ROWS, SHEET_CELLS // result.segments.width)
    for number, part in enumerate(result.segments.iter_slices(step), 1):
        yield "Assignments" if number == 1 else f"Assignments {number}", part


def _lay_out(book: Workbook, name: str, frame: pl.DataFrame) -> list[Any]:
    """Add the sheet with its header, and return each column's format."""
    sheet, formats, header_lines = book.add_worksheet(name), [], 1
    is_list = name.startswith("Assignments")  # other programs read it, so it keeps the headers of segments.csv
    for n, column in enumerate(frame.head(200).iter_columns()):
        title = column.name if is_list else HEADERS.get(column.name) or _in_words(column.name)
        numeric = column.dtype.is_numeric()
        longest = max(map(width, _as_shown(column)), default=0)
        size = min(WIDEST, max(NARROWEST, 1.1 * longest + 2, min(width(title) + 4, 18)))
        header_lines = max(header_lines, ceil(width(title) / (size - 4)))
        style: dict[str, Any] = {"num_format": _number_format(name, column), "valign": "top"}
        if not numeric:
            style |= {"indent": 1, "align": "left", "text_wrap": not is_list, "quote_prefix": True}
        formats.append(book.add_format(style))
        sheet.set_column(n, n, size, formats[-1])
        sheet.write_string(
            0, n, title, book.add_format(HEADER | {"align": "right" if numeric else "left", "indent": int(not numeric)})
        )
    sheet.set_row(0, 15 * min(header_lines, 4) + 18)  # and a line for the filter's buttons
    sheet.freeze_panes(1, 2 if name in ("Profiles", "Bundles", "Components") else 1)
    sheet.autofilter(0, 0, len(frame), frame.width - 1)
    sheet.repeat_rows(0)
    sheet.set_landscape()
    if name == "Loadings":
        sheet.conditional_format(1, 1, len(frame), frame.width - 1, DIVERGING)
    return formats


def _in_words(header: str) -> str:
    return header[0].upper() + header[1:].replace("_", " ") if header.isidentifier() and header.islower() else header


def _as_shown(column: pl.Series) -> list[str]:
    return [f"{value:,.2f}" if column.dtype.is_numeric() else str(value)[:WIDEST] for value in column.drop_nulls()]


def _number_format(sheet: str, column: pl.Series) -> str:
    if not column.dtype.is_numeric():
        return "@"
    if column.dtype.is_integer():
        return "#,##0"
    if sheet == "Back-test" or (column.name.isidentifier() and column.name.endswith(("_share", "_rate"))):
        return "0.0%"
    return "#,##0.00"
