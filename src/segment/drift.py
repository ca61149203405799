"""How a batch differs from the training customers, and whether the model still fits."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import polars as pl

from segment.features.exposure import MANY_CUSTOMERS
from segment.model import Model
from segment.model.baseline import binned

ACT = 0.25  # PSI, by the usual rule of thumb
SIMILAR = 0.85  # Tucker congruence (Lorenzo-Seva and ten Berge 2006)
MAJOR_COMPONENT = 0.05  # share of variance
SHIFT = 0.5  # spreads
CHANGED_CATEGORIES, UNSEEN_LINES = 0.05, 0.1
ENOUGH_CUSTOMERS = 100
# Rates whose mean is the same over a week as over a year.
PERIOD_FREE = ("basket", "price_level", "cross", "payment", "time_sin", "time_cos", "small_hours", "measure")


@dataclass(frozen=True)
class Drift:
    features: pd.DataFrame  # feature, block, psi, shift (of the mean, in training spreads); largest PSI first
    components: pd.DataFrame  # component, congruence
    segment_psi: float
    reasons: list[str]  # for a refit
    caveat: str | None

    @property
    def flagged(self) -> bool:
        return bool(self.reasons)

    @property
    def recommendation(self) -> str:
        return "refit" if self.flagged else "keep"


def measure_drift(
    model: Model, matrix: np.ndarray, shares: np.ndarray, unseen_share: float, short: bool
) -> Drift | None:
    """From the features of a sample of the batch and its segments' shares. None for a handful of customers."""
    if len(matrix) < MANY_CUSTOMERS:
        return None
    space, baseline = model.space, model.baseline
    z_scores, chance = space.scaler.z_scores(matrix), 1 / len(matrix) + 1 / baseline.customers
    standardised = space.scaler.weigh(z_scores)
    weight = np.where(space.scaler.weight_ > 0, space.scaler.weight_, np.inf)
    features = pd.DataFrame(
        {
            "feature": [feature.label for feature in space.featurizer.features],
            "block": [feature.block for feature in space.featurizer.features],
            "psi": psi(baseline.shares, binned(z_scores, baseline.edges), chance).round(4),
            "shift": ((standardised.mean(axis=0) - space.pca.mean_) / weight).round(3) + 0.0,
        }
    )
    alike = congruence(
        space.pca.loadings_[:, space.pca.kept_], _loadings(standardised, space.pca.project(standardised))
    )
    components = pd.DataFrame({"component": model.kept_names, "congruence": alike.round(3)})
    segment_psi = float(psi(baseline.segment_shares[:, None], shares[:, None], chance)[0])
    reasons, caveat = [], None
    if len(matrix) < ENOUGH_CUSTOMERS:
        caveat = f"With under {ENOUGH_CUSTOMERS} customers, these figures raise no flag."
    elif short:
        caveat = "A short period makes every habit look more scattered, so only shifts in average rates raise the flag."
        moved = features[[feature.kind in PERIOD_FREE for feature in space.featurizer.features]]
        moved = moved[moved["shift"].abs() > SHIFT]
        reasons = [f"{row.feature} has moved by {row.shift:+.1f} spreads." for row in moved.itertuples()]
    else:
        # A small batch's loadings are noisy; this is about what they reach with no change at all.
        noise = np.sqrt(1 + chance * len(features) / (space.pca.loadings_[:, space.pca.kept_] ** 2).sum(axis=0))
        major = space.pca.explained_variance_ratio_ >= MAJOR_COMPONENT
        reasons = _reasons(features, components[major & (alike * noise < SIMILAR)], segment_psi)
    if unseen_share > UNSEEN_LINES and len(matrix) >= ENOUGH_CUSTOMERS:
        reasons.append(f"{unseen_share:.0%} of purchases are in categories that the model has never seen.")
    ranked = features.sort_values("psi", ascending=False, kind="stable", ignore_index=True)
    return Drift(ranked, components, round(segment_psi, 4), reasons, caveat)


def psi(expected: np.ndarray, seen: np.ndarray, chance: float) -> np.ndarray:
    """The population stability index of each column of shares, less what sampling alone gives."""
    bins = np.count_nonzero(expected + seen, axis=0)
    floor = max(chance / 2, 1e-4)
    index = ((seen - expected) * np.log(seen.clip(floor) / expected.clip(floor))).sum(axis=0)
    return (index - (bins - 1) * chance).clip(0)


def congruence(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return (one * other).sum(axis=0) / (np.linalg.norm(one, axis=0) * np.linalg.norm(other, axis=0)).clip(1e-12)


def movement(previous: pl.Series, now: pl.Series, spend: pl.Series, before: pl.DataFrame) -> pd.DataFrame:
    """Customers and their sales by segment before and now. An empty side means that they were not there."""
    moves = pl.DataFrame({"from_segment": previous, "to_segment": now, "sales": spend})
    sales = pl.when(pl.col("sales").count() > 0).then(pl.col("sales").sum().round(2))
    table = moves.group_by("from_segment", "to_segment").agg(customers=pl.len().cast(pl.Int64), sales=sales)
    gone = (
        before.group_by(from_segment="segment")
        .len("before")
        .join(table.group_by("from_segment").agg(stayed=pl.col("customers").sum()), "from_segment", "left")
        .select("from_segment", customers=pl.col("before").cast(pl.Int64) - pl.col("stayed").fill_null(0))
        .filter(pl.col("customers") > 0)
    )
    table = pl.concat([table, gone], how="diagonal").sort("from_segment", "to_segment", nulls_last=True)
    return table.to_pandas().astype({"from_segment": "Int64", "to_segment": "Int64"})


def _loadings(features: np.ndarray, scores: np.ndarray) -> np.ndarray:
    spreads = np.outer(features.std(axis=0), scores.std(axis=0))
    covariances = features.T @ (scores - scores.mean(axis=0)) / len(features)
    return np.divide(covariances, spreads, out=np.zeros_like(spreads), where=spreads > 1e-12)


def _reasons(features: pd.DataFrame, changed_components: pd.DataFrame, segment_psi: float) -> list[str]:
    changed, is_category = features["psi"] > ACT, features["block"] == "categories"
    main = features[changed & ~is_category].sort_values("psi", ascending=False, kind="stable")
    reasons = [f"{row.feature} is spread differently (PSI {row.psi:.2f})." for row in main.itertuples()]
    if (count := int((changed & is_category).sum())) > CHANGED_CATEGORIES * is_category.sum():
        reasons.append(f"{count} of {is_category.sum()} categories are bought differently (PSI over {ACT}).")
    for row in changed_components.itertuples():
        reasons.append(f"“{row.component}” now ties other habits together (congruence {row.congruence:.2f}).")
    if segment_psi > ACT:
        reasons.append(f"The segments' sizes have changed (PSI {segment_psi:.2f}).")
    return reasons
