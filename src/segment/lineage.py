"""Match a refit's segments to an earlier model's, so that an id keeps meaning the same kind of people."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.optimize import linear_sum_assignment
from scipy.special import chdtrc

from segment.model import Model, Segment
from segment.model.space import Space
from segment.sums import id_key, name_key

SHARED_CUSTOMERS = 0.1  # of the smaller of the two sets
SHARED_CATEGORIES = 0.3
ASSOCIATION, CHANCE = 0.2, 1e-4  # Cramér's V between earlier and new segments, and its p-value
SAME_PEOPLE = 0.2  # Jaccard overlap from which a segment is an earlier one continued
PART = 0.15  # the share of a segment that can split from it, or that must remain to merge
SMALLEST_SEGMENT, LEAST_KEPT = 0.01, 0.4


@dataclass(frozen=True)
class Earlier:
    model: Model
    segments: pl.DataFrame  # its assignments
    next_id: int


@dataclass(frozen=True)
class Change:
    kind: str  # new, split, merged or retired
    detail: str


@dataclass(frozen=True)
class Lineage:
    matched: int  # which of the earlier models
    ids: list[int]  # for each new segment
    continued: dict[int, Segment]  # by id, the earlier segments that live on
    next_id: int
    kept_share: float  # of the customers in both fits, those who keep their id
    changes: list[Change]


@dataclass(frozen=True)
class Check:
    name: str
    passed: bool
    detail: str


def match(customers: pl.Series, labels: np.ndarray, k: int, space: Space, earlier: Sequence[Earlier]) -> Lineage | None:
    """The match with the first earlier model that is of the same shop."""
    for position, before in enumerate(earlier):
        was = previous_segments(customers, before.segments).fill_null(0).to_numpy()
        known = np.isin(was, before.model.ids)
        cells = np.searchsorted(before.model.ids, was[known]) * k + labels[known]
        overlap = np.bincount(cells, minlength=len(before.model.ids) * k).reshape(-1, k)
        enough = known.sum() >= SHARED_CUSTOMERS * min(len(customers), len(before.segments))
        if enough and _same_goods(space, before.model.space) and _same_people(overlap):
            return _matched(position, before, overlap)
    return None


def previous_segments(customers: pl.Series, before: pl.DataFrame) -> pl.Series:
    """Each customer's segment in `before`, or null."""
    if customers.equals(before["customer_id"]):
        return before["segment"]
    old = pl.DataFrame({"key": id_key(before["customer_id"]), "segment": before["segment"]})
    return id_key(customers).to_frame("key").join(old, "key", "left", maintain_order="left")["segment"]


def checks(model: Model, lineage: Lineage | None) -> list[Check]:
    """What a refit must pass to replace the model in use."""
    evidence, smallest = model.evidence, float(model.baseline.segment_shares.min())
    sizes = f"The smallest segment has {smallest:.1%} of the customers; the least allowed is {SMALLEST_SEGMENT:.0%}."
    found = [
        Check("repeatable", evidence.verdict != "unreliable", evidence.verdict_reason),
        Check("sizes", smallest >= SMALLEST_SEGMENT, sizes),
    ]
    if lineage:
        kept = f"{lineage.kept_share:.0%} of customers keep their segment; the least allowed is {LEAST_KEPT:.0%}."
        found.append(Check("continuity", lineage.kept_share >= LEAST_KEPT, kept))
    return found


def _same_goods(now: Space, before: Space) -> bool:
    ours, theirs = (
        set(name_key(pl.Series(space.featurizer.categories.names, dtype=pl.String))) for space in (now, before)
    )
    return len(ours & theirs) >= SHARED_CATEGORIES * min(len(ours), len(theirs))


def _same_people(overlap: np.ndarray) -> bool:
    """Two shops may both number their customers from 1, but then the two segmentations are unrelated."""
    overlap = overlap[overlap.any(axis=1)][:, overlap.any(axis=0)]
    if min(overlap.shape) < 2:
        return False
    if np.count_nonzero(overlap) == max(overlap.shape):
        return True  # full agreement, however few the customers
    expected = np.outer(overlap.sum(axis=1), overlap.sum(axis=0)) / overlap.sum()
    chi2, (rows, columns) = ((overlap - expected) ** 2 / expected).sum(), overlap.shape
    association = np.sqrt(chi2 / overlap.sum() / (min(rows, columns) - 1))
    return bool(association >= ASSOCIATION and chdtrc((rows - 1) * (columns - 1), chi2) < CHANCE)


def _matched(position: int, before: Earlier, overlap: np.ndarray) -> Lineage:
    segments, next_id = before.model.segments, max(before.next_id, before.model.next_id)
    old_sizes, new_sizes = overlap.sum(axis=1, keepdims=True), overlap.sum(axis=0)
    alike = overlap >= SAME_PEOPLE * (old_sizes + new_sizes - overlap).clip(1)
    pairs = zip(*linear_sum_assignment(overlap * alike, maximize=True), strict=True)
    heirs = {int(new): int(old) for old, new in pairs if alike[old, new]}
    fresh = iter(range(next_id, next_id + len(new_sizes)))
    ids = [segments[heirs[new]].id if new in heirs else next(fresh) for new in range(len(new_sizes))]
    changes = []
    for new in sorted(set(range(len(ids))) - set(heirs)):
        source = int(overlap[:, new].argmax())
        if overlap[source, new] > 0.5 * new_sizes[new] and overlap[source, new] >= PART * old_sizes[source, 0]:
            changes.append(Change("split", f"Segment {ids[new]} split from segment {segments[source].id}."))
        else:
            changes.append(Change("new", f"Segment {ids[new]} is new."))
    for old in sorted(set(range(len(segments))) - set(heirs.values())):
        gone, target = f"Segment {segments[old].id} ({segments[old].name})", int(overlap[old].argmax())
        members = int((before.segments["segment"] == segments[old].id).sum())
        if overlap[old, target] > max(0.5 * old_sizes[old, 0], PART * members):
            changes.append(Change("merged", f"{gone} merged into segment {ids[target]}, and its id is retired."))
        else:
            changes.append(Change("retired", f"{gone} is retired."))
    kept = sum(overlap[old, new] for new, old in heirs.items()) / overlap.sum()
    continued = {segments[old].id: segments[old] for old in heirs.values()}
    return Lineage(position, ids, continued, max(next_id, max(ids) + 1), float(kept), changes)
