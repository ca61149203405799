"""`segment check`"""

import json
from typing import TYPE_CHECKING, Any

import click

from segment.cli.display import printable
from segment.cli.loading import reading_only
from segment.cli.options import reading_options, settings_from

if TYPE_CHECKING:
    from segment.ingest import Ledger


@click.command("check")
@click.argument("inputs", nargs=-1, metavar="INPUT...")
@click.option("--json", "as_json", is_flag=True, help="Print the counts as JSON.")
@reading_options
def command(as_json: bool, **options: Any) -> None:
    """Read an export and say what was understood.

    INPUT is a file, a folder or a glob. Nothing is started or written.
    """
    with reading_only():
        from segment.ingest import read

        ledger = read(None, settings_from(**options), keep_sample=False).ledger
    click.echo(json.dumps(ledger.summary(), indent=2) if as_json else "\n".join(map(printable, _lines(ledger))))
    for note in ledger.notes:
        click.echo(f"- {printable(note)}", err=True)


def _lines(ledger: Ledger) -> list[str]:
    def row(label: str, count: int, money: float | None) -> str:
        return (
            f"  {label:<36}{count:>12,}"
            + ("" if money is None else f"{money:>18,.2f} {ledger.currency or ''}").rstrip()
        )

    period = f", from {ledger.period[0]} to {ledger.period[1]}" if ledger.period else ""
    name = ledger.files[0] if len(ledger.files) == 1 else f"{len(ledger.files)} tables"
    return [
        f"{name}: {ledger.customers:,} customers{period}",
        "",
        "Columns",
        *(f"  {role:<13}{header}" for role, header in ledger.columns.items()),
        "",
        "Rows",
        row("read", ledger.rows_read, None),
        row("used", ledger.rows_used, ledger.amount_used),
        *(row(f"set aside: {why}", n, ledger.amount_set_aside.get(why)) for why, n in ledger.rows_set_aside.items()),
        "",
    ]
