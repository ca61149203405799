"""The `segment` command. Its modules import heavy libraries inside their functions, so that --help is instant."""

import gc
import signal
import sys
from importlib import import_module
from types import FrameType
from typing import NoReturn

import click

from segment.errors import InputError

COMMANDS = ("demo", "run", "check", "init", "score", "audience", "lift", "ui", "serve", "rollback")


class Stopped(BaseException):
    """A signal asked the command to end."""

    def __init__(self, number: int) -> None:
        super().__init__(f"Stopped by {signal.Signals(number).name}")
        self.number = number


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
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _stop)
    try:
        segment()
    except Stopped as stop:
        click.echo(f"{stop}.", err=True)
        sys.exit(128 + stop.number)
    except KeyboardInterrupt, SystemExit:
        raise
    except BaseException as error:  # a panic in Polars is no Exception
        from segment.cli.display import printable
        from segment.runtime.faults import explain

        fault = explain(error)
        click.echo("Error: " + "\n".join(map(printable, str(fault).split("\n"))), err=True)
        sys.exit(2 if isinstance(fault, InputError) else 1)
    finally:
        gc.freeze()  # or the interpreter spends half a second collecting what it is about to drop


def _stop(number: int, frame: FrameType | None) -> NoReturn:
    raise Stopped(number)
