"""`segment demo`"""

import os
from pathlib import Path

import click

from segment.cli.session import run_flow, start_early


@click.command("demo")
@click.option(
    "--out", type=click.Path(path_type=Path), default="segment-demo", show_default=True, help="The result folder."
)
@click.option("--lines", type=click.IntRange(1_000), default=200_000, show_default=True, help="The shop's size.")
@click.option("--k", type=int, help="The number of segments.  [default: chosen from the data]")
@click.pass_context
def command(ctx: click.Context, out: Path, lines: int, k: int | None) -> None:
    """Make up a shop and find its segments."""
    workspace = start_early(ctx).workspace
    from segment.config import load_settings
    from segment.demo import write_shop
    from segment.outputs.preflight import preflight

    sales = workspace.root / "demo" / f"sales-{lines}.csv"
    settings = load_settings(None, {"inputs": [str(sales)], "out": out, "k": k})
    preflight(settings)
    sales.parent.mkdir(exist_ok=True)
    draft = sales.with_suffix(f".{os.getpid()}.part")  # another demo may be reading the last one
    try:
        write_shop(draft, lines)
        draft.replace(sales)
    finally:
        draft.unlink(missing_ok=True)
    click.echo(f"Made up a shop's sales: {sales}", err=True)
    run_flow("segment_customers", settings=settings)
