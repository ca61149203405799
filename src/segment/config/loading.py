"""Lay the user's file and flags over the defaults."""

import glob
import os
import re
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import ValidationError

from segment.config.document import read_document
from segment.config.settings import Role, Settings
from segment.errors import InputError

SECRETS = (("sql", "url"), ("sink", "url"), ("schedule", "webhook"))
OTHER_NAMES = {"n_clusters": "k", "clusters": "k", "segments": "k", "random_state": "seed", "delimiter": "separator"}
OTHER_NAMES |= {"output": "out", "date": "timestamp", "price": "unit_price", "order": "transaction", "qty": "quantity"}


def load_settings(config: str | Path | None = None, overrides: dict[str, Any] | None = None) -> Settings:
    """The defaults, then the YAML file `config`, then `overrides` (nested like the file)."""
    values = _defaults()
    if config is not None:
        path = Path(config).expanduser()
        values = _overlay(values, _from_file(read_document(path), path.parent))
    try:
        return Settings.model_validate(_overlay(values, overrides or {}))
    except ValidationError as error:
        raise InputError("\n".join(map(_complaint, error.errors()[:10]))) from None


@cache
def _defaults() -> dict[str, Any]:
    return yaml.safe_load((files("segment") / "configs" / "default.yaml").read_bytes())


def _overlay(base: dict[str, Any], top: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in top.items():
        is_section = isinstance(base.get(key), dict) and (value is None or isinstance(value, dict))
        merged[key] = _overlay(base[key], value or {}) if is_section else value
    return merged


def _from_file(values: dict[str, Any], folder: Path) -> dict[str, Any]:
    """A file's paths start from its own folder, and its secrets may stand in the environment."""

    def placed(path: Any, is_pattern: bool = False) -> Any:
        if not isinstance(path, str):
            return path
        whole = folder / Path(path).expanduser()
        return str(glob.escape(str(folder)) / Path(path).expanduser() if is_pattern and not whole.exists() else whole)

    if inputs := values.get("inputs"):
        values["inputs"] = [placed(each, True) for each in (inputs if isinstance(inputs, list) else [inputs])]
    if "out" in values:
        values["out"] = placed(values["out"])
    if isinstance(reduction := values.get("reduction"), dict) and "labels" in reduction:
        reduction["labels"] = placed(reduction["labels"])
    for name, key in SECRETS:
        if isinstance(section := values.get(name), dict) and isinstance(section.get(key), str):
            section[key] = re.sub(r"\$\{(\w+)\}", _variable, section[key])
    return values


def _variable(found: re.Match[str]) -> str:
    if found[1] not in os.environ:
        raise InputError(f"The config uses the environment variable {found[1]}, which is not set.")
    return os.environ[found[1]]


def _complaint(error: Any) -> str:
    place = [str(part) for part in error["loc"] if part != "[key]"]
    name = ".".join(place)
    if place[0] == "columns" and error["loc"][-1] == "[key]":
        roles = get_args(Role)
        advice = _suggestion(place[-1], {role: role for role in roles})
        return f"{place[-1]!r} is not a role.{advice} The roles are: {', '.join(roles)}."
    if error["type"] in ("extra_forbidden", "invalid_key"):
        beside = {key: f"{section}.{key}" for section in place[:-1] for key in _defaults()[section]}
        advice = _suggestion(place[-1], beside) or _suggestion(place[-1], _known_keys())
        return f"{name!r} is not a setting.{advice}"
    if error["type"] in ("model_type", "dict_type"):
        return f"The setting {name} is a section: write its `key: value` lines below it, indented."
    return f"The setting {name} {re.sub('^(Input|Value error,) ', '', error['msg'])}."


def _known_keys() -> dict[str, str]:
    """Each key's full name."""
    keys = {role: f"columns.{role}" for role in get_args(Role)}
    keys |= {key: f"{name}.{key}" for name, inner in _defaults().items() if isinstance(inner, dict) for key in inner}
    return keys | {name: name for name in _defaults()}


def _suggestion(key: str, known: dict[str, str]) -> str:
    key = key.lower().replace("-", "_").rpartition(".")[2]
    close = get_close_matches(key if key in known else OTHER_NAMES.get(key, key), known, 1)
    return f" Did you mean {known[close[0]]!r}?" if close else ""
