"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from collections.abc import Collection
from pathlib import Path

import fastexcel
import polars as pl

from segment.errors import InputError
from segment.ingest import limits, vocabulary
from segment.ingest.tables.frames import Frame
from segment.ingest.tables.header import SEARCHED_ROWS, Header, find_header
from segment.ingest.tables.table import Table


def sheets(content: bytes, path: Path, name: str, sheet: str | None, wanted: Collection[str]) -> list[Table]:
    """Every visible sheet that holds a table, or the one named."""
    _check_size(content, name)
    try:
        book = fastexcel.read_excel(content)
        titles = [
            title for title in book.sheet_names if not sheet or vocabulary.plain(title) == vocabulary.plain(sheet)
        ]
        if not titles:
            raise InputError(f"{name} has no sheet {sheet!r}. Its sheets are: {', '.join(book.sheet_names)}.")
        loaded = [book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string") for title in titles]
        found = [(each.name, each.to_polars()) for each in loaded if sheet or each.visible == "visible"]
    except fastexcel.FastExcelError as error:
        cause = str(error).splitlines()[0]
        raise InputError(
            f"{name} cannot be opened as a workbook; is it damaged or locked by a password? {cause}"
        ) from None
    headed = [(title, cells, find_header(cells.head(SEARCHED_ROWS).rows(), wanted, name)) for title, cells in found]
    headed = sorted((each for each in headed if each[2].names), key=lambda each: -each[2].score[0])
    return [_table(path, f"{name} [{title}]" if len(headed) > 1 else name, c, h) for title, c, h in headed]


def _table(path: Path, name: str, cells: pl.DataFrame, header: Header) -> Table:
    rows = cells.slice(header.index + 1).rename(dict(zip(cells.columns, header.names, strict=True)))
    table = Frame(rows, name, header.index + 2)
    table.path, table.typed_numbers = path, True
    return table


def _check_size(content: bytes, name: str) -> None:
    """A sheet is loaded whole, as a full rectangle."""
    if not content.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        limits.check_unpacked(name, len(content), unpacked)
        limits.check(name, unpacked, limits.WORKBOOK_BYTES, "bytes once unpacked", "Save it as CSV.")
        for member in archive.namelist():
            with archive.open(member) as xml:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', xml.read(4096))
            if corner:
                columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(corner[1])))
                limits.check(name, columns * int(corner[2]), limits.SHEET_CELLS, "cells on a sheet", "Save it as CSV.")
