"""`segment score`"""

from pathlib import Path
from typing import Any

import click

from segment.cli.options import reading_options, settings_from
from segment.cli.session import refuse_early, run_flow, start_early


@click.command("score")
@click.argument("inputs", nargs=-1, metavar="INPUT...")
@click.option("--model", required=True, help="A model/ folder, a result folder or an MLflow URI.")
@click.option("--out", required=True, type=click.Path(path_type=Path), help="The result folder.")
@click.option("--force", is_flag=True, help="Replace assignments even if the export looks stale or half-delivered.")
@reading_options
@click.pass_context
def command(ctx: click.Context, model: str, force: bool, **options: Any) -> None:
    """Assign customers with a saved model."""
    running = start_early(ctx)
    from segment.outputs.preflight import is_model_uri, local_model

    settings = settings_from(**options)
    if is_model_uri(model):
        running.start_mlflow()
    else:
        local_model(model)
    refuse_early(settings)
    run_flow("score_customers", model=model, settings=settings, force=force)
