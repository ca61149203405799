"""Log runs."""

import math
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from mlflow import MlflowClient
from mlflow.entities import Dataset, DatasetInput, Metric, Param

from segment.runtime.child_main import last_wishes
from segment.tracking.connection import connect, experiment_id
from segment.tracking.record import Logged, Record
from segment.tracking.registry import register

_unfinished: set[str] = set()


def log_run(record: Record) -> Logged:
    """The run stays open until `end_run` says whether its result was put in place."""
    with connect() as client:
        experiment = experiment_id(client, record.experiment)
        run_id = client.create_run(experiment, int(record.started * 1000), record.tags, record.name).info.run_id
        _unfinished.add(run_id)
        try:
            _log_contents(client, run_id, record)
            return Logged(experiment, run_id, register(client, experiment, run_id, record) if record.model else None)
        except Exception:
            with suppress(Exception):
                _end(client, run_id, "FAILED")
            raise


def end_run(run_id: str, status: str) -> None:
    with connect() as client:
        _end(client, run_id, status)


def _end(client: MlflowClient, run_id: str, status: str) -> None:
    try:
        client.set_terminated(run_id, status)
    finally:
        _unfinished.discard(run_id)


def _end_abandoned_runs() -> None:
    for run_id in list(_unfinished):
        _end(MlflowClient(), run_id, "KILLED")


last_wishes.append(_end_abandoned_runs)


def extend_series(experiment_name: str, model_name: str, metrics: dict[str, float]) -> None:
    """Add a step to the one run that charts a schedule's drift over time."""
    with connect() as client:
        experiment = experiment_id(client, experiment_name)
        candidates = client.search_runs([experiment], "tags.`segment.kind` = 'drift'")
        tags = {"segment.kind": "drift", "segment.model_name": model_name}
        run = next((each for each in candidates if tags.items() <= each.data.tags.items()), None)
        run = run or client.create_run(experiment, tags=tags, run_name=f"drift of {model_name}")
        step = int(run.data.metrics.get("scorings", 0)) + 1
        client.log_batch(run.info.run_id, _metrics(metrics | {"scorings": step}, step))
        client.set_terminated(run.info.run_id)


def _log_contents(client: MlflowClient, run_id: str, record: Record) -> None:
    client.log_batch(run_id, _metrics(record.metrics, 0), [Param(*pair) for pair in record.params.items()])
    client.log_inputs(run_id, [DatasetInput(Dataset("sales", record.fingerprint[:32], "code", "{}"))])
    with tempfile.TemporaryDirectory() as folder:
        for path in record.files:
            shutil.copy(path, folder)
        for name, text in record.texts.items():
            Path(folder, name).write_text(text, "utf-8")
        client.log_artifacts(run_id, folder)


def _metrics(values: dict[str, float], step: int) -> list[Metric]:
    now = int(time.time() * 1000)
    return [Metric(key, value, now, step) for key, value in values.items() if math.isfinite(value)]
