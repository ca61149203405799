"""`segment ui`"""

from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from segment.cli import Stopped

if TYPE_CHECKING:
    from segment.runtime.child import Child
    from segment.runtime.services import Services


@click.command("ui")
@click.option("--port", type=click.IntRange(0, 65535), help="[default: 5000, or a free one]")
@click.option("--config", type=click.Path(path_type=Path), help="A YAML file of settings, for its experiment's name.")
def command(port: int | None, config: Path | None) -> None:
    """Open the MLflow UI on this workspace."""
    from segment.config import load_settings
    from segment.runtime.services import MLFLOW_SECONDS, services

    experiment = load_settings(config).tracking.experiment
    with suppress(Stopped), services() as running, closing(running.mlflow_child("The MLflow UI")) as child:
        page = child.call("segment.tracking.ui:runs_page", experiment, timeout=MLFLOW_SECONDS)
        click.echo(start_ui(running, child, port) + page)
        if not running.has_mlflow_server:
            click.echo("Press Ctrl-C to stop.", err=True)
            child.call("segment.tracking.ui:wait", timeout=None)


def start_ui(running: Services, child: Child, port: int | None) -> str:
    """The UI's address. A tracking server that the user named has its own."""
    from segment.runtime.services import START_SECONDS

    if running.has_mlflow_server:
        return running.mlflow_link("")
    return str(child.call("segment.tracking.ui:start", port, timeout=START_SECONDS))
