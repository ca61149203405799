"""The `segment` command. Its modules import heavy libraries inside their functions, so that --help is instant."""

import sys
from importlib import import_module

import click

from segment.errors import InputError, SegmentError

COMMANDS = ("demo", "run", "check", "init", "score", "audience", "lift", "ui", "serve", "rollback")


class Commands(click.Group):
    """Each command is the function `command` in the module of its name."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"segment.cli.{cmd_name}").command if cmd_name in COMMANDS else None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="segment-retail")
def segment() -> None:
    """Customer segments from raw till exports."""


def main() -> None:
    try:
        segment()
    except SegmentError as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(2 if isinstance(error, InputError) else 1)
