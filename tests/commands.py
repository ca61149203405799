"""Run the `segment` command as a user would, in a folder of its own, and look at what it leaves."""

import json
import os
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import polars as pl
import psutil

from segment import store
from segment.runtime.environment import NO_TELEMETRY

PROGRAMS = Path(sys.executable).parent


class Shop:
    """A working folder, with the workspace in its default place."""

    def __init__(self, folder, programs=PROGRAMS, **environment):
        self.folder, self.programs, self.environment = folder.resolve(), programs, environment
        self.workspace = self.folder / ".segment"

    def start(self, *arguments, program="segment", output=subprocess.PIPE, **environment):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("SEGMENT", "PREFECT"))}
        return subprocess.Popen(
            [self.programs / program, *map(str, arguments)],
            cwd=self.folder,
            env=inherited | self.environment | environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            text=True,
        )

    def run(self, *arguments, status=0, **options):
        return finish(self.start(*arguments, **options), status)

    @contextmanager
    def running(self, *arguments, **options):
        """A command that runs until it is stopped. Gives the process and its log."""
        log = self.folder / f"{time.time_ns()}.log"
        with log.open("w") as output, self.start(*arguments, output=output, **options) as process:
            try:
                yield process, log
            finally:
                process.terminate()
                print(log.read_text())

    def mlflow_server(self, port, store):
        """Under gunicorn, as MLflow's default server calls Docker when it starts."""
        options = ["--host", "127.0.0.1", "--port", port, "--workers", 1, "--gunicorn-opts", "--graceful-timeout 1"]
        settings = {"MLFLOW_BACKEND_STORE_URI": store, "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
        return self.running("server", *options, program="mlflow", **settings, **NO_TELEMETRY)

    def summary(self, out="segment-results"):
        return json.loads((self.folder / out / "summary.json").read_bytes())

    def processes(self):
        """Those that work in this folder, as every helper does."""
        found = psutil.process_iter(["cwd"])
        return [each for each in found if each.info["cwd"] == str(self.folder) and each.pid != os.getpid()]

    def prefect(self, query):
        return rows(self.workspace / "prefect" / "prefect.db", query)

    def mlflow(self, query):
        return rows(self.workspace / "mlflow.db", query)


def finish(process, status=0):
    try:
        out, errors = process.communicate(timeout=300)
    finally:
        process.kill()
    assert process.returncode == status, errors
    assert "Traceback" not in errors
    return subprocess.CompletedProcess(process.args, process.returncode, out, errors)


def rows(path, query):
    with closing(sqlite3.connect(path, timeout=30)) as database:
        return database.execute(query).fetchall()


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError):
            if value := condition():
                return value
        time.sleep(0.1)
    raise AssertionError(f"Still not so after {seconds} seconds")


def wait_for_line(process, text):
    """Read the process's progress up to the line that starts with `text`."""
    assert any(line.startswith(text) for line in process.stderr), f"It never said {text!r}"


def whole_result(folder):
    """Check that all files are of one result, and give its number of customers."""
    counts = {
        json.loads((folder / "summary.json").read_bytes())["customers"],
        len(pl.read_csv(folder / "segments.csv", glob=False)),
        len(pl.read_parquet(folder / "segments.parquet", glob=False)),
        len(pl.read_parquet(folder / "customers.parquet", glob=False)),
        pl.read_csv(folder / "profiles.csv", glob=False)["customers"].sum(),
        store.load(folder).baseline.customers,
    }
    assert len(counts) == 1, counts
    assert str(min(counts)) in (folder / "report.html").read_text("utf-8").replace(",", "")
    return counts.pop()
