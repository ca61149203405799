"""PCA of data that comes in batches."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from segment.reduction.variant import Moments, Variant


class IncrementalPCA(Variant):
    """PCA in memory that grows with the square of the features, and not with the rows.

    It keeps the whole scatter matrix, not just the leading axes, so it equals full PCA up to rounding, whatever the
    spectrum and the order or size of the batches.
    """

    def __init__(self, n_components: int = 10) -> None:
        self.n_components = n_components

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Start afresh from these rows, which may be a memory map."""
        return self._keep(self._moments(self._validated(X)))

    def partial_fit(self, X: ArrayLike, y: None = None) -> Self:
        """Add a batch of any size."""
        if not hasattr(self, "scatter_"):
            return self.fit(X)
        earlier = (self.n_samples_seen_, self.mean_, self.scatter_)
        return self._keep(self._moments(self._validated(X, reset=False), earlier))

    def _keep(self, moments: Moments) -> Self:
        self.n_samples_seen_: int = moments[0]
        self.scatter_: np.ndarray = moments[2]
        return self._rotate(moments)
