"""A run's outcome in the terminal."""

import shutil
import textwrap
import unicodedata
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from segment.outputs.outcome import Outcome

NAME_COLUMN = 1  # the only one that is not a number
WIDEST = 110


def show(outcome: Outcome) -> None:
    width = min(shutil.get_terminal_size((WIDEST, 24)).columns, WIDEST)
    notes = [
        line
        for note in [outcome.rows, *outcome.notes]
        for line in textwrap.wrap(printable(note), width, initial_indent="- ", subsequent_indent="  ")
    ]
    places = [f"Report:  {outcome.folder / 'report.html'}", f"Results: {outcome.folder}"]
    if outcome.mlflow_link:
        places.append(f"MLflow:  run {outcome.summary['mlflow_run_id']}; `segment ui` opens it")
    click.echo("\n".join(["", outcome.headline, "", *aligned(outcome.table), ""]))
    click.echo("\n".join([*notes, "", *map(printable, places)]), err=True)


def aligned(table: list[list[str]]) -> list[str]:
    rows = [[printable(cell) for cell in row] for row in table]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]

    def padded(index: int, cell: str) -> str:
        space = " " * (widths[index] - _width(cell))
        return cell + space if index == NAME_COLUMN else space + cell

    return ["  ".join(padded(*each) for each in enumerate(row)).rstrip() for row in rows]


def printable(text: str) -> str:
    """Text from the data must not move the cursor or restyle the terminal."""
    return "".join(" " if unicodedata.category(each) in ("Cc", "Cs", "Zl", "Zp") else each for each in text)


def _width(text: str) -> int:
    return sum(0 if unicodedata.combining(each) else 1 + (unicodedata.east_asian_width(each) in "WF") for each in text)
