"""What every kind of input offers to the rest of reading."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path

import polars as pl
import xxhash

ROW = "\0row"  # the row's number as a spreadsheet shows it
OVERFLOW = "\0overflow"  # not null where a row does not fit under the headers
BATCH_ROWS = 250_000
BATCH_CELLS = 8_000_000


class Table(ABC):
    """A picklable description of rows, which can be read any number of times."""

    name: str
    headers: list[str]
    path: Path | None = None
    size: int = 0  # in bytes, roughly
    first_row: int = 1
    separator = ""
    encoding: str | None = None
    typed_numbers = False  # its numbers were written by a program, with a decimal point

    @abstractmethod
    def frames(self) -> Iterator[pl.DataFrame]:
        """The rows under `headers`, perhaps with OVERFLOW."""

    def batches(self) -> Iterator[pl.DataFrame]:
        """The same with ROW."""
        row = self.first_row
        for frame in self.frames():
            yield frame if ROW in frame.columns else frame.with_row_index(ROW, row)
            row += len(frame)

    def sample(self) -> pl.DataFrame:
        """The first batch and, where that is cheap, runs of rows from further on."""
        return next(self.frames(), pl.DataFrame(schema=dict.fromkeys(self.headers, pl.String)))

    def split(self, size: int) -> list[Table]:
        """Runs of rows of about `size` bytes. All but the first number their rows from zero."""
        return [self]

    def fingerprint(self) -> str:
        assert self.path
        digest = xxhash.xxh3_128()
        with self.path.open("rb") as file:
            while chunk := file.read(2**20):
                digest.update(chunk)
        return digest.hexdigest()


def batch_rows(columns: int) -> int:
    return min(BATCH_ROWS, BATCH_CELLS // max(columns, 1))
