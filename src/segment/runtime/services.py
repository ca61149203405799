"""The embedded Prefect server and the MLflow client, each in a child process.

Both take seconds to import, so they load beside the parent's own imports. The parent never imports MLflow,
whose global state and long retries stay out of the user's process.
"""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from segment.runtime.child import Child
from segment.runtime.environment import MLFLOW_CLIENT, keep_local
from segment.runtime.ports import HOST, MLFLOW_PORT
from segment.runtime.workspace import Workspace, sqlite_url

START_SECONDS = 300  # an upgrade may have to migrate the store
MLFLOW_SECONDS = 120
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"), "1")
_current: ContextVar[Services | None] = ContextVar("services", default=None)


class Services:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.named_tracking_uri = os.environ.get("MLFLOW_TRACKING_URI") or None
        self._prefect: Child | None = None
        self._mlflow: Child | None = None

    @property
    def tracking_uri(self) -> str:
        return self.named_tracking_uri or sqlite_url(self.workspace.mlflow_database)

    @property
    def has_mlflow_server(self) -> bool:
        return self.tracking_uri.startswith(("http://", "https://"))

    def mlflow_link(self, page: str) -> str:
        """Where a page of the UI is, or will be once `segment ui` runs."""
        if self.has_mlflow_server:
            return re.sub(r"//[^/]*@", "//", self.tracking_uri).rstrip("/") + page
        return os.environ.get("SEGMENT_MLFLOW_UI", f"http://{HOST}:{MLFLOW_PORT}") + page

    def start_prefect(self, port: int | None = None) -> None:
        """Begin to start a server: for one run, or with a port a full one."""
        if self._prefect is None:
            self._prefect = self.child("The Prefect server", "prefect", {})
            self._api = self._prefect.submit("segment.runtime.prefect_server:start", self.workspace.prefect_home, port)

    def prefect_api(self) -> str:
        self.start_prefect()
        assert self._prefect
        return str(self._prefect.wait(self._api, START_SECONDS))

    def start_mlflow(self) -> Child:
        if self._mlflow is None or not self._mlflow.alive:
            self._mlflow = self.mlflow_child("MLflow")
            self._mlflow.submit("segment.tracking.connection:warm_up")
        return self._mlflow

    def mlflow_child(self, purpose: str) -> Child:
        """A child in which MLflow's client reaches the right store."""
        settings = {name: os.environ.get(name, value) for name, value in MLFLOW_CLIENT.items()}
        settings["MLFLOW_TRACKING_URI"] = self.tracking_uri
        settings["SEGMENT_ARTIFACTS"] = str(self.workspace.artifacts)
        settings["SEGMENT_MLFLOW_LOCK"] = str(self.workspace.lock("mlflow"))
        child = self.child(purpose, "mlflow", settings | ONE_THREAD)
        child.submit("segment.runtime.environment:hide_packages", "polars", "scipy")
        if not self.named_tracking_uri:
            child.submit("segment.runtime.databases:ensure_database", "mlflow", self.workspace.mlflow_database)
            child.submit(
                "segment.runtime.databases:follow_move", self.workspace.mlflow_database, self.workspace.artifacts
            )
        return child

    def mlflow(self, function: str, *arguments: Any) -> Any:
        """Call `module:function` of `segment.tracking`."""
        return self.start_mlflow().call(f"segment.tracking.{function}", *arguments, timeout=MLFLOW_SECONDS)

    def child(self, purpose: str, log: str, settings: dict[str, str]) -> Child:
        return Child(
            purpose, self.workspace.log(log), os.environ | {"SEGMENT_HOME": str(self.workspace.root)} | settings
        )

    @property
    def alive(self) -> bool:
        return self._prefect is None or self._prefect.alive

    def close(self) -> None:
        children = [child for child in (self._prefect, self._mlflow) if child]
        for child in children:
            child.dismiss()
        for child in children:
            child.close()


@contextmanager
def services() -> Iterator[Services]:
    """The services already in use, or new ones that end with the block."""
    if current := _current.get():
        yield current
        return
    keep_local()
    started = Services(Workspace.open())
    token = _current.set(started)
    try:
        yield started
    finally:
        _current.reset(token)
        started.close()
