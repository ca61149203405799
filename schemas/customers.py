"""What campaigns need to know of each customer, as in customers.parquet."""

import pandera.polars as pa
import polars as pl


class Customers(pa.DataFrameModel):
    customer_id: pl.String = pa.Field()
    spend: pl.Float64 = pa.Field(nullable=True, description="Net of returns; empty where the export has no money")
    visits: pl.Int64 = pa.Field(ge=0)
    bundle_categories: pl.List = pa.Field(
        dtype_kwargs={"inner": pl.String}, description="Those of the bundles' categories that they bought"
    )
