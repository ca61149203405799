"""Assignments in a database table."""

from typing import TYPE_CHECKING

import sqlalchemy as sql

from segment.config.settings import Sink
from segment.errors import InputError, SegmentError

if TYPE_CHECKING:
    import polars as pl

# Component scores are left out, as their names change with each refit and would break the table's readers.
COLUMNS: dict[str, sql.types.TypeEngine] = {
    "customer_id": sql.Text(),
    "segment": sql.Integer(),
    "segment_name": sql.Text(),
    "confidence": sql.Double(),
    "flag": sql.Text(),
    "previous_segment": sql.Integer(),
}
BATCH = 50_000


def write_assignments(segments: "pl.DataFrame", sink: Sink) -> None:
    """Replace the table's rows in one transaction. The table stays, and with it its views, indexes and grants."""
    schema, _, name = sink.table.rpartition(".")
    columns = [sql.Column(column, kind) for column, kind in COLUMNS.items()]
    table = sql.Table(name, sql.MetaData(schema=schema or None), *columns)
    engine = _engine(sink)
    try:
        with engine.begin() as connection:
            _prepare(connection, table)
            connection.execute(table.delete())
            _insert(connection, table, segments.select(column for column in COLUMNS if column in segments.columns))
    except (sql.exc.DBAPIError, engine.dialect.loaded_dbapi.Error) as error:
        cause = str(getattr(error, "orig", error)).partition("\n")[0]  # later lines quote rows
        kind = InputError if isinstance(error, sql.exc.ProgrammingError) else SegmentError
        raise kind(f"The table {sink.table} was left as it was: {cause}") from None
    finally:
        engine.dispose()


def _engine(sink: Sink) -> sql.Engine:
    assert sink.url
    try:
        url = sql.make_url(sink.url.get_secret_value())
        patience = {"connect_timeout": 10} if url.get_backend_name() == "postgresql" else {}
        return sql.create_engine(url, connect_args=patience, hide_parameters=True)
    except ImportError as error:
        raise InputError(f"sink.url needs the {error.name} package; the `postgres` extra has PostgreSQL's.") from None
    except (sql.exc.ArgumentError, ValueError):
        raise InputError("sink.url is not a database URL, such as postgresql://user:password@host/name.") from None


def _prepare(connection: sql.Connection, table: sql.Table) -> None:
    table.create(connection, checkfirst=True)
    present = {column["name"] for column in sql.inspect(connection).get_columns(table.name, table.schema)}
    if missing := [name for name in COLUMNS if name not in present]:
        raise InputError(
            f"The table {table.fullname} lacks {', '.join(missing)}, so it is not Segment's to replace. "
            "Name another in sink.table."
        )
    if connection.dialect.name == "postgresql":  # or two writers would each keep their rows
        connection.execute(sql.text("SET LOCAL lock_timeout = '60s'"))
        connection.execute(sql.DDL("LOCK TABLE %(fullname)s IN EXCLUSIVE MODE").against(table))


def _insert(connection: sql.Connection, table: sql.Table, rows: "pl.DataFrame") -> None:
    if connection.dialect.driver != "psycopg":
        for batch in rows.iter_slices(BATCH):
            connection.execute(table.insert(), batch.to_dicts())
        return
    from psycopg.sql import SQL, Identifier

    statement = SQL("COPY {} ({}) FROM STDIN (FORMAT csv)").format(
        Identifier(*filter(None, (table.schema, table.name))), SQL(", ").join(map(Identifier, rows.columns))
    )
    with connection.connection.cursor().copy(statement) as copy:
        for batch in rows.iter_slices(BATCH):
            copy.write(batch.write_csv(include_header=False))
