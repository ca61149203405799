"""From features to component scores, with the training statistics."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from segment.features.featurizer import FeatureTable, Featurizer
from segment.features.scaling import BlockScaler
from segment.reduction.loadings_pca import LoadingsPCA
from segment.reduction.oddness import ODD, surprises

BLOCK_CELLS = 500_000
MOST_THREADS = 8
DECIMALS = 4  # hides the last bits, which differ between a batch and one customer
ODD_FEATURES = 3


@dataclass(frozen=True)
class Placement:
    scores: np.ndarray
    odd_rows: np.ndarray
    odd_features: np.ndarray  # for each odd row, its oddest features
    odd_spreads: np.ndarray  # and how far each lies above or below what the kept components expect


@dataclass(frozen=True)
class Space:
    featurizer: Featurizer
    scaler: BlockScaler
    pca: LoadingsPCA
    residual_spread: np.ndarray  # of each feature's z-score, about what the kept components rebuild

    def scores(self, matrix: np.ndarray) -> np.ndarray:
        return self.pca.project(self.standardised(matrix))

    def standardised(self, matrix: np.ndarray) -> np.ndarray:
        return self.scaler.weigh(self.scaler.z_scores(matrix))

    def place(self, table: FeatureTable) -> Placement:
        """Every customer's scores, a block at a time."""
        scores = np.empty((len(table), self.pca.n_components_), order="F")
        step, trust = max(256, BLOCK_CELLS // len(self.residual_spread)), table.habits.trust

        def place_block(start: int) -> tuple[np.ndarray, ...]:
            rows = slice(start, start + step)
            z_scores = self.scaler.z_scores(table.matrix(rows))
            scores[rows] = block = self.pca.project(self.scaler.weigh(z_scores)).round(DECIMALS) + 0.0
            left = surprises(z_scores, rebuilt(self.scaler, self.pca, block), self.residual_spread)
            odd = np.flatnonzero(np.maximum(left.max(axis=1), -left.min(axis=1)) * trust[rows] >= ODD)
            oddest = np.argsort(-np.abs(left[odd]), axis=1, kind="stable")[:, :ODD_FEATURES]
            return odd + start, oddest, np.take_along_axis(left[odd], oddest, axis=1) * trust[rows][odd, None]

        if len(table) <= step:
            return Placement(scores, *place_block(0))
        with one_thread(), ThreadPoolExecutor(min(MOST_THREADS, os.process_cpu_count() or 1)) as pool:
            blocks = list(pool.map(place_block, range(0, len(table), step)))
        return Placement(scores, *(np.concatenate(part) for part in zip(*blocks, strict=True)))


def rebuilt(scaler: BlockScaler, pca: LoadingsPCA, scores: np.ndarray) -> np.ndarray:
    """The z-scores that the kept components account for."""
    weight = np.where(scaler.weight_ > 0, scaler.weight_, np.inf)
    z_scores = ((pca.components_ / weight).T @ scores.T).T  # column by column, as the features are
    z_scores += pca.mean_ / weight
    return z_scores


def one_thread() -> Any:
    """Sums then run in one order on every machine; the matrices are too small to gain from more."""
    return _controller().limit(limits=1)


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()
