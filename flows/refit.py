"""The scheduled refit: a new model takes over only if it passes its checks."""

from pathlib import Path

from segment.flows import steps
from segment.flows.alerts import REFUSED, UNATTENDED, alert
from segment.flows.champion import current_champion, promote
from segment.flows.engine import flow
from segment.flows.finishing import conclude, despite_outage, publish
from segment.flows.fit import fit
from segment.flows.job import Job, Overrides, job_for, settings_of
from segment.ingest import Reading
from segment.outputs.folder import ResultFolder
from segment.outputs.outcome import Outcome
from segment.runtime.history import Entry


@flow("scheduled-refit", **UNATTENDED)
def scheduled_refit(config: str | Path | None = None, settings: Overrides = None, force: bool = False) -> Outcome:
    """Refit, match the segments to the champion's, and promote. `force` skips the export and promotion checks."""
    with job_for(settings_of(config, settings), scheduled=True) as job:
        return refit(job, current_champion(job), force)


def refit(job: Job, champion: Entry | None, force: bool) -> Outcome:
    reading = steps.ingest(job)
    check_against_last_run(job, reading, force)
    result, line = fit(job, reading, champion)
    failed = [check.detail for check in result.promotion_checks if not check.passed]
    if champion and line != champion.line:
        failed.append("These are not the champion's customers. Give each shop its own tracking.model_name.")
    if failed and not force:
        aside = ResultFolder(job.services.workspace.refused) if champion else None
        kept = ", and the assignments in place were kept" if champion else ""
        refusal = " ".join([f"The new model was not promoted{kept}.", *failed])
        job.notes.append(refusal)
        alert(job.settings, REFUSED, refusal)
        return conclude(job, publish(job, result, "fit", line, aside))
    job.notes.extend(f"Promoted in spite of a failed check: {detail}" for detail in failed)
    published = publish(job, result, "fit", line)
    if published.logged and published.logged.version:
        despite_outage(job, promote, job, published.entry, published.logged.version)
    return conclude(job, published)


def check_against_last_run(job: Job, reading: Reading, force: bool) -> None:
    if not force and (last := job.history.last_live(job.model_name)):
        steps.check_export(job.settings, reading, last.delivery)
