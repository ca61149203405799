"""Look for separate groups; where there are none, cut the cloud along the habits that matter most."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from segment.clustering.kmeans import Partition, plain_kmeans, settle, whitened_kmeans
from segment.clustering.valleys import valleys

SEARCH_CUSTOMERS = 4_000
SEPARATE = 0.75  # a valley at or under this separates two segments
MOSTLY_SEPARATE = 0.68  # the mean valley up to which the groups are followed
WORTH_A_SEGMENT = 0.2  # the separation that one more segment must add
ARTEFACT_MARGIN = 0.2
SMALLEST, LARGEST = 0.01, 0.88
FEW_CUSTOMERS = 1_000  # under this, a search finds valleys by chance
WORKABLE_K = 5
HANDFUL = 3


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
class Search:
    candidates: dict[int, Candidate]
    found: Candidate | None  # the clearest set of separate groups
    labels: np.ndarray  # in those groups, of the first customers


@dataclass(frozen=True)
class Choice:
    partition: Partition
    whitened: bool
    valleys: np.ndarray
    candidates: dict[int, Candidate]
    reason: str


def search_groups(
    scores: np.ndarray, counts: range, seed: int, whiten: bool, shuffled: Callable[[], np.ndarray | None]
) -> Search:
    """Look for one of `counts` groups in `scores`, which are in random order.

    `shuffled` gives the scores of the same visits dealt to customers at random. A valley that they show too comes
    from having few purchases (one can't buy half a bicycle), and not from kinds of customer.
    """
    few, given = scores[:SEARCH_CUSTOMERS], len(counts) == 1
    kmeans = whitened_kmeans if whiten else plain_kmeans
    candidates = {k: _judged(kmeans(few, k, seed, 8 if given else 4), few, shuffled) for k in counts}
    groups = [k for k, candidate in candidates.items() if candidate.is_groups]
    clearest = max((candidates[k].separation for k in groups), default=0)
    k = min((k for k in groups if candidates[k].separation >= clearest - WORTH_A_SEGMENT), default=0)
    if not k or not _beats_chance(candidates[k], few, seed):
        return Search(candidates, None, np.zeros(0, int))
    if not given:  # the same search as when k is given, for the same result
        candidates[k] = _judged(kmeans(few, k, seed, 8), few, shuffled)
    return Search(candidates, candidates[k], candidates[k].partition.labels(few))


def choose(scores: np.ndarray, search: Search, seed: int, whiten: bool) -> Choice:
    """Settle the groups that the search found on all of `scores`, or else cut them into a workable number."""
    if search.found:
        start = settle(scores[: len(search.labels)], search.labels, whiten, rounds=1)
        partition = settle(scores, start.labels(scores), whiten)
        reason = f"Customers separate most clearly into {len(partition)} groups."
        return Choice(partition, whiten, search.found.valleys, search.candidates, reason)
    k = int(np.clip(min(WORKABLE_K, len(scores) // 10), min(search.candidates), max(search.candidates)))
    return cut(scores, k, search, seed, guarded=whiten)


def cut(scores: np.ndarray, k: int, search: Search, seed: int, guarded: bool) -> Choice:
    """K-means through one cloud. If `guarded`, a handful of far customers who would take a segment are passed over."""
    for _ in range(k if guarded else 1):
        start = plain_kmeans(scores[: 3 * SEARCH_CUSTOMERS], k, seed, 10)
        partition = settle(scores, start.labels(scores), whiten=False)
        labels = partition.labels(scores)
        handful = np.bincount(labels)[labels] < max(HANDFUL, SMALLEST * len(scores))
        if not handful.any() or handful.mean() > 0.1 or len(np.unique(scores[~handful].round(6), axis=0)) < 5 * k:
            break
        scores = scores[~handful]
    reason = f"No count gives separate groups, so none is truer than another; {k} is a workable number."
    return Choice(partition, False, np.ones(1), search.candidates, reason)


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
