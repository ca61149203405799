import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import polars as pl
import pytest
from distributed import Client

from segment import Segmenter, demo
from segment.flows import segment_customers
from segment.ingest import summing
from tests.commands import Shop, eventually

LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", "at.json"]


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two workers, each a process of its own."""
    machine = Shop(tmp_path)
    with ExitStack() as stack:
        stack.enter_context(machine.running("scheduler", "--port", 0, *LOCAL, program="dask"))
        for _ in range(2):
            stack.enter_context(machine.running("worker", "--nthreads", 1, "--no-nanny", *LOCAL, program="dask"))
        with Client(scheduler_file=tmp_path / "at.json", set_as_default=False, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            yield client


def kill_a_busy_worker(client):
    pids = client.run(os.getpid)
    eventually(client.who_has)
    busy = eventually(lambda: [worker for worker, parts in client.processing().items() if parts])
    os.kill(pids[busy[0]], signal.SIGKILL)


def test_workers_give_the_same_assignments_even_if_one_is_killed(cluster, settings, tmp_path, monkeypatch):
    demo.write_shop(tmp_path / "sales.csv", 60_000)
    alone = pl.from_pandas(Segmenter(k=5).fit(tmp_path / "sales.csv").segments_)
    monkeypatch.setattr(summing, "PART_BYTES", 200_000)
    settings["dask"] = {"address": json.loads((tmp_path / "at.json").read_bytes())["address"]}
    with ThreadPoolExecutor() as pool:
        killing = pool.submit(kill_a_busy_worker, cluster)
        outcome = segment_customers(tmp_path / "sales.csv", settings=settings)
        killing.result()
    assert len(cluster.nthreads()) == 1
    assert pl.read_parquet(outcome.folder / "segments.parquet").equals(alone)
