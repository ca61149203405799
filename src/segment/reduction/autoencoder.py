"""A small autoencoder, for curved structure in plenty of data."""

import warnings
from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array, check_scalar
from sklearn.utils.validation import check_is_fitted

from segment.errors import InputError
from segment.reduction.variant import ROTATION_ROWS, Variant, matrix_power, subsample

TRAINING_ROWS = 50_000
SLOPE_ROWS = 5_000
BATCH_ROWS = 128
MAX_EPOCHS = 200


class Autoencoder(Variant):
    """A tanh network that squeezes rows through `n_components` numbers, with `hidden` units on either side.

    The code is stretched by the decoder's slopes, so that a step in it is as long as the change it makes to a row,
    and then turned to its principal axes. Training takes at most `max_steps` batches. Fewer than `min_rows` rows are
    refused, as the network would learn them by heart.
    """

    def __init__(
        self,
        n_components: int = 10,
        hidden: int = 96,
        max_steps: int = 4000,
        min_rows: int = 1000,
        random_state: int | None = 0,
    ) -> None:
        self.n_components = n_components
        self.hidden = hidden
        self.max_steps = max_steps
        self.min_rows = min_rows
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        for name in ("hidden", "max_steps", "min_rows"):
            check_scalar(getattr(self, name), name, Integral, min_val=1)
        rows = subsample(self._validated(X, min_rows=2), ROTATION_ROWS, self.random_state)
        if len(rows) < min(self.min_rows, ROTATION_ROWS):
            raise InputError(
                f"The autoencoder needs at least {self.min_rows:,} customers, and there are {len(rows):,}. "
                "Set reduction.method to pca, or to kernel for curved structure."
            )
        sample = subsample(rows, TRAINING_ROWS, self.random_state)
        self.centre_ = sample.mean(axis=0, dtype=np.float64)
        # One unit for all features keeps the weights that standardisation gave them.
        self.unit_ = float(np.sqrt(sample.var(axis=0, dtype=np.float64).mean())) or 1.0
        self._train(((sample - self.centre_) / self.unit_).astype(np.float32))
        codes = self._encode(subsample(sample, SLOPE_ROWS, self.random_state))
        self._rotate(self._moments(rows), matrix_power(self._decoder_metric(codes), 0.5))
        return self

    def inverse_transform(self, X: ArrayLike) -> np.ndarray:
        """The rows that these scores stand for."""
        check_is_fitted(self)
        codes = check_array(X) @ np.linalg.pinv(self.components_.T) + self.mean_
        return _layer(np.tanh(_layer(codes, self.expand_)), self.output_) * self.unit_ + self.centre_

    def _encode(self, block: np.ndarray) -> np.ndarray:
        return np.tanh(_layer(np.tanh(_layer((block - self.centre_) / self.unit_, self.input_)), self.squeeze_))

    def _train(self, rows: np.ndarray) -> None:
        from sklearn.neural_network import MLPRegressor  # scoring does without this import

        batch = min(BATCH_ROWS, len(rows))
        network = MLPRegressor(
            hidden_layer_sizes=(self.hidden, min(self.n_components, rows.shape[1]), self.hidden),
            activation="tanh",
            alpha=0.1,
            batch_size=batch,
            learning_rate_init=0.002,
            max_iter=int(np.clip(self.max_steps * batch // len(rows), 1, MAX_EPOCHS)),
            tol=1e-5,
            random_state=self.random_state,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the budget is deliberate
            network.fit(rows, rows if rows.shape[1] > 1 else rows.ravel())
        layers = [np.vstack(pair, dtype=np.float64) for pair in zip(network.coefs_, network.intercepts_, strict=True)]
        self.input_, self.squeeze_, self.expand_, self.output_ = layers

    def _decoder_metric(self, codes: np.ndarray) -> np.ndarray:
        """The mean of J Jᵀ over the codes, where J is the decoder's Jacobian."""
        slopes = 1 - np.tanh(_layer(codes, self.expand_)) ** 2
        expand, output = self.expand_[:-1], self.output_[:-1] * self.unit_
        return expand @ (slopes.T @ slopes / len(codes) * (output @ output.T)) @ expand.T


def _layer(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The last row of a layer's weights is its bias."""
    return values @ weights[:-1] + weights[-1]
