"""Baseline: the recipe tuned for speed, with no checks and no tracking. Usage: expert.py LINES.csv OUT.csv"""

import sys

import numpy as np
import polars as pl
from sklearn.cluster import KMeans


def spread(sales: pl.DataFrame, column: str, weights: np.ndarray | None = None) -> np.ndarray:
    """Customers by the values of one column."""
    rows, columns = (sales[name].to_physical().to_numpy() for name in ("customer_id", column))
    shape = (int(rows.max()) + 1, int(columns.max()) + 1)
    cells = np.bincount(np.ravel_multi_index((rows, columns), shape), weights, shape[0] * shape[1])
    return cells.astype(np.float32).reshape(shape)


def main(path: str, out: str) -> None:
    types = {name: pl.Categorical(pl.Categories(name)) for name in ("customer_id", "category", "payment_method")}
    sales = pl.scan_csv(path, schema_overrides=types | {"timestamp": pl.Datetime}).drop("store_id").collect()
    turn = pl.col("timestamp").dt.time().cast(pl.Int64) * (2 * np.pi / 86_400e9)
    paid = (pl.col("unit_price") * pl.col("quantity") * (1 - pl.col("discount_rate"))).sum()
    receipts, means = pl.col("transaction_id").n_unique(), pl.mean("unit_price", "discount_rate")
    table = sales.lazy().with_columns(x=turn.cos(), y=turn.sin()).group_by("customer_id")
    table = table.agg(means, pl.mean("x", "y"), paid=paid, receipts=receipts, lines=pl.len())
    table = table.with_columns(per_receipt=pl.col("paid") / pl.col("receipts"))
    customers = table.sort(pl.col("customer_id").to_physical()).collect()

    tastes = spread(sales, "category")
    tastes *= 1 + np.log((len(tastes) + 1) / (np.count_nonzero(tastes, axis=0) + 1), dtype=np.float32)
    tastes /= np.sqrt(np.einsum("ij,ij->i", tastes, tastes))[:, None]
    offers = spread(sales, "payment_method", sales["discount_rate"].to_numpy()) / customers.select("lines").to_numpy()
    matrix = np.concatenate([customers.drop("customer_id", "lines").to_numpy(), tastes, offers], 1, dtype=np.float32)
    matrix -= matrix.mean(axis=0, dtype=float)
    matrix /= np.sqrt(np.einsum("ij,ij->j", matrix, matrix) / len(matrix))
    axes = np.linalg.eigh(matrix.T @ matrix).eigenvectors[:, -7:]
    found = KMeans(5, n_init=10, random_state=0).fit(matrix @ axes)
    customers.select("customer_id").with_columns(segment=found.labels_).write_csv(out)


if __name__ == "__main__":
    main(*sys.argv[1:])
