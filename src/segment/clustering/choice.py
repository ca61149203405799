"""Look for separate groups; where there are none, cut the cloud along the habits that matter most."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from segment.clustering.kmeans import Partition, plain_kmeans, settle, whitened_kmeans
from segment.clustering.valleys import valleys

SEARCH_CUSTOMERS = 4_000
SEPARATE = 0.75  # a valley at or under this separates two segments
MOSTLY_SEPARATE = 0.62  # the mean valley up to which the groups are followed
ARTEFACT_MARGIN = 0.2
SMALLEST, LARGEST = 0.01, 0.88
FEW_CUSTOMERS = 1_000  # under this, a search finds valleys by chance
WORKABLE_K = 5


@dataclass(frozen=True)
class Candidate:
    partition: Partition
    valleys: np.ndarray
    shares: np.ndarray

    @property
    def separation(self) -> float:
        """Each real border adds to this, and each cut through one group takes from it."""
        return float((SEPARATE - self.valleys).sum())

    @property
    def is_groups(self) -> bool:
        sized = self.shares.min() >= SMALLEST and self.shares.max() <= LARGEST
        return bool(sized and self.valleys.mean() <= MOSTLY_SEPARATE)


@dataclass(frozen=True)
class Choice:
    partition: Partition
    whitened: bool
    valleys: np.ndarray
    candidates: dict[int, Candidate]
    reason: str


def choose(
    scores: np.ndarray,
    counts: range,
    seed: int,
    seek_groups: bool = True,
    shuffled: Callable[[], np.ndarray | None] = lambda: None,
) -> Choice:
    """Segment `scores`, given in random order, into one of `counts` segments.

    `shuffled` gives the scores of the same visits dealt to customers at random. A valley that they show too comes
    from having few purchases (one can't buy half a bicycle), and not from kinds of customer.
    """
    few, given = scores[:SEARCH_CUSTOMERS], len(counts) == 1
    search = whitened_kmeans if seek_groups else plain_kmeans
    candidates = {k: _judged(search(few, k, seed, 8 if given else 4), few, shuffled) for k in counts}
    groups = [k for k, candidate in candidates.items() if candidate.is_groups]
    k = max(groups, key=lambda k: candidates[k].separation, default=0)
    if k and _beats_chance(candidates[k], few, seed):
        if not given:  # the same search as when k is given, for the same result
            candidates[k] = _judged(search(few, k, seed, 8), few, shuffled)
        found = candidates[k]
        partition = settle(scores, found.partition.labels(scores), whiten=seek_groups)
        reason = f"Customers separate most clearly into {k} groups."
        return Choice(partition, seek_groups, found.valleys, candidates, reason)
    k = int(np.clip(min(WORKABLE_K, len(scores) // 10), counts[0], counts[-1]))
    partition = settle(scores, plain_kmeans(scores[: 3 * SEARCH_CUSTOMERS], k, seed, 10).labels(scores), whiten=False)
    reason = f"No count gives separate groups, so none is truer than another; {k} is a workable number."
    return Choice(partition, False, np.ones(1), candidates, reason)


def _judged(partition: Partition, scores: np.ndarray, shuffled: Callable[[], np.ndarray | None]) -> Candidate:
    shares = np.bincount(partition.labels(scores), minlength=len(partition)) / len(scores)
    found = Candidate(partition, valleys(partition, scores), shares)
    if not found.is_groups or (by_chance := shuffled()) is None:
        return found
    artefact = valleys(partition, by_chance) < np.minimum(found.valleys + ARTEFACT_MARGIN, SEPARATE)
    return Candidate(partition, np.where(artefact, 1.0, found.valleys), shares)


def _beats_chance(found: Candidate, scores: np.ndarray, seed: int) -> bool:
    """Whether the valleys are deeper than the same search finds in one bell-shaped cloud of that size."""
    if len(scores) >= FEW_CUSTOMERS:
        return True
    clouds = np.random.default_rng(seed).normal(size=(4, *scores.shape)) * scores.std(axis=0)
    by_chance = [valleys(whitened_kmeans(cloud, len(found.partition), seed, 4), cloud).mean() for cloud in clouds]
    return bool(found.valleys.mean() < 0.8 * min(by_chance))
