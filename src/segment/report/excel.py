"""The result as a workbook, formatted for reading."""

from collections.abc import Callable, Iterator
from functools import cache
from io import BytesIO
from math import ceil
from pathlib import Path
from typing import Any

import polars as pl
from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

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
NARROWEST, WIDEST = 11, 90  # letters
LINE = 15  # points
HEADER = {"bold": True, "font_color": "#FFFFFF", "bg_color": "#27496D", "text_wrap": True}
LEFT: dict[str, Any] = {"align": "left", "indent": 1}
DIVERGING = {
    "type": "3_color_scale",
    **{f"{end}_type": "num" for end in ("min", "mid", "max")},
    **{"min_value": -1, "mid_value": 0, "max_value": 1},
    **{"min_color": "#E8964F", "mid_color": "#FFFFFF", "max_color": "#6C9FD6"},
}


def write_workbook(result: Result, path: Path) -> None:
    """Customers that one sheet cannot hold go on to "Assignments 2", and so on."""
    empty = BytesIO()
    with Workbook(empty, {"in_memory": True}) as book:

        @cache  # of equal formats, only the first learns its index
        def styled(**properties: Any) -> Format:
            return book.add_format({"valign": "top", **properties})

        sheets = [(frame, *_lay_out(book.add_worksheet(name), frame, styled)) for name, frame in _sheets(result)]
    rows = [Rows(frame, [each.xf_index for each in formats], height) for frame, formats, height in sheets]
    fill_sheets(empty, rows, path)


def _sheets(result: Result) -> Iterator[tuple[str, pl.DataFrame]]:
    tables, in_words = result.tables(), pl.col(pl.Boolean).replace_strict({True: "yes", False: "no"})
    for key, name in SHEETS.items():
        if key in tables:
            yield name, pl.from_pandas(tables[key]).with_columns(in_words)
    step = min(SHEET_ROWS, SHEET_CELLS // result.segments.width)
    for number, part in enumerate(result.segments.iter_slices(step), 1):
        yield "Assignments" if number == 1 else f"Assignments {number}", part


def _lay_out(sheet: Worksheet, frame: pl.DataFrame, styled: Callable[..., Format]) -> tuple[list[Format], int]:
    """Write the header, and return each column's format and the rows' height."""
    name, formats, header_lines, lines = sheet.get_name(), [], 1, 1
    is_list = name.startswith("Assignments")  # other programs read it, so it keeps the headers of segments.csv
    for n, column in enumerate(frame.head(200).iter_columns()):
        title = column.name if is_list else HEADERS.get(column.name) or _in_words(column.name)
        longest = max(map(width, _as_shown(column)), default=0)
        size = min(WIDEST, max(NARROWEST, 1.1 * longest + 3, min(width(title) + 3, 20)))
        header_lines = max(header_lines, ceil(width(title) / (size - 3)))
        if column.dtype.is_numeric():
            alignment = {"align": "right"}
            formats.append(styled(num_format=_number_format(name, column)))
        else:
            alignment, lines = LEFT, 1 if is_list else max(lines, ceil(longest / (size - 3)))
            formats.append(
                styled(num_format="@" if is_list else "General", text_wrap=not is_list, quote_prefix=True, **LEFT)
            )
        sheet.set_column(n, n, size, formats[-1])
        sheet.write_string(0, n, title, styled(**HEADER, **alignment))
    sheet.set_row(0, LINE * (min(header_lines, 4) + 1))  # and a line for the filter's buttons
    sheet.freeze_panes(1, 2 if name in ("Profiles", "Bundles", "Components") else 1)
    sheet.autofilter(0, 0, len(frame), frame.width - 1)
    sheet.repeat_rows(0)
    sheet.set_landscape()
    if name == "Loadings":
        sheet.conditional_format(1, 1, len(frame), frame.width - 1, DIVERGING)
    return formats, LINE * min(lines, 7) + 1


def _in_words(header: str) -> str:
    return header[0].upper() + header[1:].replace("_", " ") if header.isidentifier() and header.islower() else header


def _as_shown(column: pl.Series) -> list[str]:
    return [f"{value:,.2f}" if column.dtype.is_numeric() else str(value)[:1000] for value in column.drop_nulls()]


def _number_format(sheet: str, column: pl.Series) -> str:
    if column.dtype.is_integer():
        return "#,##0"
    if sheet == "Back-test" or (column.name.isidentifier() and column.name.endswith(("_share", "_rate"))):
        return "0.0%"
    return "#,##0.00"
