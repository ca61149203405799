"""From a finished result to files, MLflow, the database and the Prefect UI."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from prefect.artifacts import create_markdown_artifact

from segment.errors import SegmentError
from segment.flows.alerts import DRIFT, alert
from segment.flows.engine import step
from segment.flows.job import Job
from segment.flows.mlflow_record import record_of
from segment.outputs import writing
from segment.outputs.delivery import Delivery
from segment.outputs.folder import ResultFolder, model_digest
from segment.outputs.outcome import Incomplete, Outcome, markdown, outcome_of, summary_of
from segment.result import Result
from segment.runtime.history import Entry, new_name
from segment.tracking.record import Logged, Record


@dataclass(frozen=True)
class Published:
    result: Result
    folder: Path
    entry: Entry
    logged: Logged | None


def publish(job: Job, result: Result, kind: str, line: str, aside: ResultFolder | None = None) -> Published:
    """Replace the job's result, or the one in the folder `aside`. An outage of MLflow or the sink spares the files."""
    folder = aside or job.folder
    find_bundles_and_backtest(result)
    delivery = Delivery.of(result.ledger).plain()
    with folder.draft() as draft:
        shown = write_files(job, result, draft)
        entry = Entry(new_name(), kind, line, result.model.next_id, model_digest(draft / "model"), job.model_name)
        entry = replace(entry, delivery=delivery)
        logged = despite_outage(job, log_to_mlflow, job, record_of(job, result, entry, draft, shown))
        try:
            replace_result(job, result, folder, draft, entry, logged)
        except SegmentError:
            if logged:
                with suppress(SegmentError):
                    job.services.mlflow("runs:end_run", logged.run_id, "FAILED")
            raise
    if job.scheduled and not aside:
        job.history.update(entry, live=True)
    if logged:
        despite_outage(job, job.services.mlflow, "runs:end_run", logged.run_id, "FINISHED")
    if job.settings.sink.url and not aside:
        despite_outage(job, write_table, job, result)
    return Published(result, folder.path, entry, logged)


def conclude(job: Job, published: Published) -> Outcome:
    """Report on the run. It fails here if any part of it did."""
    logged, drift = published.logged, published.result.drift
    run_id, link = (logged.run_id, job.services.mlflow_link(logged.page)) if logged else (None, None)
    outcome = outcome_of(published.result, published.folder, run_id, link, job.notes)
    if job.settings.schedule.keep_runs:
        job.history.prune(job.settings.schedule.keep_runs)
    create_markdown_artifact(markdown(outcome, job.faults), key="segment-summary", description=job.model_name)
    if drift and drift.flagged:
        alert(job.settings, DRIFT, " ".join(["The customers have drifted.", *drift.reasons]), link)
    if job.faults:
        error = Incomplete(f"The results are in {published.folder}, but the run is incomplete. {' '.join(job.faults)}")
        error.outcome = outcome
        raise error
    return outcome


@step("Looking for bundles")
def find_bundles_and_backtest(result: Result) -> object:
    """The result keeps both once they are worked out."""
    return result.bundles, result.backtest


@step("Writing the report and files")
def write_files(job: Job, result: Result, draft: Path) -> list[str]:
    writing.write_customer_files(result, job.settings, draft)
    return writing.write_aggregates(result, draft)


@step("Logging to MLflow", retried=True)
def log_to_mlflow(job: Job, record: Record) -> Logged:
    logged: Logged = job.services.mlflow("runs:log_run", record)
    return logged


@step("Putting the results in place")
def replace_result(
    job: Job, result: Result, folder: ResultFolder, draft: Path, entry: Entry, logged: Logged | None
) -> None:
    summary = summary_of(result, logged.run_id if logged else None)
    (draft / "summary.json").write_text(writing.summary_text(summary), "utf-8")
    if job.scheduled or entry.kind == "fit":
        job.history.add(entry, draft / "model", result.segments)  # first, so that every id in use is reserved
    folder.publish({"line": entry.line, "model_digest": entry.model_digest, "delivery": entry.delivery})


@step("Writing the database table", retried=True)
def write_table(job: Job, result: Result) -> None:
    from segment.outputs.sink import write_assignments

    write_assignments(result.segments, job.settings.sink)


def despite_outage(job: Job, task: Any, *arguments: Any) -> Any:
    try:
        return task(*arguments)
    except SegmentError as error:
        job.faults.append(str(error).rstrip(".") + ".")
        return None
