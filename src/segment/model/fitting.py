"""The steps of a fit: features, standardisation and PCA, then K-means."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from segment.clustering.choice import Choice, choose
from segment.clustering.trust import CUSTOMERS, Trust, judge
from segment.config import Settings
from segment.errors import InputError
from segment.features.catalog import KINDS, Feature
from segment.features.featurizer import FeatureTable, Featurizer
from segment.features.habits import Habits
from segment.features.scaling import BlockScaler
from segment.model.space import Space, one_thread, rebuilt
from segment.reduction.loadings_pca import LoadingsPCA
from segment.sums import Sums
from segment.sums.shuffle import shuffled

MIN_CUSTOMERS = 10
FIT_CUSTOMERS, FIT_CELLS = 40_000, 8_000_000  # more would change nothing that a marketer could see
CLIP = 3.0
EXTREME, MOST_EXTREME = 4.5, 0.02  # spreads above the mean; the share of customers that is still "a few"
REDUCERS = {
    "robust": "RobustPCA",
    "kernel": "KernelPCA",
    "incremental": "IncrementalPCA",
    "autoencoder": "Autoencoder",
}


@dataclass(frozen=True)
class Features:
    table: FeatureTable
    as_of: date | None
    rows: np.ndarray  # the customers that the fit learns from, in random order
    matrix: np.ndarray  # their features
    known_labels: np.ndarray | None = None  # theirs too, for truncation by F1


@dataclass(frozen=True)
class Reduced:
    features: Features
    space: Space
    standardised: np.ndarray  # of the features' rows, less extreme buyers
    scores: np.ndarray


def sample_rows(customers: int, most: int, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).choice(customers, min(most, customers), replace=False)


def fit_features(sums: Sums, as_of: date | None, days: int | None, settings: Settings) -> Features:
    if len(sums) < max(MIN_CUSTOMERS, settings.k or 0):
        raise InputError(
            f"Too few different customers: the usable rows have {len(sums):,}, and "
            f"{f'{settings.k} ' if settings.k else ''}segments need at least {max(MIN_CUSTOMERS, settings.k or 0)}."
        )
    habits = Habits.of(sums, as_of)
    table = Featurizer.fit(habits, settings, days).table(habits)
    rows = sample_rows(len(sums), min(FIT_CUSTOMERS, FIT_CELLS // len(table.featurizer.features)), settings.seed)
    return Features(table, as_of, rows, table.matrix(rows))


def fit_space(features: Features, settings: Settings) -> Reduced:
    featurizer, reduction = features.table.featurizer, settings.reduction
    with one_thread():
        scaler = _scaler(featurizer.features, settings).fit(features.matrix)
        if scaler.constant_.all():
            raise InputError("Too few different customers: they all have the same habits, so there are no segments.")
        z_scores = scaler.z_scores(features.matrix)
        ordinary = _ordinary(z_scores, featurizer.features) if settings.scaling.balance else slice(None)
        z_scores = z_scores[ordinary]
        standardised = scaler.weigh(z_scores)
        pca = LoadingsPCA(reduction.truncation, reduction.variance, reduction.count, min_components=2)
        pca.set_params(reducer=_reducer(settings), random_state=settings.seed)
        labels = None if features.known_labels is None else features.known_labels[ordinary]
        pca.fit(standardised, labels, names=[feature.label for feature in featurizer.features])
        scores = pca.project(standardised)
        left = (z_scores - rebuilt(scaler, pca, scores)).std(axis=0)
    least = [
        KINDS[feature.kind].least_spread / spread or 1.0
        for feature, spread in zip(featurizer.features, scaler.spread_, strict=True)
    ]
    return Reduced(features, Space(featurizer, scaler, pca, np.maximum(left, least)), standardised, scores)


def fit_partition(reduced: Reduced, settings: Settings) -> Choice:
    different = len(np.unique(reduced.scores[:5_000].round(6), axis=0))
    if different < (settings.k or 2):
        raise InputError(
            f"Too few different customers: they fall into {different} set(s) with the same habits, "
            f"which cannot make {settings.k or 2} segments."
        )
    most = settings.k or max(2, min(settings.max_k, different, len(reduced.scores) // 5))

    @cache
    def by_chance() -> np.ndarray | None:
        habits = reduced.features.table.habits
        sums = None if habits.from_table else shuffled(habits.sums, settings.seed)
        if sums is None:
            return None
        table = reduced.space.featurizer.table(Habits.of(sums, reduced.features.as_of))
        return reduced.space.scores(table.matrix(slice(None)))

    with one_thread():
        counts = range(settings.k or 2, most + 1)
        choice = choose(reduced.scores, counts, settings.seed, settings.scaling.balance, by_chance)
    return replace(choice, reason="Set by you.") if settings.k else choice


def judge_partition(reduced: Reduced, choice: Choice, seed: int) -> Trust:
    pca, matrix = reduced.space.pca, reduced.standardised[:CUSTOMERS]
    if pca.reducer is not None:  # too slow to refit whole, so only the axes through its codes are
        matrix = pca.project(matrix, np.arange(len(pca.kept_)))

    def refit(sample: np.ndarray, everyone: np.ndarray) -> np.ndarray:
        centred = sample - sample.mean(axis=0)
        return everyone @ np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, np.flatnonzero(pca.kept_)]

    with one_thread():
        return judge(choice, matrix, choice.partition.labels(reduced.scores[:CUSTOMERS]), refit, seed)


def _scaler(features: list[Feature], settings: Settings) -> BlockScaler:
    scaling = settings.scaling
    scaler = BlockScaler(
        log=[feature.log for feature in features],
        by_row=[scaling.rows and feature.kind in ("category", "measure") for feature in features],
        z_score=[feature.block not in scaling.unscaled for feature in features],
    )
    if scaling.balance:
        # Balancing lone columns one by one would z-score those that were to be left as they are.
        groups = [each.block if each.block in scaling.unscaled else each.group for each in features]
        scaler.set_params(clip=CLIP, groups=groups, weights=[KINDS[feature.kind].weight for feature in features])
    return scaler


def _ordinary(z_scores: np.ndarray, features: list[Feature]) -> np.ndarray | slice:
    """The rows of all but a few extreme buyers."""
    sizes = [feature.kind in ("spend", "visits", "basket", "measure") for feature in features]
    extreme = z_scores[:, sizes].max(axis=1, initial=0) > EXTREME
    return ~extreme if 0 < extreme.sum() <= max(1, MOST_EXTREME * len(extreme)) else slice(None)


def _reducer(settings: Settings) -> Any:
    method = settings.reduction.method
    if method not in REDUCERS:
        return None
    reducer = getattr(import_module(f"segment.reduction.{method}"), REDUCERS[method])()
    return reducer.set_params(random_state=settings.seed) if "random_state" in reducer.get_params() else reducer
