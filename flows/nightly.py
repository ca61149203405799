"""The scheduled scoring."""

from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path

from segment import store
from segment.flows import steps
from segment.flows.alerts import STALE, UNATTENDED, alert
from segment.flows.champion import current_champion
from segment.flows.engine import flow, step
from segment.flows.finishing import conclude, despite_outage, publish
from segment.flows.job import Job, Overrides, job_for, settings_of
from segment.flows.refit import check_against_last_run, refit
from segment.outputs.outcome import Outcome

PATIENCE = timedelta(days=3)  # beyond the longest wait for new sales so far


@flow("scheduled-scoring", **UNATTENDED)
def scheduled_scoring(config: str | Path | None = None, settings: Overrides = None, force: bool = False) -> Outcome:
    """Score the latest window with the champion, or fit the first one. `force` skips the export's checks."""
    with job_for(settings_of(config, settings), scheduled=True) as job:
        champion = current_champion(job)
        if champion is None:
            job.notes.append("There was no champion yet, so this run fitted one.")
            return refit(job, None, force)
        model = store.load(job.history.folder(champion) / "model")
        reading = steps.ingest(job, keep_sample=False, hints=model.conventions)
        check_against_last_run(job, reading, force)
        last = job.history.last_live(job.model_name)
        previous = job.history.assignments(last if last and last.line == champion.line else champion)
        result = steps.score(reading, model, job.settings, previous=steps.read_assignments(previous))
        published = publish(job, result, "score", champion.line)
        if published.logged:
            despite_outage(job, chart_drift, job, result.metrics())
        _alert_if_stuck(job)
        return conclude(job, published)


@step("Charting drift")
def chart_drift(job: Job, metrics: dict[str, float]) -> None:
    job.services.mlflow("runs:extend_series", job.settings.tracking.experiment, job.model_name, metrics)


def _alert_if_stuck(job: Job) -> None:
    """An export that no longer grows does the assignments no harm, but someone should hear of it."""
    arrivals: dict[object, datetime] = {}
    for entry in job.history.entries():
        if entry.live and entry.model_name == job.model_name:
            arrivals[max(entry.delivery["rows_by_day"], default=entry.delivery["fingerprint"])] = entry.time
    times = sorted(arrivals.values())
    usual = max((later - earlier for earlier, later in pairwise(times)), default=timedelta(0))
    waited = datetime.now(UTC) - times[-1]
    if waited > usual + PATIENCE and not job.settings.as_of:
        job.notes.append(f"No new sales have arrived for {waited.days} days.")
        alert(job.settings, STALE, job.notes[-1])
