"""What the PCA variants share: each recodes a row in its own way, and PCA of those codes gives the scores."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state, check_scalar, gen_batches
from sklearn.utils.extmath import svd_flip
from sklearn.utils.validation import check_is_fitted, validate_data

BLOCK_CELLS = 65_536  # a block and its temporaries stay in the processor's cache
MIN_BLOCK_ROWS = 256
ROTATION_ROWS = 100_000
NEGLIGIBLE = 1e-12  # of the largest eigenvalue

Moments = tuple[int, np.ndarray, np.ndarray]  # rows, their mean, and their scatter about it


class Variant(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Scores are centred, uncorrelated and in order of variance. Fitted state is arrays and numbers only."""

    n_components: int

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Score rows. A row's scores do not depend on the other rows."""
        check_is_fitted(self)
        rows = self._validated(X, reset=False)
        scores = np.empty((len(rows), self.n_components_), rows.dtype)
        for place, block in blocks(rows):
            scores[place] = (self._encode(block) - self.mean_) @ self.components_.T
        return scores

    def _encode(self, block: np.ndarray) -> np.ndarray:
        return block

    def _validated(self, X: ArrayLike, reset: bool = True, min_rows: int = 1) -> np.ndarray:
        check_scalar(self.n_components, "n_components", Integral, min_val=1)
        return validate_data(self, X, dtype=[np.float64, np.float32], reset=reset, ensure_min_samples=min_rows)

    def _moments(self, rows: np.ndarray, earlier: Moments | None = None) -> Moments:
        """The moments of the rows' codes, merged block by block so that a large mean costs no precision."""
        count, mean, scatter = earlier or (0, np.zeros(1), np.zeros(1))
        for _, block in blocks(rows):
            codes = self._encode(block)
            centre = codes.mean(axis=0)
            share, shift, centred = len(codes) / (count + len(codes)), centre - mean, codes - centre
            scatter = scatter + centred.T @ centred + np.outer(shift, shift * (count * share))
            count, mean = count + len(codes), mean + shift * share
        return count, mean, scatter

    def _rotate(self, moments: Moments, stretch: np.ndarray | None = None) -> Self:
        """Find the principal axes of the codes, after the symmetric matrix `stretch` has put them in a common unit."""
        count, self.mean_, scatter = moments
        covariance = scatter / max(count - 1, 1)
        variances, axes = spectrum(covariance if stretch is None else stretch @ covariance @ stretch)
        self.n_components_ = int(np.clip(np.sum(variances > NEGLIGIBLE * variances[0]), 1, self.n_components))
        _, axes = svd_flip(None, axes[:, : self.n_components_].T.copy(), u_based_decision=False)
        self.components_ = axes if stretch is None else axes @ stretch
        self.explained_variance_ = variances[: self.n_components_]
        self.explained_variance_ratio_ = self.explained_variance_ / (variances.sum() or 1)
        return self

    @property
    def _n_features_out(self) -> int:
        return self.n_components_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def blocks(rows: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """The rows a few at a time, in double precision, so that rounding does not depend on a batch's size."""
    for place in gen_batches(len(rows), max(BLOCK_CELLS // rows.shape[1], MIN_BLOCK_ROWS)):
        yield place, np.ascontiguousarray(rows[place], dtype=np.float64)


def subsample(rows: np.ndarray, size: int, random_state: Any) -> np.ndarray:
    if len(rows) <= size:
        return rows
    return rows[np.sort(check_random_state(random_state).choice(len(rows), size, replace=False))]


def spectrum(symmetric: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Eigenvalues, largest first and none negative, and their eigenvectors as columns."""
    values, vectors = np.linalg.eigh(symmetric)
    return values[::-1].clip(0), vectors[:, ::-1]


def matrix_power(symmetric: np.ndarray, power: float) -> np.ndarray:
    """A power of a positive semi-definite matrix, leaving out the directions that are only rounding."""
    values, vectors = spectrum(symmetric)
    real = values > np.sqrt(np.finfo(float).eps) * values[0]
    return (vectors[:, real] * values[real] ** power) @ vectors[:, real].T
