"""Odd rows: those that the discarded components, and not the kept ones, account for."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, OutlierMixin, clone
from sklearn.utils.validation import check_is_fitted, validate_data

from segment.reduction.loadings_pca import LoadingsPCA

ODD = 5.0  # spreads


def surprises(observed: np.ndarray, rebuilt: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """For each row and feature, what the kept components leave unexplained, in spreads."""
    left = observed - rebuilt
    left /= spread
    return left


class OddRows(OutlierMixin, BaseEstimator):
    """Flags rows with a feature more than `limit` spreads from what `pca` rebuilds, or else the oddest `share`."""

    def __init__(self, pca: LoadingsPCA | None = None, limit: float = ODD, share: float | None = None) -> None:
        self.pca = pca
        self.limit = limit
        self.share = share

    def fit(self, X: Any, y: Any = None) -> Self:
        X = validate_data(self, X, dtype=np.float64)
        self.pca_ = clone(self.pca or LoadingsPCA()).fit(X)
        left = X - self.pca_.inverse_transform(self.pca_.project(X))
        self.spread_ = np.maximum(left.std(axis=0), 1e-4 * X.std(axis=0)) + np.finfo(float).tiny
        self.offset_ = -self.limit if self.share is None else float(np.quantile(self._score(X), self.share))
        return self

    def explain(self, X: Any) -> np.ndarray:
        """Each feature's part in each row's oddness."""
        check_is_fitted(self)
        return self._surprises(validate_data(self, X, dtype=np.float64, reset=False))

    def score_samples(self, X: Any) -> np.ndarray:
        """Lower is odder."""
        check_is_fitted(self)
        return self._score(validate_data(self, X, dtype=np.float64, reset=False))

    def decision_function(self, X: Any) -> np.ndarray:
        return self.score_samples(X) - self.offset_

    def predict(self, X: Any) -> np.ndarray:
        return np.where(self.decision_function(X) < 0, -1, 1)

    def _surprises(self, X: np.ndarray) -> np.ndarray:
        return surprises(X, self.pca_.inverse_transform(self.pca_.project(X)), self.spread_)

    def _score(self, X: np.ndarray) -> np.ndarray:
        return -np.abs(self._surprises(X)).max(axis=1)
