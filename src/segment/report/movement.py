"""Who moved between segments since the last assignments."""

from dataclasses import dataclass

import polars as pl

from segment.result import Result

WIDEST_TABLE = 12
LISTED = 5


@dataclass(frozen=True)
class Move:
    before: int | None  # None for a customer who is new
    now: int | None  # None for one who is no longer in the export
    customers: int
    sales: float | None


@dataclass(frozen=True)
class Movement:
    rows: list[int | None]
    columns: list[int | None]
    cells: dict[tuple[int | None, int | None], Move]
    has_sales: bool

    @property
    def largest(self) -> list[Move]:
        """From one segment to another."""
        moves = [move for pair, move in self.cells.items() if None not in pair and move.before != move.now]
        return sorted(moves, key=lambda move: -move.customers)[: LISTED if self.fits_a_table else 4 * LISTED]

    def share_of_row(self, move: Move, measure: str) -> float:
        total = sum(abs(getattr(each, measure) or 0) for each in self.cells.values() if each.before == move.before)
        return max(0, getattr(move, measure)) / (total or 1)

    @property
    def fits_a_table(self) -> bool:
        return max(len(self.rows), len(self.columns)) <= WIDEST_TABLE + 1


def movement(result: Result) -> Movement | None:
    if result.movement is None:
        return None
    table = pl.from_pandas(result.movement[["from_segment", "to_segment", "customers", "sales"]])
    moves = [Move(*row) for row in table.rows()]
    rows, columns = (table[name].unique().sort(nulls_last=True).to_list() for name in ("from_segment", "to_segment"))
    return Movement(
        rows,
        columns,
        {(move.before, move.now): move for move in moves},
        any(move.sales is not None for move in moves),
    )
