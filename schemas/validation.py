"""The gate between reading and summing."""

from threading import Lock
from typing import Any, NamedTuple

import polars as pl
from pandera.config import ValidationDepth, config_context

from segment.schemas.lines import Lines


class Span(NamedTuple):
    least: Any
    most: Any
    has_nulls: bool

    def joined(self, other: Span) -> Span:
        ends = [end for end in (*self[:2], *other[:2]) if end is not None]
        return Span(min(ends, default=None), max(ends, default=None), self.has_nulls or other.has_nulls)


_passed: dict[tuple[tuple[str, Any], ...], list[Span]] = {}
_pandera = Lock()  # it builds its schemas and backends on first use


def validated(lines: pl.DataFrame) -> pl.DataFrame:
    """Reading sets bad rows aside with their reasons, so a failure here is Segment's own fault.

    `Lines` checks types, nulls and ranges only. A batch that lies within what pandera has already passed is
    therefore valid, which spares scoring one customer pandera's fixed 10 ms.
    """
    shape, spans = tuple(lines.schema.items()), [_span(column) for column in lines]
    passed = _passed.get(shape)
    wider = [known.joined(span) for known, span in zip(passed or spans, spans, strict=True)]
    if wider != passed or any(span.most != span.most for span in spans):  # NaN lies in no range
        with _pandera, config_context(validation_enabled=True, validation_depth=ValidationDepth.SCHEMA_AND_DATA):
            Lines.validate(lines)
        _passed[shape] = wider
    return lines


def _span(column: pl.Series) -> Span:
    if not column.dtype.is_numeric() or column.null_count() == len(column):
        return Span(None, None, column.has_nulls())
    values = (column.drop_nulls() if column.has_nulls() else column).to_numpy()
    return Span(values.min(), values.max(), column.has_nulls())
