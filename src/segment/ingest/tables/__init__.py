"""Every kind of input as a `Table`: headers, and rows in batches."""

from segment.ingest.tables.table import OVERFLOW, ROW, Table

__all__ = ["OVERFLOW", "ROW", "Table"]
