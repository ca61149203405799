"""Prefect's server on the workspace's store. Runs inside a `Child`."""

import asyncio
import os
import socket
import threading
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import UUID

from segment.errors import SegmentError
from segment.runtime.child_main import last_wishes
from segment.runtime.databases import ensure_database
from segment.runtime.ports import HOST, listen
from segment.runtime.workspace import sqlite_url

if TYPE_CHECKING:
    from starlette.types import ASGIApp, Receive, Scope, Send

UNDER_WAY = ("PENDING", "RUNNING", "CANCELLING")
BUSY_ROUTES = ("/flows", "/flow_runs", "/logs", "/artifacts", "/events", "/admin", "/csrf-token")
FOR_ONE_RUN = {
    "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "100",
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_BATCH_SIZE": "100",
    "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": "false",
}


def start(home: Path, port: int | None) -> str:
    """Return the API's address once it answers. With a port, the scheduler and the UI run too."""
    listener = listen(port or 0, or_any=True)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    url = f"http://{HOST}:{listener.getsockname()[1]}/api"
    ensure_database("prefect", home / "prefect.db")
    for name in ("PREFECT_PROFILE", "PREFECT_API_DATABASE_CONNECTION_URL"):  # meant for the user's own server
        os.environ.pop(name, None)
    os.environ.update(
        FOR_ONE_RUN if port is None else {},
        PREFECT_API_URL=url,
        PREFECT_HOME=str(home),
        PREFECT_SERVER_DATABASE_CONNECTION_URL=sqlite_url(home / "prefect.db", "sqlite+aiosqlite"),
        PREFECT_SERVER_DATABASE_MIGRATE_ON_START="false",
        PREFECT_SERVER_UI_API_URL="/api",
        PREFECT_SERVER_UI_STATIC_DIRECTORY=str(home / "ui"),
    )
    server = Server(listener, for_one_run=port is None)
    last_wishes.append(server.stop)
    return url


class Server:
    def __init__(self, listener: socket.socket, for_one_run: bool) -> None:
        import uvicorn
        from prefect.server.api import server
        from prefect.server.database.orm_models import FlowRunState
        from sqlalchemy import event

        self.flow_runs: set[UUID] = set()
        event.listen(FlowRunState, "after_insert", self._note_state)
        if for_one_run:  # FastAPI builds each router that a request has to pass
            routers: Any = sorted(server.API_ROUTERS, key=lambda router: router.prefix not in BUSY_ROUTES)
            server.API_ROUTERS = routers
        self.gate = Gate(server.create_app(ephemeral=for_one_run))
        self.uvicorn = uvicorn.Server(
            uvicorn.Config(self.gate, log_level="warning", access_log=False, timeout_graceful_shutdown=2)
        )
        self.loop = asyncio.new_event_loop()
        serving = self.uvicorn.serve([listener])
        self.thread = threading.Thread(target=self.loop.run_until_complete, args=(serving,), daemon=True)
        self.thread.start()
        while not self.uvicorn.started:
            if not self.thread.is_alive():
                raise SegmentError("The Prefect server did not start. See logs/prefect.log in the workspace.")
            time.sleep(0.01)

    def stop(self) -> None:
        """Write what is still queued, which holds the task runs."""
        asyncio.run_coroutine_threadsafe(self._wind_down(), self.loop).result(8)

    def _note_state(self, mapper: Any, connection: Any, state: Any) -> None:
        if state.type.value in UNDER_WAY:
            self.flow_runs.add(state.flow_run_id)

    async def _wind_down(self) -> None:
        from prefect.server.utilities.messaging.memory import Topic

        await self.gate.close()
        await _mark_crashed(set(self.flow_runs))
        while any(each._queue.qsize() for each in Topic.by_name("events")._subscriptions):
            await asyncio.sleep(0.01)
        await self.uvicorn.lifespan.shutdown()


class Gate:
    """Turns away other web sites' pages, which could otherwise run code here, and everyone once it is closed."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self._open = True
        self._requests = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan" and not (self._open and _is_local(dict(scope["headers"]))):
            from starlette.responses import PlainTextResponse

            return await PlainTextResponse("This server answers only its own pages.", 403)(scope, receive, send)
        self._requests += scope["type"] == "http"
        try:
            await self.app(scope, receive, send)
        finally:
            self._requests -= scope["type"] == "http"

    async def close(self) -> None:
        self._open = False
        while self._requests:
            await asyncio.sleep(0.01)


def _is_local(headers: dict[bytes, Any]) -> bool:
    host = headers.get(b"host", b"").decode("latin-1")
    origin = headers.get(b"origin", b"").decode("latin-1")
    return host.partition(":")[0] in (HOST, "localhost") and origin in ("", f"http://{host}")


async def _mark_crashed(flow_runs: set[UUID]) -> None:
    """A killed parent cannot report on its runs, which would otherwise stay Running for ever."""
    from prefect.server.database import provide_database_interface
    from prefect.server.models.flow_runs import read_flow_run, set_flow_run_state
    from prefect.server.schemas.states import Crashed

    async with provide_database_interface().session_context(begin_transaction=True) as session:
        for identity in flow_runs:
            run = await read_flow_run(session, identity)  # type: ignore[attr-defined]
            if run and run.state_type and run.state_type.value in UNDER_WAY:
                crashed: Any = Crashed(message="Its process was killed.")
                await set_flow_run_state(session, identity, crashed, force=True)
