"""Assign customers with a model's stored statistics. Nothing is refitted."""

from dataclasses import replace

import numpy as np
import polars as pl

from segment.config import Settings
from segment.drift import measure_drift, movement
from segment.errors import InputError
from segment.features.exposure import MANY_CUSTOMERS
from segment.features.featurizer import FeatureTable
from segment.features.habits import Habits
from segment.ingest import Reading
from segment.lineage import previous_segments
from segment.model import Model
from segment.model.baseline import MOST_CUSTOMERS
from segment.model.features import sample_rows
from segment.model.fitted import assign
from segment.pipeline.assembly import assemble, days_covered, typed_names
from segment.pipeline.notes import LACKING, listed
from segment.profiles.names import findings_by_segment
from segment.profiles.traits import traits_of
from segment.result import Result
from segment.schemas.lines import MEASURE

MOST_UNSEEN = 100  # listed by name


def predict(reading: Reading, model: Model, settings: Settings) -> tuple[pl.DataFrame, list[str]]:
    """A row per customer and what the user should know, without the profiles and drift of `score`."""
    table, days = _table(reading, model, settings)
    placement = model.space.place(table)
    frame = _renamed(model, settings).frame(
        reading.sums.customers, placement, assign(model.partition, table, placement)
    )
    return frame, _notes(model, _unseen(reading, model), days)


def score(reading: Reading, model: Model, settings: Settings, previous: pl.DataFrame | None = None) -> Result:
    """`previous` holds the same customers' last assignments, to report movement from."""
    model, k = _renamed(model, settings), len(model.segments)
    table, days = _table(reading, model, settings)
    placement = model.space.place(table)
    assignment = assign(model.partition, table, placement)
    rows = sample_rows(len(table), MOST_CUSTOMERS, settings.seed)
    findings = findings_by_segment(traits_of(table, rows), assignment.labels[rows], k)
    result = assemble("score", reading, settings, model, table, placement, assignment, findings)

    unseen, shares = _unseen(reading, model), np.bincount(assignment.labels, minlength=k) / len(table)
    unseen_share = sum(unseen["categories"].values()) / max(1, reading.sums.totals["purchases"].sum())
    drift = measure_drift(model, table.matrix(rows), shares, unseen_share, _is_short(model, days))
    notes = [*result.notes, *_notes(model, unseen, days)]
    if drift and drift.flagged:
        notes.append(" ".join(["Customers have drifted from the model; a refit is recommended.", *drift.reasons[:3]]))

    segments = result.segments
    was = pl.repeat(None, len(table), dtype=pl.Int64, eager=True)
    if previous is not None:
        was = previous_segments(reading.sums.customers, previous)
        result = replace(result, movement=movement(was, segments["segment"], _spend(table), previous))
    names = {kind: list(names)[:MOST_UNSEEN] for kind, names in unseen.items()}
    return replace(result, segments=segments.with_columns(previous_segment=was), notes=notes, drift=drift, unseen=names)


def _table(reading: Reading, model: Model, settings: Settings) -> tuple[FeatureTable, int | None]:
    """The features, and the days that the export covers where that can be known."""
    featurizer, sums = model.space.featurizer, reading.sums
    if not len(sums):
        raise InputError("No row can be used, so there is no customer to score.")
    if missing := [column for column in featurizer.needs if column not in sums.columns]:
        words = [LACKING.get(column) or f"column {column.removeprefix(MEASURE)!r}" for column in missing]
        raise InputError(
            f"The model was fitted with {listed(words)}, which this export lacks. Export the same columns as for the "
            "fit, or name them with --column ROLE=HEADER."
        )
    days = days_covered(reading) if len(sums) >= MANY_CUSTOMERS else None
    if settings.window_days:
        days = min(settings.window_days, days or settings.window_days)
    return featurizer.table(Habits.of(sums, reading.ledger.as_of), days), days


def _spend(table: FeatureTable) -> pl.Series:
    return pl.Series(table.habits.values.get("spend", np.full(len(table), np.nan)), nan_to_null=True)


def _renamed(model: Model, settings: Settings) -> Model:
    typed = typed_names({}, settings)
    segments = [replace(each, name=typed[each.id], typed=True) if each.id in typed else each for each in model.segments]
    if len({segment.name.casefold() for segment in segments}) < len(segments):
        raise InputError("`names` gives a segment the name that another of the model's segments has.")
    return replace(model, segments=segments)


def _is_short(model: Model, days: int | None) -> bool:
    exposure = model.space.featurizer.exposure
    return bool(exposure and exposure.is_short(days))


def _unseen(reading: Reading, model: Model) -> dict[str, dict[str, int]]:
    featurizer, tallies = model.space.featurizer, reading.sums.tallies
    known = {"categories": ("category", featurizer.categories), "payments": ("payment", featurizer.payments)}
    return {
        kind: vocabulary.unseen(tallies[column]) if column in tallies and column in featurizer.needs else {}
        for kind, (column, vocabulary) in known.items()
    }


def _notes(model: Model, unseen: dict[str, dict[str, int]], days: int | None) -> list[str]:
    words = {"categories": "Categories", "payments": "Payment methods"}
    notes = [
        f"{words[kind]} that the model has not seen: {listed(list(names))}." for kind, names in unseen.items() if names
    ]
    if _is_short(model, days):
        notes.append(
            f"This export covers {days} days and the model {model.window_days}, so spend and visits were projected "
            "to the model's period. Profiles show them as they are."
        )
    return notes
