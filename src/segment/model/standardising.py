"""How the settings standardise each feature."""

import numpy as np

from segment.config.settings import Scaling
from segment.features.catalog import KINDS, RFM_WEIGHTS, Feature
from segment.features.scaling import BlockScaler

CLIP = 3.0
EXTREME, MOST_EXTREME = 4.5, 0.02  # spreads above the mean; the share of customers that is still "a few"
LEAST_WITHIN = 0.05
HABIT = (0.15, 0.5)  # discount use counts least under the first, and fully from the second


def scaler_for(features: list[Feature], scaling: Scaling, discount_habit: float = 1.0) -> BlockScaler:
    """`discount_habit` is the share of the variance in discount use that is habit and not chance."""
    scaler = BlockScaler(
        log=[feature.log for feature in features],
        by_row=[scaling.rows and feature.kind in ("category", "measure") for feature in features],
        z_score=[feature.block not in scaling.unscaled for feature in features],
    )
    if scaling.balance:
        # Balancing lone columns one by one would z-score those that were to be left as they are.
        groups = [each.block if each.block in scaling.unscaled else each.group for each in features]
        kinds = [feature.kind for feature in features]
        if "discount_rate" not in kinds:  # the share of lines then stands in for it
            kinds = ["discount_rate" if kind == "discounted" else kind for kind in kinds]
        usual = [(kind, KINDS[kind].weight) for kind in kinds]
        weights = [float(np.interp(discount_habit, HABIT, (RFM_WEIGHTS.get(kind, w), w))) for kind, w in usual]
        scaler.set_params(clip=CLIP, groups=groups, weights=weights)
    return scaler


def ordinary(z_scores: np.ndarray, features: list[Feature]) -> np.ndarray | slice:
    """The rows of all but a few extreme buyers."""
    sizes = [feature.kind in ("spend", "visits", "basket", "measure") for feature in features]
    extreme = z_scores[:, sizes].max(axis=1, initial=0) > EXTREME
    return ~extreme if 0 < extreme.sum() <= max(1, MOST_EXTREME * len(extreme)) else slice(None)


def weights_within(
    z_scores: np.ndarray, labels: np.ndarray, scaler: BlockScaler, features: list[Feature]
) -> np.ndarray:
    """Weights that measure each feature against its spread inside the groups."""
    within = less_group_means(z_scores.clip(-CLIP, CLIP), labels).std(axis=0) + LEAST_WITHIN
    weights, as_given = 1 / within, ~np.broadcast_to(scaler.z_score, within.shape) & ~scaler.constant_
    weights[[feature.kind == "coded" for feature in features]] = KINDS["coded"].weight
    if as_given.any():  # these keep their proportions to each other
        weights[as_given] = scaler.weight_[as_given] / np.sqrt(np.mean((scaler.weight_ * within)[as_given] ** 2))
    return weights * ~scaler.constant_


def less_group_means(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    members = (labels == np.unique(labels)[:, None]).astype(float)
    return values - members.T @ (members @ values / members.sum(axis=1, keepdims=True))
