"""Faults that can be found in a moment, before any server starts or any line is read."""

import re
from glob import iglob
from pathlib import Path

from segment.config import Settings
from segment.errors import InputError
from segment.outputs.folder import ResultFolder


def preflight(settings: Settings) -> None:
    if not settings.inputs and not settings.sql.url:
        raise InputError("Name an input: a file, a folder or a glob, here or under `inputs` in the config.")
    if re.search(r"[/:]|^\s*$", settings.tracking.model_name) or not settings.tracking.experiment.strip():
        raise InputError("MLflow needs a tracking.experiment, and a tracking.model_name without / or : in it.")
    if settings.report.map == "umap":
        from segment.report.customer_map import require_map

        require_map(settings)
    ResultFolder(settings.out).check(["segments.xlsx"] if settings.report.excel else [])


def surely_missing(name: str) -> bool:
    """Whether an input matches nothing or is empty, in which case the reader will refuse it at once."""
    path = Path(name).expanduser()
    if path.exists():
        return path.is_file() and path.stat().st_size == 0
    return next(iglob(str(path), recursive=True), None) is None  # noqa: PTH207


def is_model_uri(model: str) -> bool:
    return re.match(r"[a-z][a-z0-9+-]+:/", model) is not None


def local_model(model: str) -> Path:
    """The `model/` folder that the user means, who may have named the result folder around it."""
    path = Path(model).expanduser()
    if not model or not path.is_dir():
        raise InputError(
            f"No model at {model!r}. Name a model/ folder, or an MLflow URI such as models:/segment@champion."
        )
    return next(each for each in (path / "data" / "model", path / "model", path) if each.is_dir()).resolve()
