"""Kernel PCA with an RBF kernel, for curved structure."""

from numbers import Integral, Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_scalar

from segment.reduction.variant import ROTATION_ROWS, Variant, matrix_power, spectrum, subsample

LANDMARK_ROWS = 20_000
MIN_GROUP = 5
POWER_STEPS = 5


class KernelPCA(Variant):
    """RBF kernel PCA by the Nyström method, in time that is linear in the rows.

    Each of the `n_landmarks` is the mean of at least five similar rows, so a stored model holds no customer's row.
    `gamma` defaults to one over the total variance. Scores are scaled so that the first has the variance of plain
    PCA's first.
    """

    def __init__(
        self, n_components: int = 10, gamma: float | None = None, n_landmarks: int = 500, random_state: int | None = 0
    ) -> None:
        self.n_components = n_components
        self.gamma = gamma
        self.n_landmarks = n_landmarks
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        check_scalar(self.n_landmarks, "n_landmarks", Integral, min_val=1)
        if self.gamma is not None:
            check_scalar(self.gamma, "gamma", Real, min_val=0, include_boundaries="neither")
        rows = subsample(self._validated(X, min_rows=2), ROTATION_ROWS, self.random_state)
        sample = subsample(rows, LANDMARK_ROWS, self.random_state).astype(np.float64)
        variances, _ = spectrum(np.atleast_2d(np.cov(sample, rowvar=False)))
        self.gamma_ = float(self.gamma or 1 / (variances.sum() or 1))
        self.landmarks_ = _group_means(sample, min(self.n_landmarks, len(sample) // MIN_GROUP))
        self._rotate(self._moments(rows), matrix_power(self._encode(self.landmarks_), -0.5))
        gain = variances[0] / (self.explained_variance_[0] or 1)
        self.components_ = self.components_ * np.sqrt(gain)
        self.explained_variance_ = self.explained_variance_ * gain
        return self

    def _encode(self, block: np.ndarray) -> np.ndarray:
        """Each row's kernel with each landmark."""
        origin = self.landmarks_[0]  # distances from dot products lose precision far from the origin
        block, landmarks = block - origin, self.landmarks_ - origin
        exponent = block @ (2 * self.gamma_ * landmarks.T)
        exponent -= self.gamma_ * np.vecdot(block, block)[:, None]
        exponent -= self.gamma_ * np.vecdot(landmarks, landmarks)
        return np.exp(exponent, out=exponent)


def _group_means(rows: np.ndarray, groups: int) -> np.ndarray:
    """Means of equal groups, made by halving along the longest axis. K-means would leave odd rows on their own."""
    mean = rows.mean(axis=0, keepdims=True)
    if groups <= 1:
        return mean
    order, half = np.argsort(_along_longest_axis(rows - mean), kind="stable"), groups // 2
    low, high = np.split(order, [len(rows) * half // groups])
    return np.vstack([_group_means(rows[low], half), _group_means(rows[high], groups - half)])


def _along_longest_axis(centred: np.ndarray) -> np.ndarray:
    positions = centred @ centred[np.vecdot(centred, centred).argmax()]
    for _ in range(POWER_STEPS):
        positions = centred @ (positions / (np.linalg.norm(positions) or 1) @ centred)
    return positions
