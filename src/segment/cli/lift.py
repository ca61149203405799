"""`segment lift`: what a campaign added."""

import click


@click.command("lift")
def command() -> None:
    """Measure a campaign against its holdout."""
    raise click.UsageError("Not available yet.")
