"""The rhythm of a customer's visits."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

RHYTHMS = {"weekly": 7.0, "fortnightly": 14.0, "monthly": 365.25 / 12}


class VisitSpectrum(TransformerMixin, BaseEstimator):
    """From visits by day (a row per customer) to the spectrum's power at each period, in days.

    The power is 1 when every visit falls on the beat and about 0 for visits at random, however many there are.
    """

    def __init__(self, periods: tuple[float, ...] = tuple(RHYTHMS.values())) -> None:
        self.periods = periods

    def fit(self, X: Any, y: Any = None) -> Self:
        validate_data(self, X, accept_sparse="csr")
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", reset=False)
        angles = np.arange(X.shape[1])[:, None] * (2 * np.pi / np.asarray(self.periods))
        visits = (X @ np.ones(X.shape[1]))[:, None]
        power = (X @ np.sin(angles)) ** 2 + (X @ np.cos(angles)) ** 2
        pairs = visits * (visits - 1)
        return np.divide(power - visits, pairs, out=np.zeros_like(power), where=pairs > 0)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
