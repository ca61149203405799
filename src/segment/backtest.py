"""Fit on the earlier half of the period, and see what the segments foretell of the later half, beside RFM."""

from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np
import polars as pl

from segment.clustering.kmeans import plain_kmeans
from segment.config import Settings
from segment.errors import InputError
from segment.features.habits import EPOCH, Habits, ratio
from segment.features.scaling import BlockScaler
from segment.features.vocabulary import Vocabulary
from segment.model.features import fit_features
from segment.model.fitting import fit_partition, fit_space
from segment.model.space import one_thread
from segment.sums import Sums, fold_spellings, id_key, sum_lines
from segment.sums.sample import Sample

MIN_DAYS, MIN_CUSTOMERS = 56, 100
MOST_CATEGORIES = 300
MEAN = "Mean"


@dataclass(frozen=True)
class Backtest:
    """`explained` is the share of variance in later behaviour (adjusted R²): by measure, ours and then RFM's."""

    split: date  # the first day of the later half
    customers: int
    explained: dict[str, tuple[float, float]]

    @property
    def losses(self) -> list[str]:
        return [measure for measure, (ours, rfm) in self.explained.items() if ours < rfm and measure != MEAN]


def backtest(sums: Sums, settings: Settings, k: int) -> Backtest | None:
    """None where the sampled histories are too short or too few."""
    lines = sums.sample.lines()
    if "day" not in lines.columns or lines.is_empty():
        return None
    first, last = lines.select(first=pl.col("day").min(), last=pl.col("day").max()).row(0)
    if last - first < MIN_DAYS:
        return None
    middle = (first + last + 1) // 2
    halves = lines.filter(pl.col("day") < middle), lines.filter(pl.col("day") >= middle)
    early, late = (fold_spellings(sum_lines(half.iter_slices(250_000), keep_sample=False)) for half in halves)
    early = replace(early, sample=Sample(parts=[halves[0]]))
    later_rows = _rows_in(early.customers, late.customers)
    if np.count_nonzero(later_rows >= 0) < max(MIN_CUSTOMERS, 5 * k):
        return None
    split = EPOCH + timedelta(middle)
    try:
        labels, habits = _fit(early, split - timedelta(1), settings, k)
    except InputError:  # the earlier half alone may be too little for these settings
        return None
    rivals = (labels, _rfm(habits, k, settings.seed))
    explained = {
        measure: (_explained(values, rivals[0]), _explained(values, rivals[1]))
        for measure, values in _behaviour(Habits.of(late, None), later_rows).items()
        if np.isfinite(values).any() and np.nanvar(values, axis=0).sum() > 1e-12
    }
    if not explained:
        return None
    ours, rfm = np.mean(list(explained.values()), axis=0)
    return Backtest(split, len(early), explained | {MEAN: (float(ours), float(rfm))})


def _fit(sums: Sums, as_of: date, settings: Settings, k: int) -> tuple[np.ndarray, Habits]:
    reduction = settings.reduction
    if reduction.truncation == "f1":  # the user's labels may know the later half
        reduction = reduction.model_copy(update={"truncation": "loadings"})
    settings = settings.model_copy(update={"k": k, "reduction": reduction})
    reduced = fit_space(fit_features(sums, as_of, None, settings), settings)
    table = reduced.features.table
    scores = np.empty((len(sums), reduced.scores.shape[1]))
    for start in range(0, len(sums), 2_000):
        scores[start : start + 2_000] = reduced.space.scores(table.matrix(slice(start, start + 2_000)))
    return fit_partition(reduced, settings).partition.labels(scores), table.habits


def _rfm(habits: Habits, k: int, seed: int) -> np.ndarray:
    """K-means on the z-scored logs of recency, visits and spend."""
    table = np.column_stack([habits.values[name] for name in ("recency", "visits", "spend") if name in habits.values])
    scores = BlockScaler(log=True).fit_transform(np.where(np.isnan(table), np.nanmax(table, axis=0), table))
    with one_thread():
        return plain_kmeans(scores, k, seed, 4).labels(scores)


def _rows_in(customers: pl.Series, others: pl.Series) -> np.ndarray:
    return (
        id_key(customers).replace_strict(id_key(others), pl.int_range(len(others), eager=True), default=-1).to_numpy()
    )


def _behaviour(habits: Habits, rows: np.ndarray) -> dict[str, np.ndarray]:
    """Customers who did not come back spent nothing, and their other habits are unknown."""
    values, came = habits.values, (rows >= 0)[:, None]
    amounts = {"Spend": values.get("spend"), "Visits": values["visits"]}
    found = {name: np.log1p(each[rows, None].clip(0)) * came for name, each in amounts.items() if each is not None}
    shapes = {}
    if "discounted" in values:
        shapes["Discount use"] = values.get("discount_rate", values["discounted"])[:, None]
    if "time_sin" in values:
        shapes["Time of day"] = np.column_stack([values["time_sin"], values["time_cos"]])
    if tally := habits.sums.tallies.get("category"):
        counts = Vocabulary.fit(tally, MOST_CATEGORIES).counts(tally, len(habits.sums)).toarray()
        shapes["Category mix"] = np.sqrt(ratio(counts, counts.sum(axis=1, keepdims=True)))
    return found | {name: np.where(came, each[rows], np.nan) for name, each in shapes.items()}


def _explained(values: np.ndarray, labels: np.ndarray) -> float:
    known = ~np.isnan(values).any(axis=1)
    values, labels = values[known] - values[known].mean(axis=0), labels[known]
    members = (labels == np.unique(labels)[:, None]).astype(float)
    total, between = (values**2).sum(), ((members @ values) ** 2 / members.sum(axis=1, keepdims=True)).sum()
    return float(1 - (total - between) / max(1, len(values) - len(members)) / (total / (len(values) - 1)))
