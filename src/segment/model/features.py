"""The first step of a fit: every customer's features, and the sample that the fit learns from."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from segment.config import Settings
from segment.errors import InputError
from segment.features.featurizer import FeatureTable, Featurizer
from segment.features.habits import Habits
from segment.sums import Sums
from segment.sums.shuffle import shuffled

MIN_CUSTOMERS = 10
FIT_CUSTOMERS, FIT_CELLS = 30_000, 6_000_000  # more would change nothing that a marketer could see


@dataclass(frozen=True)
class Features:
    table: FeatureTable
    as_of: date | None
    rows: np.ndarray  # the customers that the fit learns from, in random order
    matrix: np.ndarray  # their features
    known_labels: np.ndarray | None = None  # theirs too, for truncation by F1

    def smoothed(self, visits: float) -> Features:
        table = replace(self.table, featurizer=replace(self.table.featurizer, smoothing=visits))
        return replace(self, table=table, matrix=table.matrix(self.rows))

    def by_chance(self, seed: int) -> np.ndarray | None:
        """The features of a shop whose visits are dealt to its customers at random."""
        habits = self.table.habits
        sums = None if habits.from_table else shuffled(habits.sums, seed)
        return None if sums is None else self.table.featurizer.table(Habits.of(sums, self.as_of)).matrix(slice(None))

    def habit_share(self, kind: str, seed: int) -> float:
        """How much of a feature's variance chance does not account for. 0 where there is no such feature."""
        columns = [feature.kind == kind for feature in self.table.featurizer.features]
        variance = self.matrix[:, columns].var(axis=0).sum()
        if variance < 1e-12 or (by_chance := self.by_chance(seed)) is None:
            return 0.0
        return float(1 - by_chance[:, columns].var(axis=0).sum() / variance)


def sample_rows(customers: int, most: int, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).choice(customers, min(most, customers), replace=False)


def fit_features(sums: Sums, as_of: date | None, days: int | None, settings: Settings) -> Features:
    if len(sums) < (least := max(MIN_CUSTOMERS, settings.k or 0)):
        wanted = f"{settings.k} segments" if settings.k else "segments"
        raise InputError(f"Too few different customers: the usable rows have {len(sums)}, and {wanted} need {least}.")
    habits = Habits.of(sums, as_of)
    table = Featurizer.fit(habits, settings, days).table(habits)
    rows = sample_rows(len(sums), min(FIT_CUSTOMERS, FIT_CELLS // len(table.featurizer.features)), settings.seed)
    return Features(table, as_of, rows, table.matrix(rows))
