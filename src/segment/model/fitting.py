"""The middle of a fit: standardisation and PCA, then K-means."""

from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

import numpy as np

from segment.clustering.choice import SEARCH_CUSTOMERS, WORKABLE_K, Choice, Search, choose, cut
from segment.clustering.trust import CUSTOMERS, Trust, judge
from segment.config import Settings
from segment.features.catalog import KINDS
from segment.features.scaling import BlockScaler
from segment.model import groups
from segment.model.features import Features
from segment.model.space import Space, one_thread, rebuilt
from segment.model.standardising import ordinary, scaler_for, weights_within
from segment.reduction.loadings_pca import LoadingsPCA

SMOOTHING = 3.0  # visits' worth of the shop's usual discount use that is added to everyone's own
ODDNESS_CUSTOMERS = 10_000
REDUCERS = {
    "robust": "RobustPCA",
    "kernel": "KernelPCA",
    "incremental": "IncrementalPCA",
    "autoencoder": "Autoencoder",
}


@dataclass(frozen=True)
class Reduced:
    features: Features
    space: Space
    standardised: np.ndarray  # of the features' rows, less a few extreme buyers
    scores: np.ndarray
    search: Search


def fit_space(features: Features, settings: Settings) -> Reduced:
    """Where there are separate groups, they decide what counts. Otherwise spend and discount use come first."""
    catalog, balance = features.table.featurizer.features, settings.scaling.balance
    with one_thread():
        search = groups.scout(features, settings) if balance else None
        discount_habit = 1.0
        if search and not search.found:
            features = features.smoothed(SMOOTHING)
            discount_habit = features.habit_share("discounted", settings.seed)
        scaler = scaler_for(catalog, settings.scaling, discount_habit).fit(features.matrix)
        z_scores = scaler.z_scores(features.matrix)
        usual = ordinary(z_scores, catalog) if balance else slice(None)
        z_scores = z_scores[usual]
        if search and search.found:
            search = replace(
                search, labels=search.labels[usual if isinstance(usual, slice) else usual[:SEARCH_CUSTOMERS]]
            )
            scaler.weight_ = weights_within(z_scores[: len(search.labels)], search.labels, scaler, catalog)
        standardised = scaler.weigh(z_scores)
        known_labels = None if features.known_labels is None else features.known_labels[usual]
        pca = _pca(settings).fit(standardised, known_labels, names=[feature.label for feature in catalog])
        if search and search.found and pca.truncation == "loadings":
            groups.keep_telling_components(pca, standardised[: len(search.labels)], search.labels)
        scores = pca.project(standardised)
        space = _space(features, scaler, pca, z_scores[:ODDNESS_CUSTOMERS], scores[:ODDNESS_CUSTOMERS])
        search = search or groups.search(scores, features, space.scores, settings)
    return Reduced(features, space, standardised, scores, search)


def fit_partition(reduced: Reduced, settings: Settings) -> Choice:
    with one_thread():
        choice = choose(reduced.scores, reduced.search, settings.seed, settings.scaling.balance)
    return replace(choice, reason="Set by you.") if settings.k else choice


def fit_trusted(reduced: Reduced, settings: Settings) -> tuple[Choice, Trust]:
    """Where k is left open and the segments do not repeat, fewer that do are better."""
    choice = fit_partition(reduced, settings)
    trust = _judged(reduced, choice, settings.seed)
    if trust.verdict == "unreliable" and not settings.k:
        for k in range(min(len(choice.partition) - 1, WORKABLE_K), 1, -1):
            with one_thread():
                fewer = cut(reduced.scores, k, reduced.search, settings.seed, settings.scaling.balance)
            if (its_trust := _judged(reduced, fewer, settings.seed)).verdict != "unreliable":
                reason = f"No count gives separate groups, and {k} is the most whose segments repeat."
                return replace(fewer, reason=reason), its_trust
    return choice, trust


def _judged(reduced: Reduced, choice: Choice, seed: int) -> Trust:
    pca, matrix = reduced.space.pca, reduced.standardised[:CUSTOMERS]
    if pca.reducer is not None:  # too slow to refit whole, so only the axes through its codes are
        matrix = pca.project(matrix, np.arange(len(pca.kept_)))

    def refit(sample: np.ndarray, everyone: np.ndarray) -> np.ndarray:
        centred = sample - sample.mean(axis=0)
        return everyone @ np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, : np.flatnonzero(pca.kept_)[-1] + 1]

    with one_thread():
        return judge(choice, matrix, choice.partition.labels(reduced.scores[:CUSTOMERS]), refit, seed)


def _pca(settings: Settings) -> LoadingsPCA:
    chosen, seed = settings.reduction, settings.seed
    reducer: Any = None
    if chosen.method in REDUCERS:
        reducer = getattr(import_module(f"segment.reduction.{chosen.method}"), REDUCERS[chosen.method])()
        if "random_state" in reducer.get_params():
            reducer.set_params(random_state=seed)
    return LoadingsPCA(chosen.truncation, chosen.variance, chosen.count, 2, reducer=reducer, random_state=seed)


def _space(
    features: Features, scaler: BlockScaler, pca: LoadingsPCA, z_scores: np.ndarray, scores: np.ndarray
) -> Space:
    featurizer = features.table.featurizer
    least = np.array([KINDS[feature.kind].least_spread for feature in featurizer.features]) / scaler.spread_
    left = (z_scores - rebuilt(scaler, pca, scores)).std(axis=0)
    return Space(featurizer, scaler, pca, np.maximum(left, np.where(least > 0, least, 1)))
