"""MLflow's own UI on the store in use. Runs inside a `Child`, whose end also ends the server."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from urllib.request import urlopen

from segment.errors import SegmentError
from segment.tracking.connection import connect, experiment_id
from segment.tracking.record import runs_path

_servers: list[subprocess.Popen[bytes]] = []


def runs_page(experiment: str) -> str:
    """Without the workflow type, MLflow opens on its page for language models."""
    with connect() as client:
        return f"{runs_path(experiment_id(client, experiment))}?workflowType=machine_learning"


def start(host: str, port: int) -> None:
    """Return once the server answers."""
    settings = {
        "MLFLOW_BACKEND_STORE_URI": os.environ["MLFLOW_TRACKING_URI"],  # not an argument, which others could read
        "MLFLOW_ARTIFACTS_DESTINATION": os.environ["SEGMENT_ARTIFACTS"],
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    }
    command = [sys.executable, "-P", "-m", "mlflow", "server", "--host", host, "--port", str(port), "--workers", "1"]
    server = subprocess.Popen(command, env=os.environ | settings)
    _servers.append(server)
    while server.poll() is None:
        with suppress(OSError), urlopen(f"http://{host}:{port}/health", timeout=5):
            return
        time.sleep(0.1)
    raise SegmentError("The MLflow UI did not start. See logs/mlflow.log in the workspace.")


def wait() -> None:
    for server in _servers:
        server.wait()
    raise SegmentError("The MLflow UI stopped. See logs/mlflow.log in the workspace.")
