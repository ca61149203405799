"""Find out whether the customers form separate groups, which may differ in any habit."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np

from segment.clustering.choice import SEARCH_CUSTOMERS, Search, search_groups
from segment.config import Settings
from segment.errors import InputError
from segment.features.catalog import Feature
from segment.model.features import Features
from segment.model.standardising import CLIP, less_group_means, ordinary, scaler_for
from segment.reduction.loadings_pca import LoadingsPCA

VIEW_COMPONENTS = 16
CUSTOMERS_PER_COMPONENT = 15
CATEGORY_SPREAD = 1.4  # of the categories' leading direction, beside 1 for each other habit
TELLING = 0.015  # the share of what a component adds that the groups must account for
BY_CHANCE = 6
Project = Callable[[np.ndarray], np.ndarray]  # features → scores


def scout(features: Features, settings: Settings) -> Search:
    """Search the first customers with every habit on an equal footing."""
    catalog, few = features.table.featurizer.features, features.matrix[:SEARCH_CUSTOMERS]
    scaler = scaler_for(catalog, settings.scaling).set_params(groups=None).fit(few)
    z_scores = scaler.z_scores(few)
    usual = ordinary(z_scores, catalog)
    view = _even_view(z_scores[usual].clip(-CLIP, CLIP), catalog)

    def project(matrix: np.ndarray) -> np.ndarray:
        return scaler.z_scores(matrix).clip(-CLIP, CLIP) @ view

    scores = project(few)
    found = search(scores[usual], features, project, settings)
    return replace(found, labels=found.found.partition.labels(scores)) if found.found else found


def search(scores: np.ndarray, features: Features, project: Project, settings: Settings) -> Search:
    different = len(np.unique(scores[:SEARCH_CUSTOMERS].round(6), axis=0))
    if different < (settings.k or 2):
        habits = "they all have the same habits" if different == 1 else f"they show only {different} sets of habits"
        raise InputError(f"Too few different customers for {settings.k or 2} segments: {habits}.")
    most = settings.k or max(2, min(settings.max_k, different, len(scores) // 5))

    @cache
    def by_chance() -> np.ndarray | None:
        matrix = features.by_chance(settings.seed)
        return None if matrix is None else project(matrix)

    counts = range(settings.k or 2, most + 1)
    return search_groups(scores, counts, settings.seed, settings.scaling.balance, by_chance)


def keep_telling_components(pca: LoadingsPCA, standardised: np.ndarray, labels: np.ndarray) -> None:
    """Take back dropped components that tell the groups apart beyond the kept ones (stepwise, by Wilks' lambda)."""
    scores = pca.project(standardised, np.arange(len(pca.kept_)))
    total, within = (np.atleast_2d(np.cov(each, rowvar=False)) for each in (scores, less_group_means(scores, labels)))
    least = TELLING + BY_CHANCE * labels.max() / len(labels)
    while pca.n_components_ < pca.max_components:
        inside, overall = (_unexplained(covariance, pca.kept_) for covariance in (within, total))
        gain = np.where(pca.kept_ | (overall <= 1e-9 * total.max()), 0, 1 - inside / overall.clip(1e-300))
        if gain.max() < least:
            return
        best = int(gain.argmax())
        pca.keep(best, f"Helps to tell the segments apart: they account for {gain[best]:.0%} of what it adds")


def _even_view(z_scores: np.ndarray, features: list[Feature]) -> np.ndarray:
    """The matrix that takes z-scores to their leading components."""
    covariance = np.atleast_2d(np.cov(z_scores, rowvar=False, bias=True))
    is_category = np.array([feature.kind == "category" for feature in features])
    leading = np.linalg.eigvalsh(covariance[is_category][:, is_category]).max(initial=1)
    weights = np.where(is_category, min(1, CATEGORY_SPREAD / np.sqrt(leading)), 1)
    is_coded = np.array([feature.kind == "coded" for feature in features])
    if not is_coded.all():  # the gap between a column's yes and its no is no valley
        weights = weights * ~is_coded
    values, vectors = np.linalg.eigh(covariance * np.outer(weights, weights))
    real = max(1, np.count_nonzero(values > 1e-9 * values[-1]))
    count = min(VIEW_COMPONENTS, max(2, len(z_scores) // CUSTOMERS_PER_COMPONENT), real)
    return weights[:, None] * vectors[:, ::-1][:, :count]


def _unexplained(covariance: np.ndarray, given: np.ndarray) -> np.ndarray:
    """Each variable's variance about its regression on the given ones."""
    shared = covariance[given]
    return np.diag(covariance) - (shared * (np.linalg.pinv(shared[:, given]) @ shared)).sum(axis=0)
