"""What Prefect and MLflow must find in the environment before they are imported."""

import os
import sys
from pathlib import Path
from typing import Any

NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "MLFLOW_DISABLE_AGENT_HINT": "true",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
}

MLFLOW_CLIENT = {
    "MLFLOW_ALLOW_FILE_STORE": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",  # MLflow's own default waits for minutes; flows do the retrying
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "15",
    "MLFLOW_LOG_UV_FILES": "false",  # or a uv project in the working folder is copied into the model
    "MLFLOW_UV_AUTO_DETECT": "false",
}


def keep_local() -> None:
    """Turn telemetry off, and keep calls to this machine's servers away from any proxy."""
    os.environ.update(NO_TELEMETRY)
    direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")
    if direct != "*" and "127.0.0.1" not in direct.split(","):
        os.environ.update(dict.fromkeys(("no_proxy", "NO_PROXY"), f"{direct},127.0.0.1".lstrip(",")))


def named_prefect_api() -> str | None:
    return os.environ.get("PREFECT_API_URL") or None


def isolate_prefect(home: Path) -> None:
    """For commands: only PREFECT_API_URL sends a run elsewhere, not a profile or a stray .env file."""
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    if not named_prefect_api():
        os.environ.pop("PREFECT_PROFILE", None)
        os.environ.update(PREFECT_API_URL="", PREFECT_HOME=str(home))


def hide_packages(*names: str) -> None:
    """MLflow and pandera import each optional library that they can find, which takes time and serves nothing here."""
    modules: dict[str, Any] = sys.modules
    modules.update(dict.fromkeys(set(names) - modules.keys()))
