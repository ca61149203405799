"""`segment audience`: a campaign list from a result."""

import shlex
from pathlib import Path
from typing import Any

import click

from segment.cli.display import printable

HARD_TO_REACH = 0.25  # few campaigns add more


@click.command("audience")
@click.argument("result", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--segment", multiple=True, metavar="ID", help="A segment's number or name. Repeat it for several.")
@click.option("--component", metavar="NAME", help="Those who score highest on this component.")
@click.option("--top", type=float, metavar="SHARE", help="With --component: the share to take.  [default: 0.2]")
@click.option("--lowest", is_flag=True, help="With --component: take its low end.")
@click.option("--bundle", metavar="N", help="Buyers of just one of a pair: its place in affinities.csv, or 'A + B'.")
@click.option("--offer", metavar="CATEGORY", help="With --bundle: only those who lack this category.")
@click.option("--holdout", default=0.2, metavar="SHARE", show_default=True, help="The share that gets no offer.")
@click.option("--days", default=28, metavar="N", show_default=True, help="How long you will count sales for.")
@click.option("--seed", default=0, metavar="N", show_default=True, help="Another seed draws another holdout.")
@click.option("--out", required=True, type=click.Path(path_type=Path), metavar="FILE.csv", help="The list.")
@click.option("--force", is_flag=True, help="Replace a different list that was never sent.")
def command(result: Path, out: Path, force: bool, **choices: Any) -> None:
    """Write a campaign list with a holdout."""
    from segment.campaign import make_audience

    audience = make_audience(result, **choices)
    audience.save(out, force)
    click.echo(printable(f"{len(audience.rows):,} customers: {audience.description}"))
    for name in ("target", "holdout"):
        past = audience.group(name).to_numpy()
        click.echo(f"  {name:8}{len(past):>9,}  mean past {audience.measure} {past.mean():,.2f}")
    span = f"{audience.days:,} days of sales" if audience.days else "a period as long as the export's"
    click.echo(f"Smallest detectable lift: about {audience.smallest_lift:.1%} over {span} (80% power, 95% confidence)")
    if audience.smallest_lift > HARD_TO_REACH:
        click.echo("To detect less, widen the audience, hold out up to half, or count sales for more --days.", err=True)
    path = printable(shlex.quote(str(out)))
    click.echo(f"Wrote {path}. Contact only the target group, keep the file, then: segment lift {path} SALES", err=True)
