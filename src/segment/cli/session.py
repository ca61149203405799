"""Run a flow from the command line: quickly, quietly, and with its outcome shown."""

import logging
import sys
import warnings
from typing import TYPE_CHECKING, Any

import click

from segment.cli.loading import load_quickly

if TYPE_CHECKING:
    from segment.config import Settings
    from segment.runtime.services import Services


def start_early(ctx: click.Context) -> Services:
    """Start the Prefect server before anything heavy is imported. It ends with the command."""
    from segment.runtime.environment import isolate_prefect, named_prefect_api
    from segment.runtime.services import services

    running = ctx.with_resource(services())
    isolate_prefect(running.workspace.prefect_home)
    if not named_prefect_api():
        running.start_prefect()
    return running


def refuse_early(settings: Settings) -> None:
    from segment.outputs.preflight import preflight, surely_missing

    preflight(settings)
    if any(map(surely_missing, settings.inputs)):
        from segment.ingest import read

        read(settings.inputs, settings)  # for the reader's own words


def run_flow(name: str, **parameters: Any) -> None:
    from segment.cli.display import show
    from segment.outputs.outcome import Incomplete

    _show_progress_only()
    load_quickly("segment.flows")
    from segment import flows

    try:
        show(getattr(flows, name)(**parameters))
    except Incomplete as error:
        show(error.outcome)
        raise


def _show_progress_only() -> None:
    if not sys.warnoptions:
        warnings.simplefilter("ignore")
    logging.raiseExceptions = False  # or Prefect prints each log line that its server did not take
    progress = logging.getLogger("segment.progress")
    progress.handlers = [logging.StreamHandler(sys.stderr)]
    progress.propagate = False
    progress.setLevel(logging.INFO)
    progress.info("Starting")
