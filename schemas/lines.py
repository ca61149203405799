"""A till line after reading: the one shape that every export is turned into."""

import pandera.polars as pa
import polars as pl

MEASURE = "measure:"  # prefix of a ready table's own columns of numbers
FIRST_DAY = 3_652  # 1980-01-01
LAST_DAY = FIRST_DAY + 2**15 - 1  # 2069-09-17; a visit's key has 15 bits for its day
LARGEST = 1e15


class Lines(pa.DataFrameModel):
    """A column that the export lacks is absent. A return has a negative amount or quantity."""

    customer: pl.String = pa.Field()
    transaction: pl.String | None = pa.Field(nullable=True)
    day: pl.Int32 | None = pa.Field(ge=FIRST_DAY, le=LAST_DAY, description="Local date, in days since 1970")
    minute: pl.Int16 | None = pa.Field(ge=0, lt=1440, nullable=True, description="Local time, from midnight")
    category: pl.String | None = pa.Field(nullable=True)
    payment: pl.String | None = pa.Field(nullable=True)
    store: pl.String | None = pa.Field(nullable=True)
    quantity: pl.Float64 | None = pa.Field(gt=-LARGEST, lt=LARGEST)
    amount: pl.Float64 | None = pa.Field(gt=-LARGEST, lt=LARGEST, description="Money paid, after any discount")
    saved: pl.Float64 | None = pa.Field(ge=0, lt=LARGEST, description="Money taken off the shelf price")
    discount: pl.Float64 | None = pa.Field(ge=0, le=1, description="Share taken off; 0 or 1 where only a flag exists")
