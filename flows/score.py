"""Assign customers with a saved model."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from segment import store
from segment.flows import steps
from segment.flows.engine import flow, step
from segment.flows.finishing import conclude, publish
from segment.flows.job import Inputs, Job, Overrides, job_for, settings_of
from segment.outputs.folder import ResultFolder, model_digest
from segment.outputs.outcome import Outcome
from segment.outputs.preflight import is_model_uri, local_model
from segment.runtime.history import CUSTOMER_FILE


@flow("score-customers")
def score_customers(
    inputs: Inputs = None,
    model: str | Path = "",
    out: str | Path | None = None,
    config: str | Path | None = None,
    settings: Overrides = None,
    force: bool = False,
) -> Outcome:
    """Assign customers with a model folder, a result folder or an MLflow URI. Refits nothing."""
    with job_for(settings_of(config, settings, inputs, out=out)) as job, _model_folder(job, str(model)) as folder:
        fitted, digest = store.load(folder), model_digest(folder)
        line = job.history.line_of(digest)
        origin = job.folder.origin
        follows = origin.get("line") == line or origin.get("model_digest") == digest
        previous = job.folder.path / CUSTOMER_FILE if follows else _models_own_assignments(job, folder, digest)
        reading = steps.ingest(job, keep_sample=False, hints=fitted.conventions)
        if follows and not force:
            steps.check_export(job.settings, reading, origin["delivery"])
        result = steps.score(reading, fitted, job.settings, previous=steps.read_assignments(previous))
        return conclude(job, publish(job, result, "score", line))


@contextmanager
def _model_folder(job: Job, model: str) -> Iterator[Path]:
    if not is_model_uri(model):
        yield local_model(model)
        return
    with tempfile.TemporaryDirectory() as folder:
        download_model(job, model, Path(folder, "model"))
        yield Path(folder, "model")


@step("Fetching the model", retried=True)
def download_model(job: Job, uri: str, target: Path) -> None:
    job.services.mlflow("registry:download", uri, target)


def _models_own_assignments(job: Job, folder: Path, digest: str) -> Path | None:
    if ResultFolder(folder.parent).origin.get("model_digest") == digest:
        return folder.parent / CUSTOMER_FILE
    fit = job.history.fit_of(digest)
    return job.history.assignments(fit) if fit else None
