"""What was read, what it was taken for, and where every row went."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl

from segment.ingest.account import REASON
from segment.ingest.cells import text
from segment.ingest.spool import Spool
from segment.ingest.tables import OVERFLOW, ROW
from segment.ingest.tables.header import unique_names
from segment.spreadsheet import write_csv


@dataclass
class Ledger:
    columns: dict[str, str]  # role → header
    rows_read: int
    rows_used: int
    rows_set_aside: dict[str, int]
    amount_used: float | None
    amount_set_aside: dict[str, float]  # by reason, as far as those rows' money is readable
    customers: int
    period: tuple[date, date] | None
    as_of: date | None
    currency: str | None  # as the export writes it
    fingerprint: str  # of the input's content
    files: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # decisions and warnings; never a customer's id or a row's cells
    conventions: dict[str, Any] = field(default_factory=dict)  # plain JSON, for `read(..., hints=)`
    rows_by_day: dict[date, int] = field(default_factory=dict)  # of the rows used
    settled: dict[str, Any] = field(default_factory=dict)  # settings that the rows proved, for `segment init`
    rejected: list[tuple[str, list[str], Spool]] = field(default_factory=list, repr=False, compare=False)  # by table

    def summary(self) -> dict[str, Any]:
        """The keys that `segment check --json` prints."""
        return {
            "columns": self.columns,
            "rows_read": self.rows_read,
            "rows_used": self.rows_used,
            "rows_set_aside": self.rows_set_aside,
            "amount_used": self.amount_used,
            "customers": self.customers,
            "period": self.period and [day.isoformat() for day in self.period],
        }

    def write_rejected(self, path: Path) -> None:
        """Write rejected.csv: file, row number, reason and cells of each row set aside."""
        headers = list(dict.fromkeys(header for _, own, _ in self.rejected for header in own))
        extra = [OVERFLOW] * ("unreadable row" in self.rows_set_aside)
        names = unique_names(["file", "row", "reason", *headers, *["extra cells" for _ in extra]])
        with path.open("wb") as file:
            write_csv(pl.DataFrame(schema=dict.fromkeys(names, pl.String)), file)
            for name, _, spool in self.rejected:
                for rows in spool.frames():
                    blank = pl.repeat(None, len(rows), dtype=pl.String, eager=True)
                    cells = [text(rows.get_column(header, default=blank)) for header in [*headers, *extra]]
                    columns = [blank.fill_null(name), rows[ROW], rows[REASON], *cells]
                    write_csv(pl.DataFrame(dict(zip(names, columns, strict=True))), file, include_header=False)
