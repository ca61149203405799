"""Bootstrap stability against a one-cloud null, and the verdict."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from segment.clustering.choice import SEPARATE, Choice
from segment.clustering.kmeans import plain_kmeans, whitened_kmeans

CUSTOMERS = 2_500
DRAWS, NULL_DRAWS = 10, 5
STABLE, UNTRUSTED = 0.75, 0.6  # mean Jaccard (Hennig 2007)
Refit = Callable[[np.ndarray, np.ndarray], np.ndarray]  # (rows to fit on, all rows) → scores of all rows


@dataclass(frozen=True)
class Trust:
    verdict: str
    reason: str
    stability: np.ndarray  # of each segment
    null_stability: float


def judge(choice: Choice, matrix: np.ndarray, labels: np.ndarray, refit: Refit, seed: int) -> Trust:
    """`matrix` holds the standardised features, in random order, of customers with these `labels`."""
    rng, k = np.random.default_rng(seed), len(choice.partition)
    search = whitened_kmeans if choice.whitened else plain_kmeans

    def segment(rows: np.ndarray, everyone: np.ndarray) -> np.ndarray:
        scores = refit(everyone[rows], everyone)
        return search(scores[rows], k, seed, 3).labels(scores)

    def stability(everyone: np.ndarray, reference: np.ndarray, draws: int) -> np.ndarray:
        resamples = rng.integers(0, len(everyone), (draws, len(everyone)))
        return np.mean([best_jaccard(reference, segment(rows, everyone), k) for rows in resamples], axis=0)

    matrix = matrix[:CUSTOMERS]
    found = stability(matrix, labels[:CUSTOMERS], DRAWS)
    values, vectors = np.linalg.eigh(np.atleast_2d(np.cov(matrix, rowvar=False)))
    cloud = rng.normal(size=matrix.shape) @ (vectors * np.sqrt(values.clip(0))) @ vectors.T
    null = float(stability(cloud, segment(np.arange(len(cloud)), cloud), NULL_DRAWS).mean())
    return Trust(*_verdict(choice, found, null), found, null)


def best_jaccard(reference: np.ndarray, other: np.ndarray, k: int) -> np.ndarray:
    """For each reference segment, its overlap with the most similar other segment."""
    both = np.bincount(reference * k + other, minlength=k * k).reshape(k, k)
    either = both.sum(axis=1, keepdims=True) + both.sum(axis=0) - both
    return (both / np.maximum(either, 1)).max(axis=1)


def _verdict(choice: Choice, stability: np.ndarray, null: float) -> tuple[str, str]:
    mean = float(stability.mean())
    figures = f"stability {mean:.2f}; one shapeless cloud gives {null:.2f}"
    if mean < UNTRUSTED:
        return "unreliable", f"Other samples of these customers give other segments ({figures})."
    if choice.valleys.max() <= SEPARATE and mean >= STABLE:
        return "distinct", f"The segments are separate groups, and they come back in other samples ({figures})."
    if choice.valleys.min() <= SEPARATE:
        return "continuum", f"Some segments stand apart and others shade into each other; the cuts repeat ({figures})."
    return "continuum", f"Customers shade into each other; the segments are repeatable cuts through them ({figures})."
