"""The fitted model: all that scoring needs, and nothing about any one customer."""

from segment.model.fitted import Evidence, Model, Segment

__all__ = ["Evidence", "Model", "Segment"]
