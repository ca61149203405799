"""The rows of a SQL query, fetched once into a temporary file so that every pass sees the same rows."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Any

import polars as pl
import sqlalchemy
import xxhash
from sqlalchemy import exc

from segment.errors import InputError, SegmentError
from segment.ingest import limits
from segment.ingest.spool import Spool
from segment.ingest.tables.frames import cell_text
from segment.ingest.tables.header import unique_names
from segment.ingest.tables.table import Table

FETCHED_ROWS = 50_000
CONNECT_SECONDS = "10"
READ_ONLY = {
    "postgresql": "SET TRANSACTION READ ONLY",
    "mysql": "SET TRANSACTION READ ONLY",
    "mariadb": "SET TRANSACTION READ ONLY",
    "sqlite": "PRAGMA query_only = ON",
}


class Query(Table):
    name = "the SQL query"
    typed_numbers = True

    def __init__(self, url: str, query: str) -> None:
        self._rows = Spool()
        engine = engine_for(url)
        if (
            engine.dialect.name == "sqlite"
            and "uri" not in engine.url.query
            and not Path(engine.url.database or "").is_file()
        ):
            raise InputError(f"sql.url names the file {engine.url.database}, which does not exist.")
        try:
            connection = engine.connect()
        except exc.SQLAlchemyError as error:
            raise SegmentError(f"The database of sql.url cannot be reached: {cause_of(error, engine)}") from None
        try:
            with connection:  # never committed
                if engine.dialect.name in READ_ONLY:
                    connection.exec_driver_sql(READ_ONLY[engine.dialect.name])
                options = {"stream_results": True, "max_row_buffer": FETCHED_ROWS, "no_parameters": True}
                self._fetch(connection.exec_driver_sql(query.strip().rstrip(";"), execution_options=options))
        except exc.SQLAlchemyError as error:
            raise _fault(error, engine)(f"sql.query failed: {cause_of(error, engine)}") from None

    def frames(self) -> Iterator[pl.DataFrame]:
        return self._rows.frames()

    def fingerprint(self) -> str:
        digest = xxhash.xxh3_128()
        for chunk in self._rows.chunks():
            digest.update(chunk)
        return digest.hexdigest()

    def _fetch(self, result: sqlalchemy.CursorResult[Any]) -> None:
        self.headers = unique_names(list(result.keys()))
        limits.check(self.name, len(self.headers), limits.COLUMNS, "columns")
        for rows in result.partitions(FETCHED_ROWS):
            self._rows.add(pl.DataFrame(dict(zip(self.headers, map(_column, zip(*rows, strict=True)), strict=True))))
            self.size += len(rows) * len(self.headers) * 8


def engine_for(address: str, setting: str = "sql.url") -> sqlalchemy.Engine:
    try:
        url = sqlalchemy.make_url(address)
        if url.drivername in ("postgres", "postgresql"):
            url = url.set(drivername="postgresql+psycopg")
        if "@" in (url.host or ""):
            raise ValueError("an @ in the password")
        if url.get_backend_name() == "postgresql":  # or a dead host would hang a schedule
            url = url.update_query_dict({"connect_timeout": CONNECT_SECONDS, **url.query})
        return sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool, hide_parameters=True)
    except exc.ArgumentError, ValueError:
        raise InputError(
            f"{setting} is not a database URL such as postgresql://user:password@host/shop. "
            "In a password, write @ as %40."
        ) from None
    except ImportError as error:
        raise InputError(
            f"The database driver {error.name} is not installed. For PostgreSQL: pip install 'segment-retail[postgres]'"
        ) from None


def _column(cells: Sequence[Any]) -> pl.Series:
    """Typed where Polars keeps the meaning; decimals, UUIDs and times with an offset go through text."""
    kinds = set(map(type, cells)) - {type(None)}
    naive = kinds == {datetime} and not any(cell and cell.tzinfo for cell in cells)
    if naive or kinds in ({str}, {float}, {int}, {date}):
        return pl.Series(cells)
    return pl.Series([cell_text(cell) for cell in cells], dtype=pl.String)


def _fault(error: exc.SQLAlchemyError, engine: sqlalchemy.Engine) -> type[SegmentError]:
    """A lost connection, a timeout or a lock may pass; SQLite reports bad queries under the same class."""
    if engine.dialect.name == "sqlite":
        return SegmentError if "locked" in cause_of(error, engine) else InputError
    return SegmentError if isinstance(error, exc.OperationalError | exc.InterfaceError) else InputError


def cause_of(error: exc.SQLAlchemyError, engine: sqlalchemy.Engine) -> str:
    cause = (str(getattr(error, "orig", None) or error).splitlines() or [type(error).__name__])[0]
    for secret in filter(None, (engine.url.password, engine.url.query.get("password"))):
        cause = cause.replace(str(secret), "***")
    return cause
