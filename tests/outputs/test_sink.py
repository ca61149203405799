from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest
import sqlalchemy as sql

from segment.config.settings import Sink
from segment.errors import InputError, SegmentError
from segment.outputs.sink import write_assignments

ODD_IDS = ["007", "O'Brien; DROP TABLE x", 'a "b",\nc', "\\.", "会员", "NULL"]


def assignments(ids, segment=1):
    return pl.DataFrame({"customer_id": ids}).with_columns(
        segment=segment, segment_name=pl.lit("Night owls"), confidence=0.5, flag=pl.lit(""), Thrift=0.1
    )


def run(url, statement):
    with sql.create_engine(url, poolclass=sql.NullPool).begin() as connection:
        result = connection.exec_driver_sql(statement)
        return sorted(map(tuple, result)) if result.returns_rows else None


@pytest.fixture(params=["postgres", "sqlite"])
def url(request, tmp_path):
    return request.getfixturevalue("postgres_url") if request.param == "postgres" else f"sqlite:///{tmp_path}/shop.db"


def test_rows_are_replaced_exactly_and_views_survive(url):
    sink = Sink(url=url, table='My "segments"')
    write_assignments(assignments(["gone"]), sink)
    run(url, 'CREATE VIEW mailing AS SELECT customer_id, segment FROM "My ""segments"""')
    write_assignments(assignments(ODD_IDS, 2), sink)
    assert run(url, "SELECT * FROM mailing") == sorted((each, 2) for each in ODD_IDS)


def test_a_failure_midway_keeps_the_old_rows_and_quotes_none(url):
    sink = Sink(url=url, table="guarded")
    write_assignments(assignments(["kept"]), sink)
    run(url, "CREATE UNIQUE INDEX once ON guarded (customer_id)")
    with pytest.raises(SegmentError, match="left as it was") as raised:
        write_assignments(assignments(["C77", "C77"]), sink)
    assert "C77" not in str(raised.value)
    assert run(url, "SELECT customer_id FROM guarded") == [("kept",)]


def test_someone_elses_table_is_left_alone(url):
    run(url, "CREATE TABLE members AS SELECT 'C1' AS customer_id")
    with pytest.raises(InputError, match="not Segment's"):
        write_assignments(assignments(["new"]), Sink(url=url, table="members"))
    assert run(url, "SELECT * FROM members") == [("C1",)]


def test_two_writers_leave_one_set_of_rows(postgres_url):
    sink, ids = Sink(url=postgres_url, table="public.raced"), [str(each) for each in range(20_000)]
    write_assignments(assignments(["first"]), sink)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda segment: write_assignments(assignments(ids, segment), sink), [1, 2]))
    assert run(postgres_url, "SELECT count(*), count(DISTINCT segment) FROM raced") == [(20_000, 1)]


@pytest.mark.parametrize("scheme", ["postgres", "postgresql"])
def test_the_usual_spellings_of_a_url_work(postgres_url, scheme):
    write_assignments(assignments(["a"]), Sink(url=postgres_url.replace("postgresql+psycopg", scheme), table=scheme))
    assert run(postgres_url, f"SELECT customer_id FROM {scheme}") == [("a",)]
