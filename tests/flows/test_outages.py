"""Each test has services of its own, since a tracking address is read when they start."""

import socket
import threading
from contextlib import contextmanager

import pytest
import sqlalchemy as sql

from segment import demo
from segment.errors import SegmentError
from segment.flows import engine, scheduled_scoring, segment_customers
from segment.outputs.outcome import Incomplete
from segment.runtime.services import services
from tests.commands import Shop, contents, eventually, whole_result


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(engine, "RETRY_SECONDS", [0.1])
    demo.write_shop(tmp_path / "sales.csv", 6_000)
    return Shop(tmp_path)


@pytest.fixture
def dead_address():
    """A port of our own on which nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://shop:s3cret-pw@127.0.0.1:{reserved.getsockname()[1]}"


@contextmanager
def stopped(postgres):
    postgres.stop()
    try:
        yield
    finally:
        postgres.start()


def holders_of(password, folder):
    return [name for name, data in contents(folder).items() if password.encode() in data]


def test_results_survive_an_mlflow_server_that_is_down(shop, dead_address):
    done = shop.run("run", "sales.csv", "--k", 5, status=1, MLFLOW_TRACKING_URI=dead_address)
    assert "the run is incomplete. MLflow: no answer" in done.stderr and "s3cret-pw" not in done.stderr
    assert whole_result(shop.folder / "segment-results")
    assert shop.summary()["mlflow_run_id"] is None
    assert shop.prefect("SELECT state_type FROM flow_run") == [("FAILED",)]
    assert not holders_of("s3cret-pw", shop.folder) and not shop.processes()


def test_a_prefect_server_that_is_down_is_named(shop, dead_address):
    errors = shop.run("run", "sales.csv", status=1, PREFECT_API_URL=f"{dead_address}/api").stderr
    assert "does not answer" in errors and "s3cret-pw" not in errors


def test_postgresql_goes_down_as_source_sink_and_mlflow_store(shop, postgres, monkeypatch):
    database = sql.create_engine(postgres.url, poolclass=sql.NullPool, isolation_level="AUTOCOMMIT")
    demo.shop(6_000).to_pandas().to_sql("outage_sales", database, index=False)
    with database.connect() as connection:
        connection.exec_driver_sql("CREATE DATABASE tracking")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", postgres.url.rpartition("/")[0] + "/tracking")
    from_file = {"inputs": ["sales.csv"], "k": 5, "sink": {"url": postgres.url, "table": "outage_segments"}}
    from_query = from_file | {"inputs": [], "sql": {"url": postgres.url, "query": "SELECT * FROM outage_sales"}}
    with services():
        first = scheduled_scoring(settings=from_query)
        with stopped(postgres):
            before = contents(first.folder)
            with pytest.raises(SegmentError, match="cannot be reached"):
                scheduled_scoring(settings=from_query)
            assert contents(first.folder) == before
            with pytest.raises(Incomplete, match=r"MLflow.*outage_segments was left as it was") as raised:
                scheduled_scoring(settings=from_file)
            assert "The champion last seen was used." in " ".join(raised.value.outcome.notes)
            assert (first.folder / "movement.csv").exists()

        monkeypatch.setattr(engine, "RETRY_SECONDS", [1.0] * 50)
        postgres.stop()
        retried = "SELECT 1 FROM task_run WHERE name LIKE 'ingest%' AND state_name LIKE '%Retry%'"

        def mend():
            try:
                eventually(lambda: shop.prefect(retried), 30)
            finally:
                postgres.start()

        mending = threading.Thread(target=mend)
        mending.start()
        try:
            assert segment_customers(settings=from_query).summary["mlflow_run_id"]
        finally:
            mending.join()
    with database.connect() as connection:
        assert connection.exec_driver_sql("SELECT count(*) FROM outage_segments").scalar() == first.summary["customers"]
    assert not holders_of(postgres.password, shop.folder)
