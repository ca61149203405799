"""The main job: from an export to named segments."""

from pathlib import Path

import polars as pl

from segment import lineage, store
from segment.errors import InputError
from segment.flows import steps
from segment.flows.engine import flow
from segment.flows.finishing import conclude, publish
from segment.flows.job import Inputs, Job, Overrides, job_for, settings_of
from segment.ingest import Reading
from segment.outputs.outcome import Outcome
from segment.result import Result
from segment.runtime.history import Entry, new_name

MOST_SHOPS = 5  # earlier lines of models that a fit is compared with


@flow("segment-customers")
def segment_customers(
    inputs: Inputs = None,
    out: str | Path | None = None,
    k: int | None = None,
    config: str | Path | None = None,
    settings: Overrides = None,
) -> Outcome:
    """Fit segments, write the result folder and log to MLflow. Never changes the model that a schedule uses."""
    with job_for(settings_of(config, settings, inputs, out=out, k=k)) as job:
        result, line = fit(job, steps.ingest(job), job.history.champion(job.model_name))
        return conclude(job, publish(job, result, "fit", line))


def fit(job: Job, reading: Reading, champion: Entry | None) -> tuple[Result, str]:
    """The result, and the line of models that it continues or begins."""
    features = steps.build_features(reading, job.settings)
    clusters = steps.cluster(steps.reduce(features, job.settings), job.settings)
    earlier = _earlier_fits(job, champion)
    result = steps.describe(reading, clusters, job.settings, earlier=list(earlier.values()))
    return result, list(earlier)[result.lineage.matched] if result.lineage else new_name()


def _earlier_fits(job: Job, champion: Entry | None) -> dict[str, lineage.Earlier]:
    """By line: the champion, then the latest fit of each other line."""
    earlier: dict[str, lineage.Earlier] = {}
    for entry in filter(None, [champion, *job.history.latest_fits()[:MOST_SHOPS]]):
        if entry.line not in earlier and (assignments := job.history.assignments(entry)):
            try:
                model, segments = store.load(job.history.folder(entry)), pl.read_parquet(assignments, glob=False)
            except InputError, pl.exceptions.PolarsError:
                job.notes.append(f"The earlier fit in {job.history.folder(entry)} is damaged, and was not matched.")
            else:
                earlier[entry.line] = lineage.Earlier(model, segments, job.history.next_id(entry.line))
    return earlier
