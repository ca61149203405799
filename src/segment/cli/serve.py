"""`segment serve`"""

from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from segment.cli import Stopped
from segment.cli.session import run_flow, start_early
from segment.cli.ui import start_ui
from segment.errors import SegmentError

if TYPE_CHECKING:
    from segment.config import Settings
    from segment.runtime.child import Child
    from segment.runtime.services import Services

JOBS = {"score": "scheduled_scoring", "refit": "scheduled_refit"}
PORT = click.IntRange(0, 65535)


@click.command("serve")
@click.option("--config", required=True, type=click.Path(path_type=Path), help="A YAML file with `inputs` or `sql`.")
@click.option("--port", type=PORT, help="For Prefect.  [default: 4200, or a free one]")
@click.option("--mlflow-port", type=PORT, help="[default: 5000, or a free one]")
@click.option("--work-pool", metavar="POOL", help="Serve nothing, and print a prefect.yaml for this work pool.")
@click.option("--once", type=click.Choice(list(JOBS)), help="Serve nothing, and do this scheduled job now.")
@click.option("--force", is_flag=True, help="With --once: skip the checks on the export and the new model.")
@click.pass_context
def command(
    ctx: click.Context,
    config: Path,
    port: int | None,
    mlflow_port: int | None,
    work_pool: str | None,
    once: str | None,
    force: bool,
) -> None:
    """Score and refit on a schedule."""
    if force and not once:
        raise click.UsageError("--force needs --once.")
    from segment.config import load_settings
    from segment.outputs.preflight import preflight
    from segment.runtime.environment import isolate_prefect
    from segment.runtime.schedules import check_crons, shop_zone, work_pool_file
    from segment.runtime.services import services

    config = config.expanduser().absolute()
    settings = load_settings(config)
    preflight(settings)
    if once:
        start_early(ctx).start_mlflow()
        run_flow(JOBS[once], config=config, force=force)
        return
    with suppress(Stopped), services() as running:
        isolate_prefect(running.workspace.prefect_home)
        zone = shop_zone(settings)
        check_crons(settings)
        if work_pool:
            click.echo(work_pool_file(settings, config, work_pool, running.workspace.root), nl=False)
        else:
            _serve(running, config, settings, zone, port, mlflow_port)


def _serve(
    running: Services, config: Path, settings: Settings, zone: str, port: int | None, mlflow_port: int | None
) -> None:
    from segment.runtime.environment import named_prefect_api
    from segment.runtime.ports import PREFECT_PORT, free_port
    from segment.runtime.redaction import redact

    if not named_prefect_api():
        running.start_prefect(free_port(PREFECT_PORT if port is None else port, or_any=port is None))
    with ExitStack() as children:
        viewer = children.enter_context(closing(running.mlflow_child("The MLflow UI")))
        environment = {"PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "INFO"}
        try:
            environment["SEGMENT_MLFLOW_UI"] = start_ui(running, viewer, mlflow_port)
            click.echo(f"MLflow:  {environment['SEGMENT_MLFLOW_UI']}", err=True)
        except SegmentError as error:
            click.echo(f"The schedules run without the MLflow UI. {error}", err=True)
        environment["PREFECT_API_URL"] = api = named_prefect_api() or running.prefect_api()
        runner = children.enter_context(closing(running.child("The schedule runner", "schedule", environment)))
        crons = (settings.schedule.score, settings.schedule.refit)
        name = settings.tracking.model_name
        runner.call("segment.flows.deployments:prepare", config, name, *crons, zone, timeout=120)
        click.echo(f"Prefect: {redact(api.removesuffix('/api'))}", err=True)
        scoring, refitting = (f'at "{cron}"' if cron else "on request" for cron in crons)
        click.echo(f"Scoring {scoring}, refitting {refitting} ({zone}).", err=True)
        click.echo(f"Serving; the log is {runner.log}. Press Ctrl-C to stop.", err=True)
        _watch(running, runner)


def _watch(running: Services, runner: Child) -> None:
    """End with an error as soon as any part does, so that a service manager can restart the whole."""
    from concurrent.futures import wait

    serving = runner.submit("segment.flows.deployments:run")
    try:
        while running.alive and not serving.done():
            wait([serving], 1)
    except Stopped:
        runner.interrupt()  # it pauses the schedules, so that no missed runs pile up
        wait([serving], 10)
        raise
    raise SegmentError(f"The schedules stopped. See the logs in {runner.log.parent}.")
