"""Standardisation: logs, z-scores, row centring, clipping and block balancing."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

CONSTANT = 1e-9  # a spread this small beside the values is rounding error
Columns = bool | Sequence[bool]


class BlockScaler(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Centre and z-score columns. `log`, `by_row` and `z_score` each take one flag, or one per column.

    log      log2(x + 1) first; negative values count as 0
    by_row   take off each row's mean over these columns
    z_score  divide by the spread; otherwise only centre
    clip     cut values at this many spreads, and measure the spread so that a few extreme rows cannot inflate it
    groups   a name per column; each group is scaled until its leading direction has the spread in `weights`
    """

    def __init__(
        self,
        log: Columns = False,
        by_row: Columns = False,
        z_score: Columns = True,
        clip: float | None = None,
        groups: Sequence[str] | None = None,
        weights: Sequence[float] | None = None,
    ) -> None:
        self.log = log
        self.by_row = by_row
        self.z_score = z_score
        self.clip = clip
        self.groups = groups
        self.weights = weights

    def fit(self, X: Any, y: Any = None) -> Self:
        X = validate_data(self, X, dtype=np.float64)
        self.log_, self.by_row_ = (np.broadcast_to(flag, X.shape[1]).copy() for flag in (self.log, self.by_row))
        X = self._reshaped(X)
        self.mean_, spread = X.mean(axis=0), X.std(axis=0)
        self.constant_ = spread <= CONSTANT * np.maximum(np.abs(self.mean_), CONSTANT)
        if self.clip:
            for column in np.flatnonzero(np.abs(X - self.mean_).max(axis=0) > 2 * self.clip * spread):
                self.mean_[column], spread[column] = _trimmed(X[:, column], self.mean_[column], spread[column])
        self.spread_ = np.where(self.constant_, 1.0, spread)
        self.weight_ = np.where(self.z_score, 1.0, self.spread_) * ~self.constant_
        if self.groups is not None:
            self._balance(self.weigh((X - self.mean_) / self.spread_))
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.weigh(self.z_scores(validate_data(self, X, dtype=np.float64, reset=False)))

    def z_scores(self, X: np.ndarray) -> np.ndarray:
        """The first half of `transform`: neither clipped nor weighted."""
        X = self._reshaped(X)
        X -= self.mean_
        X *= ~self.constant_ / self.spread_
        return X

    def weigh(self, z_scores: np.ndarray) -> np.ndarray:
        """The second half of `transform`."""
        limit = self.clip or np.inf
        weighted = np.clip(z_scores, -limit, limit)
        weighted *= self.weight_
        return weighted

    def _reshaped(self, X: np.ndarray) -> np.ndarray:
        X = X.copy(order="K")
        X[:, self.log_] = np.log2(1 + np.maximum(X[:, self.log_], 0))
        if self.by_row_.any():
            X[:, self.by_row_] -= X[:, self.by_row_].mean(axis=1, keepdims=True)
        return X

    def _balance(self, X: np.ndarray) -> None:
        groups = np.asarray(self.groups)
        for group in np.unique(groups):
            columns = groups == group
            leading = np.linalg.eigvalsh(np.atleast_2d(np.cov(X[:, columns], rowvar=False, bias=True)))[-1]
            if leading > 0:
                self.weight_[columns] /= np.sqrt(leading)
        if self.weights is not None:
            self.weight_ *= self.weights


def _trimmed(values: np.ndarray, mean: float, spread: float) -> tuple[float, float]:
    """Mean and spread with far values pulled in. A rare habit, which most rows lack altogether, keeps its own."""
    low, middle, high = np.quantile(values, (0.1, 0.5, 0.9))
    if low == middle or middle == high:
        return mean, spread
    pulled = np.clip(values, low - 2 * (high - low), high + 2 * (high - low))
    return float(pulled.mean()), float(pulled.std())
