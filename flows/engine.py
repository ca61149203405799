"""How Segment's flows and tasks differ from Prefect's plain ones."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from prefect import Flow, Task, get_client
from prefect.context import FlowRunContext
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.settings import PREFECT_API_URL, get_current_settings, temporary_settings
from prefect.utilities.annotations import opaque
from pydantic_core import to_jsonable_python

from segment.errors import SegmentError
from segment.runtime.faults import explain, is_passing
from segment.runtime.redaction import redact, without_secrets
from segment.runtime.services import services

RETRY_SECONDS = [1.0, 3.0]
UNATTENDED_RETRY_SECONDS = [2.0, 10.0, 30.0]
progress = logging.getLogger("segment.progress")


class WorkspaceFlow[**P, R](Flow[P, R]):
    """A flow that brings its own server when none is configured, and stores no secret among its parameters."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        with _prefect_api():
            return super().__call__(*args, **kwargs)

    def serialize_parameters(self, parameters: dict[str, Any]) -> dict[str, Any]:
        return dict(without_secrets(to_jsonable_python(parameters, fallback=lambda value: type(value).__name__)))

    def with_options(self, **options: Any) -> WorkspaceFlow[P, R]:
        changed: Any = super().with_options(**options)
        changed.__class__ = WorkspaceFlow
        return changed


def flow[**P, R](name: str, **options: Any) -> Callable[[Callable[P, R]], WorkspaceFlow[P, R]]:
    return lambda function: WorkspaceFlow(_explained(function), name=name, persist_result=False, **options)


def step[**P, R](doing: str, retried: bool = False) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Make a function a Prefect task whose arguments, being customer data, are not walked, hashed or stored."""

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        task = Task(_explained(function), name=function.__name__, persist_result=False, retry_condition_fn=_may_pass)

        @wraps(function)
        def run(*args: P.args, **kwargs: P.kwargs) -> R:
            progress.info(doing)
            delays = _retry_delays() if retried else []
            chosen: Any = task.with_options(retries=len(delays), retry_delay_seconds=delays) if delays else task
            return chosen(*map(opaque, args), **{name: opaque(value) for name, value in kwargs.items()})

        return run

    return decorate


def require_api() -> None:
    with get_client(sync_client=True) as client:
        if client.api_healthcheck():
            raise SegmentError(f"The Prefect server at {redact(str(get_current_settings().api.url))} does not answer.")


def _retry_delays() -> list[float]:
    from prefect.runtime import deployment

    return UNATTENDED_RETRY_SECONDS if deployment.id else RETRY_SECONDS


def _may_pass(task: Any, run: Any, state: Any) -> bool:
    return is_passing(state.data)


def _explained[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Prefect stores the text and traceback of what is raised."""

    @wraps(function)
    def run(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return function(*args, **kwargs)
        except Exception as error:
            fault = explain(error)
        raise fault from None

    return run


@contextmanager
def _prefect_api() -> Iterator[None]:
    with services() as running:
        if get_current_settings().api.url or FlowRunContext.get():  # a subflow belongs with its parent
            require_api()
            yield
            return
        with temporary_settings({PREFECT_API_URL: running.prefect_api()}):
            try:
                yield
            finally:  # task runs and logs travel in the background, and the server is about to stop
                APILogWorker.drain_all(timeout=5)
                EventsWorker.drain_all(timeout=5)
