"""The model's parts, and how it assigns customers."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import polars as pl

from segment.clustering.kmeans import Partition
from segment.features.featurizer import FeatureTable
from segment.model.baseline import Baseline
from segment.model.space import DECIMALS, Placement, Space
from segment.schemas.assignments import FLAGS

BORDERLINE = 0.6
THIN = 1  # visits
BLOCK_ROWS = 8_192


@dataclass(frozen=True)
class Segment:
    id: int
    name: str
    typed: bool  # whether the user gave the name
    traits: list[str]  # the keys of the traits that a made name rests on
    stability: float


@dataclass(frozen=True)
class Evidence:
    """Why there are this many segments, and how far to trust them."""

    verdict: str
    verdict_reason: str
    null_stability: float
    k_reason: str
    k_trials: list[dict[str, Any]]


@dataclass(frozen=True)
class Assignment:
    labels: np.ndarray  # positions in Model.segments
    confidence: np.ndarray
    flags: np.ndarray  # positions in FLAGS


@dataclass(frozen=True)
class Model:
    space: Space
    partition: Partition
    segments: list[Segment]  # in the order of the partition's centres, which is that of their ids
    component_names: list[str]  # of all that were examined
    evidence: Evidence
    baseline: Baseline
    next_id: int  # above every id that this line of models has used
    conventions: dict[str, Any]  # how the training export was read
    as_of: date | None
    profiles: list[dict[str, Any]]  # of the training customers, as in profiles.csv

    @property
    def window_days(self) -> int | None:
        exposure = self.space.featurizer.exposure
        return exposure.days if exposure else None

    @property
    def kept_names(self) -> list[str]:
        return [name for name, kept in zip(self.component_names, self.space.pca.kept_, strict=True) if kept]

    @property
    def ids(self) -> np.ndarray:
        return np.array([segment.id for segment in self.segments], dtype=np.int64)

    def frame(self, customers: pl.Series, placement: Placement, assignment: Assignment) -> pl.DataFrame:
        """A row per customer, as in segments.csv."""
        return pl.DataFrame(
            {
                "customer_id": customers,
                "segment": self.ids[assignment.labels],
                "segment_name": pl.Series([segment.name for segment in self.segments]).gather(assignment.labels),
                "confidence": assignment.confidence,
                "flag": pl.Series(FLAGS).gather(assignment.flags),
                **dict(zip(self.kept_names, placement.scores.T, strict=True)),
            }
        )


def assign(partition: Partition, table: FeatureTable, placement: Placement) -> Assignment:
    trust = table.habits.trust
    blocks = [slice(start, start + BLOCK_ROWS) for start in range(0, len(table), BLOCK_ROWS)]
    found = [partition.assign(placement.scores[rows], trust[rows]) for rows in blocks]
    labels, confidence = (np.concatenate(part) for part in zip(*found, strict=True))
    confidence = confidence.round(DECIMALS)
    flags = np.where(confidence < BORDERLINE, FLAGS.index("borderline"), 0).astype(np.uint8)
    flags[table.habits.evidence <= THIN] = FLAGS.index("thin")
    flags[placement.odd_rows] = FLAGS.index("outlier")
    return Assignment(labels, confidence, flags)
