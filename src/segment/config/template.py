"""The commented config that `segment init` writes: configs/default.yaml with one export's values in it."""

import json
import os
import re
import textwrap
from importlib.resources import files
from pathlib import Path
from typing import Any

from segment.config.loading import SECRETS, load_settings
from segment.config.settings import Settings

ENTRY = re.compile(r"( *)(\w+):(.*?)( +# .*)?")
COMMENT_COLUMN = 26


def commented(settings: Settings, found: dict[str, Any], notes: list[str], folder: Path) -> str:
    """Values that were given or `found` are set, and all others are shown as comments. Secrets are left out."""
    values, defaults = settings.model_dump(mode="json"), load_settings().model_dump(mode="json")
    values |= {key: value for key, value in found.items() if values[key] is None}
    values["columns"] = found.get("columns", {}) | values["columns"]
    values["inputs"] = [_seen_from(folder, each) for each in settings.inputs]
    for section, key in SECRETS:
        values[section][key] = None
    lines = ["# Settings for Segment. Paths start from this file's folder.", "#"]
    lines += [
        line for note in notes for line in textwrap.wrap(note, 118, initial_indent="# - ", subsequent_indent="#   ")
    ]
    section = ""
    for line in (files("segment") / "configs" / "default.yaml").read_text(encoding="utf-8").splitlines()[1:]:
        indent, key, default, comment = entry.groups("") if (entry := ENTRY.fullmatch(line)) else [""] * 4
        section = section if indent else key
        value, usual = (each[section][key] if indent else each.get(key) for each in (values, defaults))
        if not default.strip():
            lines.append(line)
        elif value == usual:
            lines.append(
                f"{indent}# {key}:{default}".ljust(COMMENT_COLUMN * bool(comment)) + (comment and f" {comment.strip()}")
            )
        else:
            lines += _entry(f"{indent}{key}:", value, comment and f" {comment.strip()}")
    return "\n".join(lines) + "\n"


def _entry(start: str, value: Any, comment: str) -> list[str]:
    if isinstance(value, dict):
        return [start.ljust(COMMENT_COLUMN) + comment, *(f"  {key}: {_quoted(each)}" for key, each in value.items())]
    return [(f"{start} {_quoted(value)}".ljust(COMMENT_COLUMN) + comment).rstrip()]


def _quoted(value: Any) -> str:
    if isinstance(value, str) and re.fullmatch(r"\w+( \w+)*", value) and value.lower() != "null":
        return value
    text = json.dumps(value, ensure_ascii=False)
    return "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in text)


def _seen_from(folder: Path, path: str) -> str:
    return path if Path(path).expanduser().is_absolute() else os.path.relpath(path, folder)
