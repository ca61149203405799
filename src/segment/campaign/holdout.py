"""A random holdout that spent as much as the rest."""

import numpy as np

from segment.errors import InputError

MIN_GROUP = 2  # one customer has no spread
DRAWS = 32


def draw_holdout(past: np.ndarray, share: float, seed: int) -> np.ndarray:
    """Whether each customer is held out.

    One is drawn from each run of neighbours in past spend, which matches the groups' quantiles. A few big spenders
    can still tilt the means, so of several such draws the most even is kept.
    """
    if not 0 < share < 1:
        raise InputError(f"The holdout is a share between 0 and 1, such as 0.2, not {share:g}.")
    held = round(len(past) * share)
    fewer = min(held, len(past) - held)
    if fewer < MIN_GROUP:
        raise InputError(
            f"A holdout of {share:.4g} leaves {held:,} of {len(past):,} customers held out and {len(past) - held:,} "
            f"targeted. Each group needs at least {MIN_GROUP}: widen the audience or change --holdout."
        )
    rng = np.random.default_rng(seed)
    shuffled = rng.permutation(len(past))  # so that ties do not follow the ids
    order = shuffled[np.argsort(past[shuffled], kind="stable")]
    excess = past[order] - past.mean()
    edges = (np.arange(fewer + 1) * len(past) + rng.integers(fewer)) // fewer
    starts, lengths = edges[:-1], np.diff(edges)
    draws = (starts + (rng.random(fewer) * lengths).astype(np.int64) for _ in range(DRAWS))
    drawn = np.zeros(len(past), dtype=bool)
    drawn[order[min(draws, key=lambda places: abs(excess[places].sum()))]] = True
    return drawn if fewer == held else ~drawn
