"""Lay the user's file and flags over the defaults."""

from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from segment.config.settings import Settings
from segment.errors import InputError


def load_settings(config: str | Path | None = None, overrides: dict[str, Any] | None = None) -> Settings:
    """The defaults, then the YAML file `config`, then `overrides` (nested like the file)."""
    values = yaml.safe_load((files("segment") / "configs" / "default.yaml").read_bytes())
    if config is not None:
        values = _overlay(values, yaml.safe_load(Path(config).read_bytes()) or {})
    try:
        return Settings.model_validate(_overlay(values, overrides or {}))
    except ValidationError as error:
        raise InputError(str(error)) from None


def _overlay(base: dict[str, Any], top: dict[str, Any]) -> dict[str, Any]:
    return base | {
        key: _overlay(base[key], value) if isinstance(value, dict) and isinstance(base.get(key), dict) else value
        for key, value in top.items()
    }
