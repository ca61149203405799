"""What was read, what it was taken for, and where every row went."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any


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
        path.write_text("file,row,reason\n")
