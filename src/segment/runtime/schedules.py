"""When the scheduled flows run, and the same as a prefect.yaml for a work pool."""

from importlib.resources import files
from pathlib import Path

import yaml

from segment.config import Settings
from segment.errors import InputError


def shop_zone(settings: Settings) -> str:
    """Prefect takes a schedule with no zone as UTC."""
    from tzlocal import get_localzone_name

    return settings.schedule.timezone or settings.timezone or get_localzone_name() or "UTC"


def check_crons(settings: Settings) -> None:
    from prefect.schedules import Cron

    for name, cron in (("score", settings.schedule.score), ("refit", settings.schedule.refit)):
        try:
            if cron:
                Cron(cron)
        except ValueError:
            raise InputError(f'schedule.{name} must be a cron line such as "0 2 * * *", not {cron!r}.') from None


def work_pool_file(settings: Settings, config: Path, pool: str, workspace: Path) -> str:
    project = yaml.safe_load((files("segment") / "flows" / "prefect.yaml").read_bytes())
    shared = project.pop("definitions")  # the deployments hold these very objects
    shared["parameters"]["config"] = str(config)
    shared["work_pool"]["name"] = pool
    shared["work_pool"]["job_variables"]["working_dir"] = str(Path.cwd())
    shared["work_pool"]["job_variables"]["env"]["SEGMENT_HOME"] = str(workspace)
    for deployment, cron in zip(
        project["deployments"], (settings.schedule.score, settings.schedule.refit), strict=True
    ):
        deployment["name"] = settings.tracking.model_name
        deployment["schedules"] = [{"cron": cron, "timezone": shop_zone(settings)}] if cron else []
    return yaml.safe_dump(project, sort_keys=False, allow_unicode=True)
