"""Where the rows of one table went."""

from collections import Counter
from dataclasses import dataclass, field

from segment.ingest.evidence import Evidence
from segment.ingest.spool import Spool
from segment.ingest.tables import ROW

REASON = "\0reason"
COUNTERS = ("set_aside", "millionths_aside", "rows_by_day", "currencies", "evidence")


@dataclass
class Account:
    fingerprint: str = ""
    rows_read: int = 0
    noise_rows: int = 0
    next_row: int = 0
    span: tuple[int, int] | None = None  # the first and last day of the readable sales, whatever the window
    set_aside: Counter[str] = field(default_factory=Counter)
    millionths_aside: Counter[str] = field(default_factory=Counter)
    rows_by_day: Counter[int] = field(default_factory=Counter)
    currencies: Counter[str] = field(default_factory=Counter)
    evidence: Evidence = field(default_factory=Counter)
    rejected: Spool = field(default_factory=Spool)  # ROW, REASON and the cells
    keys: Spool = field(default_factory=Spool)  # `day` and `key` of each row used, where other tables may repeat it

    def cover(self, first: int, last: int) -> None:
        self.span = (min(first, self.span[0]), max(last, self.span[1])) if self.span else (first, last)

    def extend(self, later: Account) -> None:
        """Add the account of the table's next rows, which were numbered from zero."""
        for frame in later.rejected.frames():
            self.rejected.add(frame.with_columns(frame[ROW] + self.next_row))
        self.keys.extend(later.keys.chunks())
        self.next_row += later.next_row
        self.add_counts(later)

    def add_counts(self, other: Account) -> None:
        self.rows_read += other.rows_read
        self.noise_rows += other.noise_rows
        if other.span:
            self.cover(*other.span)
        for name in COUNTERS:
            getattr(self, name).update(getattr(other, name))
