"""Segment's Prefect flows. With no Prefect API configured, each call runs on the workspace's embedded store."""

from segment.runtime.environment import keep_local

keep_local()  # before Prefect is imported, which is when its analytics start

from segment.flows.fit import segment_customers  # noqa: E402
from segment.flows.nightly import scheduled_scoring  # noqa: E402
from segment.flows.refit import scheduled_refit  # noqa: E402
from segment.flows.score import score_customers  # noqa: E402

__all__ = ["scheduled_refit", "scheduled_scoring", "score_customers", "segment_customers"]
