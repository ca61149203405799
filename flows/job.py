"""What every flow starts from."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock

from segment.config import Settings, load_settings
from segment.flows.alerts import FAILURE, alert
from segment.outputs.folder import ResultFolder
from segment.outputs.preflight import preflight
from segment.runtime.faults import explain
from segment.runtime.history import History
from segment.runtime.services import Services, services

SMALL_BYTES = 30_000_000
Inputs = str | Path | list[str | Path] | None
Overrides = Settings | dict[str, Any] | None


@dataclass
class Job:
    settings: Settings
    services: Services
    scheduled: bool
    started: float = field(default_factory=time.time)
    notes: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)  # outages that spared the result; they fail the run at its end

    @property
    def folder(self) -> ResultFolder:
        return ResultFolder(self.settings.out)

    @property
    def history(self) -> History:
        return History(self.services.workspace)

    @property
    def model_name(self) -> str:
        return self.settings.tracking.model_name


def settings_of(config: str | Path | None, overrides: Overrides, inputs: Inputs = None, **flags: Any) -> Settings:
    if inputs:
        flags["inputs"] = [str(each) for each in (inputs if isinstance(inputs, list) else [inputs])]
    flags = {name: value for name, value in flags.items() if value is not None}
    if isinstance(overrides, Settings):
        return load_settings(config, overrides.model_dump() | flags) if config or flags else overrides
    return load_settings(config, (overrides or {}) | flags)


@contextmanager
def job_for(settings: Settings, scheduled: bool = False) -> Iterator[Job]:
    """Start the services, check what can be checked before any work, and raise the alarm on failure."""
    try:
        with services() as running, _one_at_a_time(running, scheduled):
            preflight(settings)
            if all(map(_is_small, settings.inputs)):  # reading more takes every core, so MLflow then loads afterwards
                running.start_mlflow()
            yield Job(settings, running, scheduled)
    except Exception as error:
        fault = explain(error)
        alert(settings, FAILURE, str(fault))
        raise fault from None


def _is_small(name: str) -> bool:
    return Path(name).is_file() and Path(name).stat().st_size < SMALL_BYTES


@contextmanager
def _one_at_a_time(running: Services, scheduled: bool) -> Iterator[None]:
    """Unlike a limit kept by the server, a file lock is free again the moment its holder is killed."""
    if not scheduled:
        yield
        return
    with FileLock(running.workspace.lock("schedule")):
        yield
