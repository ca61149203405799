"""What a fit and a scoring share: from assignments to a result."""

from collections import Counter
from functools import partial

import numpy as np
import polars as pl
import pyarrow as pa

from segment.affinities import find_affinities
from segment.config import Settings
from segment.errors import InputError
from segment.features.featurizer import FeatureTable
from segment.ingest import Reading
from segment.model import Model
from segment.model.fitted import Assignment
from segment.model.space import Placement
from segment.profiles.names import Finding, sentences
from segment.profiles.odd import odd_customers
from segment.profiles.profile import profile_segments
from segment.result import Bundles, Result
from segment.schemas.assignments import Assignments
from segment.schemas.customers import Customers


def assemble(
    kind: str,
    reading: Reading,
    settings: Settings,
    model: Model,
    table: FeatureTable,
    placement: Placement,
    assignment: Assignment,
    findings: list[list[Finding]],
) -> Result:
    labels, k = assignment.labels, len(model.segments)
    segments = Assignments.validate(model.frame(reading.sums.customers, placement, assignment))
    *profiles, everyone = profile_segments(table.habits, labels, k)
    everyone.confidence = round(float(assignment.confidence.mean()), 3)
    confidence = np.bincount(labels, assignment.confidence, minlength=k)
    for profile, segment, found, total in zip(profiles, model.segments, findings, confidence, strict=True):
        profile.id, profile.name, profile.stability = segment.id, segment.name, segment.stability
        profile.traits = sentences(found, segment.traits)
        profile.confidence = round(float(total / profile.customers), 3) if profile.customers else None
    notes = list(reading.ledger.notes)
    for unknown in sorted(set(settings.names) - set(model.ids)):
        notes.append(f"`names` has a name for segment {unknown}, but there is no such segment.")
    odd = odd_customers(segments, placement, model.space.featurizer.features)
    bundles = partial(_bundles, model, table, labels, settings.seed)
    return Result(kind, settings, reading.ledger, model, segments, odd, profiles, everyone, notes, bundles)


def days_covered(reading: Reading) -> int | None:
    period, as_of = reading.ledger.period, reading.ledger.as_of
    return ((as_of or period[1]) - period[0]).days + 1 if period else None


def typed_names(before: dict[int, str], settings: Settings) -> dict[int, str]:
    """By id. A name that the user gives now wins, and is taken from any segment that had it before."""
    given = {number: name.strip() for number, name in settings.names.items() if name.strip()}
    uses = Counter(name.casefold() for name in given.values())
    if repeated := [name for name in given.values() if uses[name.casefold()] > 1]:
        raise InputError(f"`names` gives {repeated[0]!r} to more than one segment.")
    return {number: name for number, name in before.items() if name.casefold() not in uses} | given


def _bundles(model: Model, table: FeatureTable, labels: np.ndarray, seed: int) -> Bundles:
    pca, featurizer, sums = model.space.pca, model.space.featurizer, table.habits.sums
    loadings = pca.loadings_[[feature.kind == "category" for feature in featurizer.features]]
    names = featurizer.categories.columns[: len(loadings)]
    counts = table.categories if len(loadings) else table.categories[:, :0]
    pairs = find_affinities(counts, names, loadings, seed, model.ids[labels])
    bundled = sorted({*pairs["category_a"], *pairs["category_b"]})
    bought = counts[:, [names.index(name) for name in bundled]]
    bought.sort_indices()
    categories = pa.LargeListArray.from_arrays(
        bought.indptr.astype(np.int64), pl.Series(bundled, dtype=pl.String).gather(bought.indices).to_arrow()
    )
    spend = table.habits.values.get("spend", np.full(len(sums), np.nan))
    customers = {
        "customer_id": sums.customers,
        "spend": pl.Series(spend, nan_to_null=True),
        "visits": sums.visits.astype(np.int64),
        "bundle_categories": pl.Series(categories),
    }
    return Bundles(pairs, Customers.validate(pl.DataFrame(customers)))
