"""`segment run`"""

from pathlib import Path
from typing import Any

import click

from segment.cli.options import reading_options, settings_from
from segment.cli.session import refuse_early, run_flow, start_early


@click.command("run")
@click.argument("inputs", nargs=-1, metavar="INPUT...")
@click.option("--out", type=click.Path(path_type=Path), help="The result folder.  [default: segment-results]")
@click.option("--k", type=int, help="The number of segments.  [default: chosen from the data]")
@click.option("--excel", is_flag=True, help="Also write segments.xlsx.")
@reading_options
@click.pass_context
def command(ctx: click.Context, pairs: tuple[str, ...], excel: bool, **options: Any) -> None:
    """Find the segments in an export.

    INPUT is a file, a folder or a glob. With none, the config's `inputs` or `sql` is read.
    """
    start_early(ctx)
    settings = settings_from(pairs=pairs + ("report.excel=true",) * excel, **options)
    refuse_early(settings)
    run_flow("segment_customers", settings=settings)
