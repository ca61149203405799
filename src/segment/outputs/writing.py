"""Write a result's files."""

import json
from pathlib import Path
from typing import Any

import polars as pl

from segment import report, store
from segment.config import Settings
from segment.result import Result
from segment.spreadsheet import write_csv


def write_aggregates(result: Result, folder: Path) -> list[str]:
    """Write the files that name no customer, and return the names of those that MLflow shows."""
    tables = result.tables()
    for name, table in tables.items():
        write_csv(pl.from_pandas(table), folder / f"{name}.csv")
    (folder / "report.html").write_text(report.render(result), "utf-8")
    store.save(result.model, folder / "model")
    return [*(f"{name}.csv" for name in tables), "report.html"]


def write_customer_files(result: Result, settings: Settings, folder: Path) -> None:
    write_csv(result.segments, folder / "segments.csv")
    result.segments.write_parquet(folder / "segments.parquet")
    result.spend.write_parquet(folder / "customers.parquet")
    write_csv(result.odd_customers, folder / "odd_customers.csv")
    result.ledger.write_rejected(folder / "rejected.csv")
    if settings.report.excel:
        from segment.report.excel import write_workbook

        write_workbook(result, folder / "segments.xlsx")


def summary_text(summary: dict[str, Any]) -> str:
    return json.dumps(summary, indent=2, ensure_ascii=False) + "\n"
