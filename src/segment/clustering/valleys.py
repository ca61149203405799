"""Whether segments are separate groups: the density of customers must dip between neighbouring centres."""

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree

from segment.clustering.kmeans import Partition

STEPS = np.linspace(-0.1, 1.1, 25)  # along the line from one centre (0) to the other (1)
MIDDLE = slice(6, 19)
SMOOTHING = 0.1
FREEDOM = 12
DOUBT = 2.0  # customers added everywhere, so that an empty stretch among a handful is no valley


def valleys(partition: Partition, scores: np.ndarray) -> np.ndarray:
    """For each pair of neighbours, the lowest density between them over the lower peak: 0 is a gap, 1 no dip."""
    points, centres, labels = scores @ partition.metric, partition.centres @ partition.metric, partition.labels(scores)
    apart = np.linalg.norm(centres[:, None] - centres, axis=2)
    depths = []
    for one, other in zip(*minimum_spanning_tree(apart).nonzero(), strict=True):
        pair = points[(labels == one) | (labels == other)]
        along = (pair - centres[one]) @ (centres[other] - centres[one]) / apart[one, other] ** 2
        density = np.exp(-0.5 * ((along[:, None] - STEPS) / SMOOTHING) ** 2).sum(axis=0) + DOUBT
        peaks = np.minimum(np.maximum.accumulate(density), np.maximum.accumulate(density[::-1])[::-1])
        # K-means finds a dip in any small cloud with many dimensions, of about 1 / (1 + 12 d/n). Real groups are
        # not shaped by that freedom, so half of it is given back.
        by_chance = (1 + FREEDOM * points.shape[1] / max(1, len(pair))) ** -0.5
        depths.append(min(1.0, (density / peaks)[MIDDLE].min() / by_chance))
    return np.array(depths or [1.0])
