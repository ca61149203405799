"""The options of every command that reads data."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from segment.errors import InputError

if TYPE_CHECKING:
    from segment.config import Settings

READING = (
    click.option("--config", type=click.Path(path_type=Path), help="A YAML file of settings."),
    click.option("--column", "columns", multiple=True, metavar="ROLE=HEADER", help="Say which column is which."),
    click.option("--as-of", metavar="DATE", help="Set aside later rows (YYYY-MM-DD)."),
    click.option("--encoding", metavar="NAME", help="The text encoding, such as gbk or cp1252."),
    click.option("--set", "pairs", multiple=True, metavar="KEY=VALUE", help="Any setting, such as decimal=comma."),
)


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(READING):
        command = option(command)
    return command


def settings_from(config: Path | None, columns: tuple[str, ...], pairs: tuple[str, ...], **flags: Any) -> Settings:
    """Settings from the reading options and any other flags that are named like a setting."""
    from segment.config import load_settings
    from segment.config.document import parse_value

    overrides: dict[str, Any] = {}
    for key, value in (_split(pair, "--set", "KEY=VALUE") for pair in pairs):
        *sections, name = key.split(".")
        section = overrides
        for each in sections:
            section[each] = section[each] if isinstance(section.get(each), dict) else {}
            section = section[each]
        section[name] = parse_value(value)
    named = dict(_split(pair, "--column", "ROLE=HEADER") for pair in columns)
    if named and isinstance(given := overrides.get("columns") or {}, dict):
        overrides["columns"] = given | {role.lower(): header or None for role, header in named.items()}
    return load_settings(config, overrides | {name: value for name, value in flags.items() if value not in (None, ())})


def _split(pair: str, option: str, form: str) -> tuple[str, str]:
    key, equals, value = pair.partition("=")
    if not equals:
        raise InputError(f"{option} takes {form}, not {pair!r}.")
    return key.strip(), value
