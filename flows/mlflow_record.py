"""Choose what MLflow gets."""

import json
from pathlib import Path
from typing import Any

from prefect.runtime import flow_run

from segment import report
from segment.flows.job import Job
from segment.outputs.outcome import outcome_of, overview
from segment.outputs.writing import summary_text
from segment.result import Result
from segment.runtime.history import Entry
from segment.runtime.redaction import without_secrets
from segment.tracking.record import Record

LONGEST_TAG = 5000


def record_of(job: Job, result: Result, entry: Entry, draft: Path, shown: list[str]) -> Record:
    settings = without_secrets(job.settings.model_dump(mode="json"))
    summary, ledger = result.summary(), result.ledger
    tags = {
        "segment.kind": entry.kind,
        "segment.scheduled": str(job.scheduled).lower(),
        "segment.model_digest": entry.model_digest,
        "segment.verdict": str(summary["verdict"]),
        "mlflow.note.content": overview(outcome_of(result, draft, None, None, []))[:LONGEST_TAG],
        "prefect.flow_run_id": str(flow_run.id),
    }
    return Record(
        experiment=job.settings.tracking.experiment,
        name=" ".join([entry.kind, f"k={summary['k']}", *([f"to {ledger.as_of}"] if ledger.as_of else [])]),
        started=job.started,
        params=_flat(settings) | {"input_fingerprint": ledger.fingerprint},
        metrics=result.metrics(),
        tags=tags,
        fingerprint=ledger.fingerprint,
        files=[draft / name for name in shown],
        texts=report.plots(result) | {"summary.json": summary_text(summary), "settings.json": summary_text(settings)},
        model_name=job.model_name,
        model=draft / "model" if entry.kind == "fit" else None,
    )


def _flat(settings: dict[str, Any], prefix: str = "") -> dict[str, str]:
    flat: dict[str, str] = {}
    for key, value in settings.items():
        if isinstance(value, dict) and value:
            flat |= _flat(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}"] = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return flat
