import sqlite3

import pandas as pd
import pytest
import sqlalchemy

from segment.errors import InputError, SegmentError
from tests.ingest.till import export, reading, state


def test_postgres_gives_the_files_result(write, postgres_url):
    path, engine = write(export()), sqlalchemy.create_engine(postgres_url, poolclass=sqlalchemy.NullPool)
    types = {"amount": sqlalchemy.Numeric(10, 2)}
    pd.read_csv(path, parse_dates=["timestamp"]).to_sql(
        "ingest_sales", engine, index=False, if_exists="replace", dtype=types
    )
    query = "SELECT * FROM ingest_sales WHERE payment NOT LIKE '%:x%';"
    assert state(reading(None, sql={"url": postgres_url, "query": query}).sums) == state(reading(path).sums)
    with pytest.raises(InputError, match=r"sql\.query failed"):
        reading(None, sql={"url": postgres_url, "query": "DELETE FROM ingest_sales RETURNING *"})
    with pytest.raises(SegmentError, match="cannot be reached") as fault:
        reading(None, sql={"url": postgres_url.replace("s3cret", "wrong"), "query": query})
    assert "wrong" not in str(fault.value)


def test_sqlite(write, tmp_path):
    path, url = write(export()), f"sqlite:///{tmp_path / 'shop.db'}"
    with pytest.raises(InputError, match="does not exist"):
        reading(None, sql={"url": url, "query": "SELECT 1"})
    pd.read_csv(path).to_sql("sales", connection := sqlite3.connect(tmp_path / "shop.db"), index=False)
    connection.close()
    assert state(reading(None, sql={"url": url, "query": "SELECT * FROM sales"}).sums) == state(reading(path).sums)
    with pytest.raises(InputError, match="no rows"):
        reading(None, sql={"url": url, "query": "SELECT * FROM sales WHERE 0"})


def test_no_input_is_named():
    with pytest.raises(InputError, match="Name the export"):
        reading([])
