"""MLflow's own UI on the store in use. Runs inside a `Child`, whose end also ends the server."""

import logging
import os
import threading

from segment.runtime.ports import HOST, MLFLOW_PORT, listen
from segment.tracking.connection import connect, experiment_id
from segment.tracking.record import runs_path


def runs_page(experiment: str) -> str:
    """Without the workflow type, MLflow opens on its page for language models."""
    with connect() as client:
        return f"{runs_path(experiment_id(client, experiment))}?workflowType=machine_learning"


def start(port: int | None) -> str:
    """Serve the tracking app alone, and return its address.

    `mlflow server` would add an assistant that runs shell commands, and would call Docker as it starts.
    """
    store = os.environ["MLFLOW_TRACKING_URI"]
    os.environ.update(_MLFLOW_SERVER_FILE_STORE=store, MLFLOW_SERVER_ENABLE_JOB_EXECUTION="false")
    from mlflow.server import app, handlers
    from werkzeug.serving import make_server

    with connect():
        handlers.initialize_backend_stores(store, store, os.environ["SEGMENT_ARTIFACTS"])
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    with listen(MLFLOW_PORT if port is None else port, or_any=port is None) as listener:
        server = make_server(HOST, 0, app, threaded=True, fd=listener.fileno())
        threading.Thread(target=server.serve_forever, daemon=True).start()
        return f"http://{HOST}:{listener.getsockname()[1]}"


def wait() -> None:
    threading.Event().wait()
