"""The pipeline's steps as Prefect tasks."""

from pathlib import Path
from typing import Any

import polars as pl

from segment import pipeline
from segment.config import Settings
from segment.flows.distribution import mapper_for
from segment.flows.engine import step
from segment.flows.job import Job
from segment.ingest import Reading, read
from segment.outputs.delivery import Delivery, check_delivery

build_features = step("Building features")(pipeline.build_features)
reduce = step("Finding components")(pipeline.reduce)
cluster = step("Clustering")(pipeline.cluster)
describe = step("Naming and testing the segments")(pipeline.describe)
score = step("Assigning customers")(pipeline.score)


@step("Reading and validating", retried=True)
def ingest(job: Job, **options: Any) -> Reading:
    with mapper_for(job.settings) as mapper:
        cache = job.services.workspace.cache(job.model_name) if job.scheduled else None
        reading = read(None, job.settings, mapper=mapper, cache=cache, **options)
    job.services.start_mlflow()
    return reading


@step("Comparing the export with the last one")
def check_export(settings: Settings, reading: Reading, before: dict[str, Any]) -> None:
    now = Delivery.of(reading.ledger)
    check_delivery(now, Delivery.from_plain(before), settings.window_days, settings.as_of is not None)


def read_assignments(path: Path | None) -> pl.DataFrame | None:
    return pl.read_parquet(path, columns=["customer_id", "segment"], glob=False) if path and path.exists() else None
