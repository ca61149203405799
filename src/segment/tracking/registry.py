"""Registered models and the champion alias."""

import json
import shutil
import tempfile
from importlib.metadata import distribution
from pathlib import Path

import mlflow
from mlflow import MlflowClient
from mlflow.entities.model_registry import ModelVersion
from mlflow.exceptions import MlflowException

from segment.errors import InputError
from segment.tracking.connection import connect
from segment.tracking.record import Record, Version

CHAMPION = "champion"
DIGEST = "segment.model_digest"
REPLACED = "segment.replaced"  # the version that was champion before this one


def register(client: MlflowClient, experiment: str, run_id: str, record: Record) -> str:
    """Log the model as a pyfunc over its plain files, and return its version."""
    mlflow.set_experiment(experiment_id=experiment)
    logged = mlflow.models.Model.log(
        artifact_path=None,
        flavor=mlflow.pyfunc,
        name="model",
        run_id=run_id,
        loader_module="segment.tracking.pyfunc",
        data_path=str(record.model),
        pip_requirements=[_requirement()],
    )
    try:
        client.create_registered_model(record.model_name)
    except MlflowException as error:
        if error.error_code != "RESOURCE_ALREADY_EXISTS":
            raise
    tags = {DIGEST: record.tags[DIGEST]}
    created = client.create_model_version(record.model_name, logged.model_uri, run_id, tags, model_id=logged.model_id)
    return str(created.version)


def champion(name: str) -> Version | None:
    with connect() as client:
        current = _champion(client, name)
    return _plain(current) if current else None


def promote(name: str, number: str) -> None:
    with connect() as client:
        current = _champion(client, name)
        if current and str(current.version) != number:
            client.set_model_version_tag(name, number, REPLACED, str(current.version))
        client.set_registered_model_alias(name, CHAMPION, number)


def roll_back(name: str) -> tuple[Version, Version]:
    """Give the alias back to the version that held it before. Returns the old champion and the new."""
    with connect() as client:
        current = _champion(client, name)
        if current is None:
            raise InputError(f"The model {name} has no champion, so there is nothing to roll back.")
        if REPLACED not in current.tags:
            raise InputError(f"Version {current.version} is the first champion of {name}; none came before it.")
        client.set_registered_model_alias(name, CHAMPION, current.tags[REPLACED])
        return _plain(current), _plain(client.get_model_version(name, current.tags[REPLACED]))


def download(uri: str, target: Path) -> None:
    """Copy the plain files of the model at `uri` to `target`, running none of its code."""
    with connect(), tempfile.TemporaryDirectory() as folder:
        try:
            root = Path(mlflow.artifacts.download_artifacts(uri, dst_path=folder))
        except MlflowException as error:
            if error.error_code == "INTERNAL_ERROR" and "API request" in str(error):
                raise
            raise InputError(f"No model at {uri}: {error}") from None
        if not (root / "data" / "model").is_dir():
            raise InputError(f"{uri} is not a model that Segment wrote.")
        shutil.copytree(root / "data" / "model", target)


def _champion(client: MlflowClient, name: str) -> ModelVersion | None:
    try:
        number = client.get_registered_model(name).aliases.get(CHAMPION)
    except MlflowException as error:
        if error.error_code == "RESOURCE_DOES_NOT_EXIST":
            return None
        raise
    return client.get_model_version(name, number) if number else None


def _plain(version: ModelVersion) -> Version:
    return Version(str(version.version), version.tags.get(DIGEST))


def _requirement() -> str:
    """Segment is on no index, so a bare name could install a stranger's package: name where this copy came from."""
    installed = distribution("segment-retail")
    origin = json.loads(installed.read_text("direct_url.json") or "null")
    if not origin:
        return f"{installed.name}=={installed.version}"
    if vcs := origin.get("vcs_info"):
        return f"{installed.name} @ {vcs['vcs']}+{origin['url']}@{vcs['commit_id']}"
    return f"{installed.name} @ {origin['url']}"
