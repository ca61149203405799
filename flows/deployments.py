"""Serve the two schedules. Runs inside a `Child`, whose end also ends any flow run in progress."""

import asyncio
from functools import cache
from pathlib import Path

from prefect.runner import Runner
from prefect.schedules import Cron
from prefect.types.entrypoint import EntrypointType

from segment.flows.engine import require_api
from segment.flows.nightly import scheduled_scoring
from segment.flows.refit import scheduled_refit


def prepare(config: Path, name: str, score: str | None, refit: str | None, zone: str) -> None:
    """Only the config's path is stored, so its secrets stay in the file and each run reads it afresh."""
    require_api()
    for flow, cron in ((scheduled_scoring, score), (scheduled_refit, refit)):
        _runner().add_flow(
            flow,
            name,
            schedules=[Cron(cron, timezone=zone)] if cron else [],
            parameters={"config": str(config)},
            entrypoint_type=EntrypointType.MODULE_PATH,
        )


def run() -> None:
    asyncio.run(_runner().start())


@cache
def _runner() -> Runner:
    return Runner("segment", limit=1, pause_on_shutdown=True)
