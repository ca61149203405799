"""How MLflow opens a logged model: `mlflow.pyfunc.load_model(uri).predict(lines)`."""

from typing import Any

import pandas as pd

from segment.segmenter import Segmenter


class SegmentModel:
    def __init__(self, segmenter: Segmenter) -> None:
        self.segmenter = segmenter

    def predict(self, model_input: Any, params: dict[str, Any] | None = None) -> pd.DataFrame:
        """Raw sale lines in, a row per customer out."""
        return self.segmenter.predict(model_input)


def _load_pyfunc(path: str) -> SegmentModel:
    return SegmentModel(Segmenter.load(path))
