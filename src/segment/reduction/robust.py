"""Robust PCA: the data as a low-rank part plus a few gross errors."""

from numbers import Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted

from segment.reduction.variant import ROTATION_ROWS, Variant, blocks, spectrum, subsample

PURSUIT_ROWS = 10_000
PURSUIT_STEPS = 100
REPAIR_COOLING, FINAL_REPAIRS = 0.7, 4
HUBER = 1.5  # in noise deviations: the most that one cell can pull on the low-rank part
COOLING = 0.8  # the noise level falls no faster, so that the low-rank part can keep up
MIN_NOISE = 1e-3  # in feature deviations
SETTLED = 0.02  # in noise deviations
MEDIAN_TO_DEVIATION = 1.4826


class RobustPCA(Variant):
    """PCA of the data less its sparse errors.

    Stable principal component pursuit finds the low-rank part, and its rank. A cell that lies more than `threshold`
    robust deviations from what the rest of its row implies is an error. New rows are repaired in the same way.
    """

    def __init__(self, n_components: int = 10, threshold: float = 4.0, random_state: int | None = 0) -> None:
        self.n_components = n_components
        self.threshold = threshold
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        check_scalar(self.threshold, "threshold", Real, min_val=0, include_boundaries="neither")
        rows = subsample(self._validated(X, min_rows=2), ROTATION_ROWS, self.random_state)
        sample = subsample(rows, PURSUIT_ROWS, self.random_state).astype(np.float64)
        median = np.median(sample, axis=0)
        # Most cells of a rare category hold one value; measured by those, every purchase would be an error.
        varied = sample != median
        self.scale_ = _deviations(sample - median, varied)
        scaled = (sample - median) / self.scale_
        low_rank, self.basis_, noise = _pursue(scaled, varied)
        self.centre_ = median + low_rank.mean(axis=0) * self.scale_
        self.tolerance_ = self.threshold * np.maximum(_deviations(scaled - low_rank, varied), noise)
        return self._rotate(self._moments(rows))

    def sparse_part(self, X: ArrayLike) -> np.ndarray:
        """The errors in these rows: zero in every cell that is believed."""
        check_is_fitted(self)
        return np.vstack([self._errors(block) for _, block in blocks(self._validated(X, reset=False))])

    def _encode(self, block: np.ndarray) -> np.ndarray:
        return block - self._errors(block)

    def _errors(self, block: np.ndarray) -> np.ndarray:
        """Lower each row's limit from its largest cell to the tolerance, so that its worst cells go first."""
        cells = (block - self.centre_) / (self.scale_ * self.tolerance_)
        inward, outward = self.basis_ * self.tolerance_[:, None], self.basis_.T / self.tolerance_
        steps = np.ceil(np.log(np.abs(cells).max(axis=1).clip(1)) / -np.log(REPAIR_COOLING))
        residual = cells - cells @ inward @ outward
        for left in range(int(steps.max()), -FINAL_REPAIRS, -1):
            rows = np.flatnonzero(steps >= left) if left > 0 else slice(None)
            errors = _excess(residual[rows], REPAIR_COOLING ** -max(left, 0))
            residual[rows] = cells[rows] - (cells[rows] - errors) @ inward @ outward
        return _excess(residual, 1.0) * (self.scale_ * self.tolerance_)


def _excess(residual: np.ndarray, limit: float) -> np.ndarray:
    """Zero within the limit and nearly the whole residual far beyond it, with no jump between (the garrote)."""
    return residual * (1 - limit**2 / np.maximum(residual**2, limit**2))


def _pursue(cells: np.ndarray, varied: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """The low-rank part, the basis B for which B Bᵀ gives it from a clean centred row, and the noise level."""
    low_rank, noise = np.zeros_like(cells), 1.0
    noise_edge = 1 + np.sqrt(cells.shape[1] / len(cells))  # the largest deviation that unit noise shows on any axis
    for _ in range(PURSUIT_STEPS):
        believed = low_rank + np.clip(cells - low_rank, -HUBER * noise, HUBER * noise)
        centre = believed.mean(axis=0)
        believed -= centre
        variances, axes = spectrum(believed.T @ believed / len(cells))
        real = variances > (noise * noise_edge) ** 2
        basis = axes[:, real] * np.sqrt(1 - noise * noise_edge / np.sqrt(variances[real]))
        previous, low_rank = low_rank, centre + believed @ basis @ basis.T
        noise = max(_deviation((cells - low_rank)[varied]), COOLING * noise, MIN_NOISE)
        if np.std(low_rank - previous) < SETTLED * noise:
            break
    return low_rank, basis, noise


def _deviations(residuals: np.ndarray, varied: np.ndarray) -> np.ndarray:
    return np.array([_deviation(column[used]) for column, used in zip(residuals.T, varied.T, strict=True)])


def _deviation(residuals: np.ndarray) -> float:
    return MEDIAN_TO_DEVIATION * float(np.median(np.abs(residuals))) if len(residuals) else 1.0
