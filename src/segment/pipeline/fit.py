"""From a reading to a named, tested model and its result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from segment.backtest import backtest
from segment.clustering.choice import Choice
from segment.clustering.trust import Trust
from segment.config import Settings
from segment.ingest import Reading
from segment.lineage import Earlier, Lineage, match
from segment.model import Evidence, Model, Segment
from segment.model.baseline import MOST_CUSTOMERS, Baseline
from segment.model.features import Features, fit_features
from segment.model.fitted import assign
from segment.model.fitting import Reduced, fit_space, fit_trusted
from segment.pipeline.assembly import assemble, days_covered, typed_names
from segment.pipeline.labels import known_labels
from segment.pipeline.notes import fit_notes
from segment.profiles.component_names import name_components
from segment.profiles.names import findings_by_segment, name_segments
from segment.profiles.tables import profile_row
from segment.profiles.traits import traits_of
from segment.result import Result


@dataclass(frozen=True)
class Clusters:
    reduced: Reduced
    choice: Choice
    trust: Trust


def build_features(reading: Reading, settings: Settings) -> Features:
    features = fit_features(reading.sums, reading.ledger.as_of, days_covered(reading), settings)
    if settings.reduction.truncation == "f1":
        return replace(features, known_labels=known_labels(reading.sums, features.rows, settings))
    return features


def reduce(features: Features, settings: Settings) -> Reduced:
    return fit_space(features, settings)


def cluster(reduced: Reduced, settings: Settings) -> Clusters:
    return Clusters(reduced, *fit_trusted(reduced, settings))


def describe(reading: Reading, clusters: Clusters, settings: Settings, earlier: Sequence[Earlier] = ()) -> Result:
    """Number, name and profile the segments. They continue those of the first earlier model of the same shop."""
    features, space, trust = clusters.reduced.features, clusters.reduced.space, clusters.trust
    table, partition, k = features.table, clusters.choice.partition, len(clusters.choice.partition)
    placement = space.place(table)
    assignment = assign(partition, table, placement)
    by_value = _by_value(features, assignment.labels[features.rows], k)
    lineage = match(reading.sums.customers, np.argsort(by_value)[assignment.labels], k, space, earlier)
    ids = lineage.ids if lineage else list(range(1, k + 1))
    order, ids = by_value[np.argsort(ids)], sorted(ids)
    assignment = replace(assignment, labels=np.argsort(order)[assignment.labels])

    rows, matrix = features.rows[:MOST_CUSTOMERS], features.matrix[:MOST_CUSTOMERS]
    findings = findings_by_segment(traits_of(table, rows), assignment.labels[rows], k)
    typed, before = _carried_over(ids, lineage, settings)
    names = name_segments(findings, assignment.labels[rows], typed, before)
    model = Model(
        space=space,
        partition=partition.reordered(order),
        segments=[
            Segment(ids[n], name.text, n in typed, name.keys, round(float(trust.stability[order[n]]), 3))
            for n, name in enumerate(names)
        ],
        component_names=name_components(space, matrix),
        evidence=Evidence(
            trust.verdict, trust.reason, trust.null_stability, clusters.choice.reason, _k_trials(clusters.choice)
        ),
        baseline=Baseline.fit(space.scaler.z_scores(matrix), np.bincount(assignment.labels, minlength=k) / len(table)),
        next_id=lineage.next_id if lineage else k + 1,
        conventions=reading.ledger.conventions,
        as_of=reading.ledger.as_of,
        profiles=[],
    )
    result = assemble("fit", reading, settings, model, table, placement, assignment, findings)
    notes = [*result.notes, *fit_notes(model, table, settings, lineage)]
    model = replace(model, profiles=[profile_row(profile) for profile in result.profiles])
    later = partial(backtest, reading.sums, settings, k)
    return replace(result, model=model, notes=notes, lineage=lineage, run_backtest=later)


def _by_value(features: Features, labels: np.ndarray, k: int) -> np.ndarray:
    """The segments from the highest typical spend down, or without money, from the largest."""
    spend = features.table.values.get("spend", np.zeros(len(features.table)))[features.rows]
    typical = [np.median(spend[labels == n]) if n in labels else -np.inf for n in range(k)]
    return np.lexsort((-np.bincount(labels, minlength=k), -np.array(typical)))


def _carried_over(
    ids: list[int], lineage: Lineage | None, settings: Settings
) -> tuple[dict[int, str], dict[int, list[str]]]:
    """By position: names that the user typed, now or before, and the traits behind earlier made names."""
    continued = lineage.continued if lineage else {}
    typed = typed_names({each.id: each.name for each in continued.values() if each.typed}, settings)
    return (
        {n: typed[number] for n, number in enumerate(ids) if number in typed},
        {n: continued[number].traits for n, number in enumerate(ids) if number in continued},
    )


def _k_trials(choice: Choice) -> list[dict[str, Any]]:
    return [
        {
            "k": k,
            "separation": round(candidate.separation, 3),
            "density_between": round(float(candidate.valleys.mean()), 3),
            "smallest_share": round(float(candidate.shares.min()), 3),
            "separate_groups": candidate.is_groups,
            "chosen": k == len(choice.partition),
        }
        for k, candidate in choice.candidates.items()
    ]
