"""Who moved between segments since the last assignments."""

from dataclasses import dataclass

import polars as pl

from segment.result import Result

WIDEST_TABLE = 12
LISTED = 8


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
    row_customers: dict[int | None, int]
    largest: list[Move]  # from one segment to another
    has_sales: bool

    @property
    def fits_a_table(self) -> bool:
        return max(len(self.rows), len(self.columns)) <= WIDEST_TABLE + 1


def movement(result: Result) -> Movement | None:
    if result.movement is None:
        return None
    table = pl.from_pandas(result.movement[["from_segment", "to_segment", "customers", "sales"]])
    moves = [Move(*row) for row in table.rows()]
    between = [move for move in moves if None not in (move.before, move.now) and move.before != move.now]
    between.sort(key=lambda move: -move.customers)
    rows, columns = (table[name].unique().sort(nulls_last=True).to_list() for name in ("from_segment", "to_segment"))
    movement = Movement(
        rows,
        columns,
        {(move.before, move.now): move for move in moves},
        dict(table.group_by("from_segment").agg(pl.col("customers").sum()).rows()),
        between,
        any(move.sales is not None for move in moves),
    )
    del between[LISTED if movement.fits_a_table else 3 * LISTED :]
    return movement
