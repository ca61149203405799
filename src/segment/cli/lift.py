"""`segment lift`: what a campaign added."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from segment.cli.display import printable
from segment.cli.options import reading_options, settings_from

if TYPE_CHECKING:
    from segment.campaign import Lift


@click.command("lift")
@click.argument("audience", metavar="LIST", type=click.Path(path_type=Path))
@click.argument("inputs", nargs=-1, metavar="SALES...")
@click.option("--start", metavar="DATE", help="The campaign's first day. By default, the day after the list's data.")
@click.option("--category", metavar="NAME", help="Count purchases of this category instead of spend.")
@click.option("--confidence", default=0.95, metavar="SHARE", show_default=True, help="The level of the interval.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
@reading_options
def command(
    audience: Path, start: str | None, category: str | None, confidence: float, as_json: bool, **options: Any
) -> None:
    """Measure a campaign against its holdout."""
    from segment.campaign import measure_lift

    settings = settings_from(**options)
    lift = measure_lift(audience, None, start=start, category=category, confidence=confidence, settings=settings)
    click.echo(json.dumps(lift.summary(), indent=2) if as_json else "\n".join(map(printable, _lines(lift))))
    for note in lift.notes:
        click.echo(f"- {printable(note)}", err=True)


def _lines(lift: Lift) -> list[str]:
    if lift.low > 0:
        verdict = "The campaign worked: the whole interval is above zero."
    elif lift.high < 0:
        verdict = "The campaign did harm: the whole interval is below zero."
    else:
        verdict = "No effect is shown: the interval includes zero."
    level = f"{lift.confidence * 100:g}% interval"
    adjusted = f", adjusted for {lift.adjusted_for}" if lift.adjusted_for and lift.target.buyers else ""
    period = " from {} to {}".format(*lift.period) if lift.period else ""
    size = f"{lift.lift:+.1%} ({level} {lift.low:+.1%} to {lift.high:+.1%}){adjusted}"
    if not lift.holdout.buyers:
        size = f"the holdout has none ({level} from {lift.low:+.1%} up)"
    lines = [
        f"Lift in {lift.measure}: {size}",
        verdict,
        f"Extra {lift.measure}{period}: {lift.extra:,.0f} ({lift.extra_low:,.0f} to {lift.extra_high:,.0f})",
        "",
        f"{'':8}{'customers':>10}{'buyers':>10}{'mean':>12}{lift.adjusted_for or '':>12}",
    ]
    for name, group in (("target", lift.target), ("holdout", lift.holdout)):
        past = "" if group.past_mean is None else f"{group.past_mean:,.2f}"
        lines.append(f"{name:8}{group.customers:>10,}{group.buyers:>10,}{group.mean:>12,.2f}{past:>12}")
    return [line.rstrip() for line in lines]
