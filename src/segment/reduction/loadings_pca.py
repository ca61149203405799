"""PCA that chooses its own components."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from segment.errors import InputError
from segment.reduction import truncation as rules

ILL_CONDITIONED = 1e12
CANDIDATES = 24
RULES = ("loadings", "elbow", "variance", "fixed", "f1")


class LoadingsPCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Centres but does not scale. Loadings are the correlations of features with components.

    truncation      loadings, elbow, variance (up to the share `variance`), fixed (`count`) or f1 (needs y;
                    rows whose label is None or NaN take no part in the choice)
    min_components, max_components
                    bounds for the rule `loadings`
    reducer         a transformer with `n_components`, to use in place of plain PCA

    `components_`, `explained_variance_` and `explained_variance_ratio_` describe the kept components;
    `loadings_`, `eigenvalues_` (divided by n), `shares_`, `kept_` and `reasons_` describe all that were examined.
    """

    def __init__(
        self,
        truncation: str = "loadings",
        variance: float = 0.8,
        count: int = 7,
        min_components: int = 1,
        max_components: int = 14,
        reducer: Any = None,
        random_state: int | None = 0,
    ) -> None:
        self.truncation = truncation
        self.variance = variance
        self.count = count
        self.min_components = min_components
        self.max_components = max_components
        self.reducer = reducer
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, names: Sequence[str] | None = None) -> Self:
        """`names` are the columns' names in `reasons_`, where X has none."""
        if self.truncation not in RULES:
            raise InputError(f"truncation must be one of {', '.join(RULES)}, not {self.truncation!r}.")
        X = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
        self.n_samples_, self.mean_ = len(X), X.mean(axis=0)
        centred = X - self.mean_
        spread = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(X))
        self.constant_ = spread <= 1e-12 * np.abs(self.mean_)
        centred[:, self.constant_], spread[self.constant_] = 0, 0
        covariances = self._plain(centred) if self.reducer is None else self._other(X, centred)
        spreads = np.outer(spread, np.sqrt(self.eigenvalues_))
        loadings = np.divide(covariances, spreads, out=np.zeros_like(spreads), where=spreads > 0).clip(-1, 1)
        # Rounding settles ties the same way on every machine.
        leading = np.abs(loadings).round(9).argmax(axis=0)
        self.signs_ = np.where(loadings[leading, np.arange(len(leading))] < 0, -1.0, 1.0)
        self.loadings_ = loadings * self.signs_
        self.shares_ = ((loadings * spread[:, None]) ** 2).sum(axis=0) / (spread @ spread or 1)
        self.axes_: np.ndarray = self.axes_ * self.signs_[:, None]
        default = getattr(self, "feature_names_in_", [f"column {n}" for n in range(X.shape[1])])
        self._truncate(self._fates(X, y, names or default))
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.project(validate_data(self, X, dtype=np.float64, reset=False))

    def project(self, X: np.ndarray, columns: np.ndarray | None = None) -> np.ndarray:
        """`transform` without its checks, onto the kept components or onto `columns`."""
        columns = self.kept_ if columns is None else columns
        if self.reducer is None:
            return X @ self.axes_[columns].T - self.axes_[columns] @ self.mean_
        return (self.reducer_.transform(X) * self.signs_)[:, columns]

    def keep(self, component: int, reason: str) -> None:
        """Overrule the truncation for one examined component."""
        self.kept_[component], self.reasons_[component] = True, reason

    @property
    def n_components_(self) -> int:
        return int(self.kept_.sum())

    @property
    def explained_variance_(self) -> np.ndarray:
        return self.eigenvalues_[self.kept_] * self.n_samples_ / (self.n_samples_ - 1)

    def inverse_transform(self, scores: Any) -> np.ndarray:
        """The features that the kept components account for."""
        check_is_fitted(self)
        return np.asarray(scores) @ self.components_ + self.mean_

    @property
    def components_(self) -> np.ndarray:
        return self.axes_[self.kept_]

    @property
    def explained_variance_ratio_(self) -> np.ndarray:
        return self.shares_[self.kept_]

    @property
    def _n_features_out(self) -> int:
        return self.n_components_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self.truncation == "f1"
        return tags

    def _examined(self, shape: tuple[int, ...]) -> int:
        whole = self.truncation == "variance" and self.reducer is None
        return min(*shape, shape[1] if whole else max(CANDIDATES, self.count + 1, self.max_components + 1))

    def _plain(self, centred: np.ndarray) -> np.ndarray:
        count = self._examined(centred.shape)
        values, vectors = np.linalg.eigh(centred.T @ centred / len(centred))
        values, axes = values[::-1][:count], vectors.T[::-1][:count]
        self.ill_conditioned_ = bool(values[-1] * ILL_CONDITIONED < values[0])
        if self.ill_conditioned_:  # the covariance has lost the small components; the data still has them
            _, singular, axes = np.linalg.svd(centred, full_matrices=False)
            singular[singular < singular[0] * 1e-12] = 0
            values, axes = singular[:count] ** 2 / len(centred), axes[:count]
        self.eigenvalues_, self.axes_ = values.clip(0), axes
        return axes.T * self.eigenvalues_

    def _other(self, X: np.ndarray, centred: np.ndarray) -> np.ndarray:
        self.reducer_ = clone(self.reducer).set_params(n_components=self._examined(X.shape)).fit(X)
        scores = np.asarray(self.reducer_.transform(X), dtype=np.float64)
        covariances = centred.T @ scores / len(X)
        self.ill_conditioned_, self.eigenvalues_ = False, scores.var(axis=0)
        self.eigenvalues_[self.eigenvalues_ < self.eigenvalues_.max() * 1e-10] = 0
        self.axes_ = (covariances / np.where(self.eigenvalues_ > 0, self.eigenvalues_, np.inf)).T
        return covariances

    def _truncate(self, fates: list[rules.Fate]) -> None:
        for n in np.flatnonzero(self.eigenvalues_ == 0).tolist():
            fates[n] = (False, "No variance is left")
        if self.truncation == "loadings":
            for n in [n for n, (kept, _) in enumerate(fates) if kept][self.max_components :]:
                fates[n] = (False, f"Readable, but past the limit of {self.max_components} components")
        least = self.min_components if self.truncation == "loadings" else 1
        for n in range(max(1, int(np.count_nonzero(self.eigenvalues_)))):
            if not fates[n][0] and sum(kept for kept, _ in fates) < least:
                fates[n] = (True, f"Kept to have at least {least}. {fates[n][1]}")
        self.kept_, self.reasons_ = np.array([kept for kept, _ in fates]), [reason for _, reason in fates]

    def _fates(self, X: np.ndarray, y: Any, names: Sequence[str]) -> list[rules.Fate]:
        if self.truncation == "loadings":
            return rules.by_loadings(self.loadings_, self.shares_, len(X), names)
        if self.truncation == "elbow":
            return rules.by_elbow(self.shares_)
        if self.truncation == "variance":
            return rules.by_variance(self.shares_, self.variance)
        if self.truncation == "fixed":
            return rules.by_count(self.count, len(self.shares_))
        if y is None:
            raise InputError("Truncation by F1 requires y to be passed, but the target y is None.")
        labels = np.ravel(np.asarray(y))
        known = np.array([label is not None and label == label for label in labels])
        scores = self.project(X[known], np.arange(len(self.shares_)))
        self.f1_ = rules.held_out_f1(scores, labels[known].astype(str), self.random_state)
        return rules.by_f1(self.f1_)
