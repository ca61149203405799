"""The gate between reading and summing."""

import polars as pl
from pandera.config import ValidationDepth, config_context

from segment.schemas.lines import Lines


def validated(lines: pl.DataFrame) -> pl.DataFrame:
    """Reading sets bad rows aside with their reasons, so a failure here is Segment's own fault."""
    with config_context(validation_enabled=True, validation_depth=ValidationDepth.SCHEMA_AND_DATA):
        Lines.validate(lines)
    return lines
