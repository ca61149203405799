"""Reach the store that `MLFLOW_TRACKING_URI` names, or say quickly why not."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from filelock import FileLock
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException
from mlflow.store.db.db_types import DATABASE_ENGINES

from segment.errors import InputError, SegmentError
from segment.runtime.databases import OUR_EXPERIMENT


def warm_up() -> None:
    """Do the slow imports and first queries while the parent is busy."""
    import mlflow.pyfunc  # noqa: F401

    if _is_database():
        with connect() as client:
            client.search_registered_models(max_results=1)


@contextmanager
def connect() -> Iterator[MlflowClient]:
    try:
        with FileLock(os.environ["SEGMENT_MLFLOW_LOCK"]):  # a new store's tables and experiments are made only once
            if _is_database():
                _knock()
            yield MlflowClient()
    except MlflowException as error:
        fault = InputError if error.error_code == "INVALID_PARAMETER_VALUE" else SegmentError
        raise fault(f"MLflow: {_cause(error)}") from None


def experiment_id(client: MlflowClient, name: str) -> str:
    if experiment := client.get_experiment_by_name(name):
        if experiment.lifecycle_stage == "deleted":  # its name stays taken, and takes no runs
            client.restore_experiment(experiment.experiment_id)
        return str(experiment.experiment_id)
    # With no server to choose a place, artifacts would go to whichever folder the first run started in.
    artifacts = Path(os.environ["SEGMENT_ARTIFACTS"]).as_uri() if _is_database() else None
    tags = {"mlflow.experimentKind": "custom_model_development", OUR_EXPERIMENT: "true"}
    return client.create_experiment(name, artifacts, tags)


def _is_database() -> bool:
    return urlsplit(os.environ["MLFLOW_TRACKING_URI"]).scheme.partition("+")[0] in DATABASE_ENGINES


def _knock() -> None:
    """MLflow would retry a database that is down for minutes."""
    import sqlalchemy as sql

    url = sql.make_url(os.environ["MLFLOW_TRACKING_URI"])
    if url.get_backend_name() != "sqlite":
        os.environ.setdefault("PGCONNECT_TIMEOUT", "10")
        try:
            sql.create_engine(url, poolclass=sql.NullPool).connect().close()
        except (sql.exc.DBAPIError, ImportError) as error:
            raise SegmentError(f"MLflow's database: {str(getattr(error, 'orig', error)).splitlines()[0]}") from None


def _cause(error: MlflowException) -> str:
    if str(error).startswith("API request to") and "failed with" in str(error) and "error code" not in str(error):
        return f"no answer from {os.environ['MLFLOW_TRACKING_URI']}"
    return str(error).partition("\n")[0]
