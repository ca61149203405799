"""How many components to keep. Each rule gives, for every component, whether it stays and why."""

from collections.abc import Sequence

import numpy as np

SALIENT = 0.2  # a feature takes part in a component from this correlation up
LONE = 0.9  # a weight above this makes a component one feature again
TOO_BIG_TO_DROP = 0.15
F1_TOLERANCE = 0.005
Fate = tuple[bool, str]


def noise_floor(rows: int, features: int) -> float:
    """The largest sum of squared loadings that a component of shuffled columns reaches (Johnstone 2001)."""
    root = np.sqrt(rows) + np.sqrt(features)
    return float((root**2 + 2 * root * (rows**-0.5 + features**-0.5) ** (1 / 3)) / rows)


def by_loadings(loadings: np.ndarray, shares: np.ndarray, rows: int, names: Sequence[str]) -> list[Fate]:
    """Keep what ties several features together more strongly than chance does."""
    floor = noise_floor(rows, max(1, int(loadings.any(axis=1).sum())))
    fates = []
    for column, share in zip(np.abs(loadings.T), shares, strict=True):
        strength, salient = float(column @ column), int((column >= SALIENT).sum())
        against = f"its squared loadings add up to {strength:.2f}; shuffled data reaches {floor:.2f}"
        if strength > floor and salient >= 2 and not is_lone(column):
            fates.append((True, f"Ties {salient} features together: {against}"))
        elif share >= TOO_BIG_TO_DROP:
            fates.append((True, f"Holds {share:.0%} of the variance, too much to drop"))
        elif is_lone(column):
            fates.append((False, f"Only one feature again: {names[column.argmax()]}"))
        elif strength <= floor:
            fates.append((False, f"Noise: {against}"))
        else:
            fates.append((False, f"Too faint to read: fewer than two features correlate at {SALIENT} or more"))
    return fates


def is_lone(loadings: np.ndarray) -> bool:
    return bool(np.abs(loadings).max() > LONE * np.linalg.norm(loadings))


def by_elbow(shares: np.ndarray) -> list[Fate]:
    """Keep what stands before the point of the scree that lies furthest under its chord."""
    count = max(1, int(np.argmax(np.linspace(shares[0], shares[-1], len(shares)) - shares)))
    return _first(count, len(shares), "Before the scree's elbow", "At or past the scree's elbow")


def by_variance(shares: np.ndarray, wanted: float) -> list[Fate]:
    count = int(np.searchsorted(np.cumsum(shares), wanted - 1e-9)) + 1
    return _first(count, len(shares), f"Needed to reach {wanted:.0%} of the variance", f"{wanted:.0%} is reached")


def by_count(count: int, available: int) -> list[Fate]:
    return _first(count, available, f"Among the first {count}, as set", f"Past the first {count}, as set")


def held_out_f1(scores: np.ndarray, labels: np.ndarray, seed: int | None) -> np.ndarray:
    """Cross-validated macro F1 of a linear classifier on the first 1, 2, ... components."""
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.model_selection import KFold, cross_val_score

    folds = KFold(min(5, len(labels)), shuffle=True, random_state=seed)
    judge = LinearDiscriminantAnalysis(solver="lsqr")
    counts = range(1, scores.shape[1] + 1)
    return np.array(
        [cross_val_score(judge, scores[:, :n], labels, cv=folds, scoring="f1_macro").mean() for n in counts]
    )


def by_f1(f1: np.ndarray) -> list[Fate]:
    """Keep the fewest components that do as well as the best count."""
    count = int(np.argmax(f1 >= np.nan_to_num(f1).max() - F1_TOLERANCE)) + 1
    best = f"held-out F1 is best with {count} ({f1[count - 1]:.3f})"
    return [(n < count, f"F1 up to here is {score:.3f}; {best}") for n, score in enumerate(f1)]


def _first(count: int, available: int, kept: str, dropped: str) -> list[Fate]:
    return [(True, kept) if n < count else (False, dropped) for n in range(available)]
