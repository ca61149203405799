"""`segment audience`: a campaign list from a result."""

import click


@click.command("audience")
def command() -> None:
    """Write a campaign list with a holdout."""
    raise click.UsageError("Not available yet.")
