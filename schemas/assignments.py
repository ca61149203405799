"""A customer's segment, as in segments.csv. The kept component scores follow these columns."""

import pandera.polars as pa
import polars as pl

FLAGS = ("", "thin", "borderline", "outlier")


class Assignments(pa.DataFrameModel):
    customer_id: pl.String = pa.Field()
    segment: pl.Int64 = pa.Field(ge=1)
    segment_name: pl.String = pa.Field()
    confidence: pl.Float64 = pa.Field(ge=0, le=1)
    flag: pl.String = pa.Field(isin=FLAGS)
    previous_segment: pl.Int64 | None = pa.Field(nullable=True)
