"""JSON Lines, or one JSON array of rows."""

import json
import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from segment.errors import InputError
from segment.ingest import limits, vocabulary
from segment.ingest.tables.blocks import TextFile
from segment.ingest.tables.frames import cell_text
from segment.ingest.tables.table import OVERFLOW, ROW, Table

HEAD_BYTES = 2**20


class JsonLines(Table):
    """A nested key is a header such as `customer.id`; a list of objects in a row gives a row for each."""

    typed_numbers = True

    def __init__(self, file: TextFile, is_array: bool) -> None:
        self.file, self.is_array, self.encoding = file, is_array, file.encoding
        self.name, self.path, self.size = file.name, file.path, file.path.stat().st_size
        frames = [next(self._raw(HEAD_BYTES), pl.DataFrame())]
        frames += [] if is_array else [_parse(lines, 1) for lines in file.probes()]
        keys = [key for frame in frames for key in frame.columns if key not in (ROW, OVERFLOW)]
        limits.check(self.name, len(set(keys)), limits.COLUMNS, "columns")
        spellings: dict[str, str] = {}
        self.headers = list(dict.fromkeys(spellings.setdefault(vocabulary.header_key(key), key) for key in keys))

    def frames(self) -> Iterator[pl.DataFrame]:
        for frame in self._raw():
            spellings: dict[str, list[str]] = {}
            for key in frame.columns:
                spellings.setdefault(vocabulary.header_key(key), []).append(key)
            yield frame.select(
                pl.coalesce(spellings.get(vocabulary.header_key(header), [pl.lit(None, pl.String)])).alias(header)
                for header in [*self.headers, OVERFLOW, ROW]
            )

    def _raw(self, size: int = 0) -> Iterator[pl.DataFrame]:
        row = 1
        for block in self._array_as_lines() if self.is_array else self.file.blocks(size, quoted=False):
            yield _parse(block, row)
            row += block.count(b"\n")

    def _array_as_lines(self) -> Iterator[bytes]:
        document = self.file.whole(limits.JSON_ARRAY_BYTES, "bytes in a JSON array", "Use JSON Lines.")
        try:
            rows = json.loads(document)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{self.name} is not valid JSON: {error}") from None
        if isinstance(rows, dict):
            rows = max((value for value in rows.values() if isinstance(value, list)), key=len, default=[rows])
        yield "\n".join(map(json.dumps, rows)).encode()


def _parse(block: bytes, first_row: int) -> pl.DataFrame:
    try:
        frame = pl.read_ndjson(block, infer_schema_length=None).with_row_index(ROW, first_row)
        if not any(kind.is_nested() for kind in frame.dtypes):
            return frame
    except pl.exceptions.PolarsError:
        pass  # a broken line, which the slower reader below sets aside
    rows = [row | {ROW: number} for number, line in enumerate(block.splitlines(), first_row) for row in _rows(line)]
    schema = {key: pl.String for row in rows for key in row} | {ROW: pl.UInt32}
    return pl.DataFrame(rows, schema=schema)


def _rows(line: bytes) -> list[dict[str, Any]]:
    if line.lstrip().startswith((b"#", b"//", b"```")):
        return []
    try:
        record = json.loads(re.sub(rb",\s*\}$", b"}", line.rstrip(b", \t")) or "{}")
        return _flat(record) if isinstance(record, dict) else [{OVERFLOW: line.decode()}]
    except ValueError, RecursionError:
        return [{OVERFLOW: line.decode()}]


def _flat(record: dict[str, Any], prefix: str = "") -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = [{}]
    for key, value in record.items():
        if isinstance(value, dict):
            inner = _flat(value, f"{prefix}{key}.")
        elif isinstance(value, list) and value and _lists_goods(key) and all(isinstance(v, dict) for v in value):
            inner = [row for each in value for row in _flat(each, "item.")]
        else:
            inner = [{prefix + key: cell_text(value)}]
        rows = [row | cells for row in rows for cells in inner]
    return rows


def _lists_goods(key: str) -> bool:
    return vocabulary.concepts(key.removesuffix("s")) <= {"line", "product", "order"}
