"""`segment rollback`"""

from pathlib import Path

import click


@click.command("rollback")
@click.option("--config", type=click.Path(path_type=Path), help="The schedule's YAML file, for its model's name.")
def command(config: Path | None) -> None:
    """Go back to the champion before this one."""
    from filelock import FileLock

    from segment.config import load_settings
    from segment.runtime.history import History
    from segment.runtime.services import services

    name = load_settings(config).tracking.model_name
    with services() as running, FileLock(running.workspace.lock("schedule")):
        old, new = running.mlflow("registry:roll_back", name)
        history = History(running.workspace)
        history.note_champion(name, history.fit_of(new.model_digest))
    click.echo(f"The champion of {name} is version {new.number} again, in place of version {old.number}.", err=True)
    click.echo("The next scheduled scoring uses it.", err=True)
