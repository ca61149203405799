"""K-means on component scores, as they are or measured against the spread inside segments."""

import warnings
from dataclasses import dataclass

import numpy as np
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.exceptions import ConvergenceWarning

RIDGE = 0.01  # of each component's variance, so that a direction without spread cannot count for everything
MAX_ROUNDS = 40
FAR = -30.0  # a log-odds that counts as none; exp is slow further down


@dataclass(frozen=True)
class Partition:
    """A customer belongs to the nearest centre, after both are multiplied by `metric`."""

    centres: np.ndarray
    metric: np.ndarray
    within: np.ndarray  # the covariance of scores inside segments

    def __len__(self) -> int:
        return len(self.centres)

    def distances(self, scores: np.ndarray) -> np.ndarray:
        """Centres by customers: squared distances, less a constant for each customer."""
        centres = self.centres @ self.metric
        distances = (-2 * centres @ self.metric.T) @ scores.T
        distances += (centres**2).sum(axis=1)[:, None]
        return distances

    def labels(self, scores: np.ndarray) -> np.ndarray:
        return self.distances(scores).argmin(axis=0)

    def assign(self, scores: np.ndarray, trust: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each customer's segment and its probability, if segments were bell-shaped. `trust` under 1 tempers it."""
        margins = self.distances(scores)
        labels = margins.argmin(axis=0)
        steps = (self.centres[:, None] - self.centres) @ self.metric
        along = ((steps @ (self.metric.T @ self.within @ self.metric)) * steps).sum(axis=2)
        steepness = -0.5 * (steps**2).sum(axis=2) / np.maximum(along, 1e-300)
        margins -= margins.min(axis=0)
        margins *= steepness.take(labels, axis=1)
        margins *= trust
        return labels, 1 / np.exp(margins.clip(FAR), out=margins).sum(axis=0)

    def reordered(self, order: np.ndarray) -> Partition:
        return Partition(self.centres[order], self.metric, self.within)


def plain_kmeans(scores: np.ndarray, k: int, seed: int, starts: int) -> Partition:
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # empty segments are dropped below
        labels = KMeans(k, n_init=starts, random_state=seed).fit(scores).labels_
    return settle(scores, labels, whiten=False)


def whitened_kmeans(scores: np.ndarray, k: int, seed: int, starts: int) -> Partition:
    """Finds groups whichever features they differ in, and however much customers vary inside them."""
    spread = np.maximum(scores.std(axis=0), 1e-12)
    found = []
    for start in range(starts):
        seen = scores / spread ** (1, 0.5)[start % 2]
        seeds = kmeans_plusplus(seen, k, random_state=seed + start, n_local_trials=6)[0]
        labels = Partition(seeds, np.eye(len(spread)), np.eye(len(spread))).labels(seen)
        labels = settle(seen, labels, whiten=False, rounds=6).labels(seen)
        found.append(settle(scores, labels, whiten=True))
    return min(found, key=lambda partition: (-len(partition), np.linalg.slogdet(partition.within)[1]))


def settle(scores: np.ndarray, labels: np.ndarray, whiten: bool, rounds: int = MAX_ROUNDS) -> Partition:
    """Lloyd's rounds from `labels`; with `whiten`, the metric follows the spread inside the segments."""
    squares = scores.T @ scores / len(scores)
    ridge = np.diag(RIDGE * scores.var(axis=0) + 1e-12)
    for _ in range(rounds):
        sizes = np.bincount(labels)
        members = (labels == np.flatnonzero(sizes)[:, None]).astype(float)
        sizes = sizes[sizes > 0]
        centres = members @ scores / sizes[:, None]
        within = squares - (centres.T * sizes) @ centres / len(scores) + ridge
        metric = np.linalg.cholesky(np.linalg.inv(within)) if whiten else np.eye(len(within))
        partition = Partition(centres, metric, within)
        labels, before = partition.labels(scores), labels
        if np.count_nonzero(labels != before) <= len(labels) // 1000:
            break
    return partition
