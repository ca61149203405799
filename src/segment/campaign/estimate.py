"""The lift of a target group over its holdout, adjusted for past spend."""

from typing import NamedTuple

import numpy as np
from scipy.special import fdtri

ROUNDS = 4  # the groups' levels and their common line each depend on the other


class Estimate(NamedTuple):
    lift: float
    low: float
    high: float


def estimate_lift(later: np.ndarray, past: np.ndarray, held: np.ndarray, confidence: float = 0.95) -> Estimate:
    """Compare what each group bought with what its past spend predicts. No group's total may be negative.

    A group's total is skewed, so it is taken as a gamma variable and the ratio of two as an F variable. A small
    group that happens to lack a big spender looks both poor and steady, so it is never given less spread than the
    whole list shows.
    """
    groups = (~held, held)
    tail = (1 - confidence) / 2
    if not all(later[group].any() for group in groups):
        return _from_buyers(later > 0, held, tail)
    levels = [later[group].mean() for group in groups]
    for _ in range(ROUNDS):
        expected = _expected(later / np.where(held, levels[1], levels[0]), past.clip(0))
        levels = [later[group].sum() / expected[group].sum() for group in groups]
    squares = (later / np.where(held, levels[1], levels[0]) - expected) ** 2
    pooled = squares.sum() / max(len(later) - 3, 1)
    spreads = [max(squares[group].sum() / (group.sum() - 1), pooled, 1e-12) / group.sum() for group in groups]
    ratio = levels[0] / levels[1]
    high, low = ratio / fdtri(2 / spreads[0], 2 / spreads[1], [tail, 1 - tail])
    return Estimate(float(ratio - 1), float(low - 1), float(high - 1))


def _from_buyers(bought: np.ndarray, held: np.ndarray, tail: float) -> Estimate:
    """All buyers are in one group, so only their count bounds the lift (Clopper and Pearson)."""
    least_share = tail ** (1 / bought.sum())
    odds, sizes = float(least_share / (1 - least_share)), float(held.sum() / (~held).sum())
    return Estimate(-1.0, -1.0, sizes / odds - 1) if bought[held].any() else Estimate(np.inf, sizes * odds - 1, np.inf)


def _expected(relative: np.ndarray, past: np.ndarray) -> np.ndarray:
    """The least-squares line through the mean of 1, kept above zero for everybody."""
    if not np.ptp(past):
        return np.ones(len(past))
    excess = past / past.mean() - 1
    return 1 + np.clip(excess @ relative / (excess @ excess), 0, 0.99) * excess
