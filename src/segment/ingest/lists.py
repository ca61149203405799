"""Small tables that people keep beside their sales, such as labels and campaign lists."""

from pathlib import Path

import polars as pl

from segment.errors import InputError
from segment.ingest.cells import trimmed
from segment.ingest.tables import OVERFLOW, ROW
from segment.ingest.tables.files import Opener
from segment.ingest.vocabulary import header_key, ranks
from segment.spreadsheet import unguarded


def read_table(path: str | Path, required: list[str], encoding: str | None = None) -> pl.DataFrame:
    """A whole file as text, in any format that sales come in, without empty rows or Segment's guarding apostrophes.

    Each of `required` is matched ignoring case and spaces, and comes back under that spelling. One that names the
    customer, such as `customer_id`, also matches any other header that does.
    """
    path = Path(path).expanduser()
    if not path.is_file():
        raise InputError(f"{path} does not exist.")
    tables = Opener(encoding, wanted=required).tables(path, path.name)
    if not tables:
        raise InputError(f"{path.name} is empty.")
    table = tables[0]
    names = {_header_for(name, table.headers, path): name for name in required}
    batches = [batch.select(*map(trimmed, batch.drop(ROW)), ROW) for batch in table.batches()]
    cells = pl.concat(batches) if batches else pl.DataFrame(schema=dict.fromkeys(table.headers, pl.String))
    if OVERFLOW in cells.columns and len(overlong := cells.drop_nulls(OVERFLOW)):
        raise InputError(f"Row {overlong[ROW][0]} of {path.name} has more cells than the header.")
    cells = cells.drop(ROW, OVERFLOW, strict=False).filter(pl.any_horizontal(pl.all().is_not_null()))
    return cells.select(unguarded(pl.all())).rename(names)


def _header_for(name: str, headers: list[str], path: Path) -> str:
    found = [header for header in headers if header_key(header) == header_key(name)]
    if "customer" in ranks(name):
        found += sorted((each for each in headers if "customer" in ranks(each)), key=lambda h: ranks(h)["customer"])
    if not found:
        raise InputError(f"{path.name} has no column {name!r}. Its columns are: {', '.join(headers[:30])}.")
    return found[0]
