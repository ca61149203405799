"""How the training customers were spread over each feature, for later batches to be compared with."""

from dataclasses import dataclass

import numpy as np

MOST_CUSTOMERS = 10_000
DECILES = np.arange(1, 10) / 10


@dataclass(frozen=True)
class Baseline:
    customers: int
    edges: np.ndarray  # of z-scores: deciles by features
    shares: np.ndarray  # bins by features
    segment_shares: np.ndarray

    @classmethod
    def fit(cls, z_scores: np.ndarray, segment_shares: np.ndarray) -> Baseline:
        # Just above each decile, so that rounding cannot move a tied value across an edge.
        edges = np.sort(z_scores.T).T[(DECILES * len(z_scores)).astype(int)].round(3) + 0.001
        return cls(len(z_scores), edges, binned(z_scores, edges), segment_shares)


def binned(z_scores: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The share of rows in each bin of each feature."""
    below = np.array([np.count_nonzero(z_scores < edge, axis=0) for edge in edges]) / len(z_scores)
    return np.diff(below, axis=0, prepend=0, append=1)
