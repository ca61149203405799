"""The result as a workbook."""

from pathlib import Path

import pandas as pd

from segment.result import Result


def write_workbook(result: Result, path: Path) -> None:
    options = {"strings_to_formulas": False, "strings_to_urls": False}
    with pd.ExcelWriter(path, engine="xlsxwriter", engine_kwargs={"options": options}) as book:
        for name, table in (result.tables() | {"assignments": result.segments.to_pandas()}).items():
            table.to_excel(book, sheet_name=name, index=False)
