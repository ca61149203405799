"""The steps from per-customer sums to a result. The flows and `Segmenter` both chain these."""

from segment.pipeline.fit import build_features, cluster, describe, reduce
from segment.pipeline.score import predict, score

__all__ = ["build_features", "cluster", "describe", "predict", "reduce", "score"]
