"""Tell someone about drift and failures: a Prefect event, and the webhook if one is named."""

import logging
from typing import Any

import httpx
from prefect.events import emit_event
from prefect.runtime import flow_run

from segment.config import Settings, load_settings

DRIFT = "segment.drift"
FAILURE = "segment.failure"
REFUSED = "segment.promotion-refused"
STALE = "segment.no-new-sales"
log = logging.getLogger("segment.progress")


def alert(settings: Settings, event: str, text: str, link: str | None = None, run_id: str | None = None) -> None:
    name = settings.tracking.model_name
    run_id = run_id or flow_run.id
    payload = {"event": event, "text": f"{name}: {text}", "model": name, "flow_run": run_id, "mlflow": link}
    emit_event(event, {"prefect.resource.id": f"segment.model.{name}"}, payload=payload)
    if settings.schedule.webhook:
        _post(settings.schedule.webhook.get_secret_value(), payload)


def alert_if_cut_short(flow: Any, flow_run: Any, state: Any) -> None:
    """A hook for runs that could not raise the alarm themselves. Only the config file still knows the webhook."""
    if cause := {"Crashed": "was stopped or killed", "TimedOut": "took too long"}.get(state.name):
        settings = load_settings(flow_run.parameters.get("config"))
        alert(settings, FAILURE, f"The run {flow_run.name} {cause}.", run_id=str(flow_run.id))


# A job that hangs, as on a locked table, would hold up every later one in silence.
UNATTENDED = {"timeout_seconds": 12 * 3600, "on_crashed": [alert_if_cut_short], "on_failure": [alert_if_cut_short]}


def _post(url: str, payload: dict[str, Any]) -> None:
    """The address is itself a secret, so no message repeats it. A failed call fails no run."""
    logging.getLogger("httpx").addFilter(_not_a_request_line)
    try:
        httpx.post(url, json=payload, timeout=10).raise_for_status()
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        log.warning("The webhook could not be called (%s).", type(error).__name__)
    finally:
        logging.getLogger("httpx").removeFilter(_not_a_request_line)


def _not_a_request_line(record: logging.LogRecord) -> bool:
    return record.levelno > logging.INFO
