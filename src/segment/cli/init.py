"""`segment init`"""

from pathlib import Path
from typing import Any

import click

from segment.cli.options import reading_options, settings_from
from segment.errors import InputError


@click.command("init")
@click.argument("inputs", nargs=-1, metavar="INPUT...")
@click.option(
    "--out",
    "target",
    type=click.Path(path_type=Path),
    default="segment.yaml",
    show_default=True,
    help="The file to write.",
)
@reading_options
def command(target: Path, **options: Any) -> None:
    """Write a commented segment.yaml for an export.

    It holds what `segment check` understood, for you to correct and pass to other commands with --config.
    """
    from segment.config.template import commented
    from segment.ingest import read

    if target.exists():
        raise InputError(f"{target} already exists. Remove it, or name another file with --out.")
    settings = settings_from(**options)
    ledger = read(None, settings, keep_sample=False).ledger
    text = commented(settings, ledger.settled, ledger.notes, target.parent)
    try:
        with target.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise InputError(f"{target} cannot be written: {error.strerror}.") from None
    click.echo(f"Wrote {target}. Look it over, then: segment run --config {target}", err=True)
