"""The model that schedules use. MLflow's alias decides; the workspace's copy stands in during an outage."""

import tempfile
from pathlib import Path

from segment import store
from segment.errors import SegmentError
from segment.flows.engine import step
from segment.flows.job import Job
from segment.outputs.folder import model_digest
from segment.runtime.history import Entry, new_name


def current_champion(job: Job) -> Entry | None:
    try:
        champion = find_champion(job)
    except SegmentError as error:
        job.notes.append(f"The champion last seen was used. {error}")
        return job.history.champion(job.model_name)
    job.history.note_champion(job.model_name, champion)
    return champion


@step("Finding the champion")
def find_champion(job: Job) -> Entry | None:
    version = job.services.mlflow("registry:champion", job.model_name)
    return version and (job.history.fit_of(version.model_digest) or _adopt(job, version.number))


@step("Making the new model champion", retried=True)
def promote(job: Job, entry: Entry, version: str) -> None:
    job.services.mlflow("registry:promote", job.model_name, version)
    job.history.note_champion(job.model_name, entry)
    job.notes.append(f"Version {version} of {job.model_name} is now the champion.")


def _adopt(job: Job, version: str) -> Entry:
    """Keep a copy of a champion that was fitted in another workspace."""
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model")
        job.services.mlflow("registry:download", f"models:/{job.model_name}/{version}", model)
        digest = model_digest(model)
        entry = Entry(new_name(), "fit", digest, store.load(model).next_id, digest, job.model_name)
        job.history.add(entry, model)
    return entry
