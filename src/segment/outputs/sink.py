"""Assignments in a database table."""

from typing import TYPE_CHECKING, cast

import sqlalchemy as sql

from segment.config.settings import Sink
from segment.errors import InputError, SegmentError
from segment.ingest.tables.sql import cause_of, engine_for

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


def write_assignments(segments: pl.DataFrame, sink: Sink) -> None:
    """Replace the table's rows in one transaction. The table stays, and with it its views, indexes and grants."""
    schema, _, name = sink.table.rpartition(".")
    columns = [sql.Column(column, kind) for column, kind in COLUMNS.items()]
    table = sql.Table(name, sql.MetaData(schema=schema or None), *columns)
    assert sink.url
    engine = engine_for(sink.url.get_secret_value(), "sink.url")
    try:
        with engine.begin() as connection:
            _prepare(connection, table)
            connection.execute(table.delete())
            _insert(connection, table, segments.select(column for column in COLUMNS if column in segments.columns))
    except (sql.exc.DBAPIError, engine.dialect.loaded_dbapi.Error) as error:
        kind = InputError if isinstance(error, sql.exc.ProgrammingError) else SegmentError
        raise kind(
            f"The table {sink.table} was left as it was: {cause_of(cast(sql.exc.DBAPIError, error), engine)}"
        ) from None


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


def _insert(connection: sql.Connection, table: sql.Table, rows: pl.DataFrame) -> None:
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
