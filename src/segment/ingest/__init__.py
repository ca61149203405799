"""From exports to per-customer sums, with every row accounted for."""

from segment.ingest.ledger import Ledger
from segment.ingest.lists import read_table
from segment.ingest.reading import Reading, Source, read

__all__ = ["Ledger", "Reading", "Source", "read", "read_table"]
