"""What goes to MLflow and what comes back, as plain data. Aggregates only: never a customer's id or rows."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Record:
    experiment: str
    name: str
    started: float  # seconds since 1970
    params: dict[str, str]
    metrics: dict[str, float]
    tags: dict[str, str]
    fingerprint: str
    files: list[Path]
    texts: dict[str, str]  # further artifacts, by path
    model_name: str
    model: Path | None  # to be registered


@dataclass(frozen=True)
class Logged:
    experiment_id: str
    run_id: str
    version: str | None

    @property
    def page(self) -> str:
        """The run's address within the MLflow UI."""
        return f"{runs_path(self.experiment_id)}/{self.run_id}?workflowType=machine_learning"


@dataclass(frozen=True)
class Version:
    number: str
    model_digest: str | None


def runs_path(experiment_id: str) -> str:
    return f"/#/experiments/{experiment_id}/runs"
