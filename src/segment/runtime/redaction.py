"""Keep passwords out of logs, parameters and messages."""

import re
from typing import Any

HIDDEN = "***"
IN_AUTHORITY = re.compile(r"(\w://[^\s:/]*:)\S*(?=@)")
IN_QUERY = re.compile(r"(?i)((?:password|passwd|pwd|secret|token|api_?key)(?:=|%3D))[^\s&;'\"]+")
PRIVATE_SETTINGS = {"url", "webhook", "query"}  # a query may name customers


def redact(text: str) -> str:
    return IN_QUERY.sub(rf"\1{HIDDEN}", IN_AUTHORITY.sub(rf"\1{HIDDEN}", text))


def without_secrets(value: Any) -> Any:
    """A copy of nested plain settings that is fit for Prefect and MLflow."""
    if isinstance(value, dict):
        return {
            key: HIDDEN if key in PRIVATE_SETTINGS and inner else without_secrets(inner) for key, inner in value.items()
        }
    if isinstance(value, list):
        return [without_secrets(inner) for inner in value]
    return redact(value) if isinstance(value, str) else value
