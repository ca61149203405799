"""Segments from Python, with no Prefect and no MLflow."""

import warnings
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import pandas as pd
import polars as pl

from segment import pipeline, store
from segment.config import Settings, load_settings
from segment.errors import InputError
from segment.ingest import Source, read
from segment.model import Model
from segment.profiles.tables import component_table, loading_table
from segment.result import Result


class Segmenter:
    """`config` is a YAML file. Further keywords are settings too, nested as in that file, and override it.

    A source is a path, a glob, a list of those, or a pandas or Polars frame.
    """

    def __init__(self, k: int | None = None, config: str | Path | None = None, **settings: Any) -> None:
        self._config, self._overrides = config, settings | ({} if k is None else {"k": k})
        self.settings = load_settings(config, self._overrides)
        self._model: Model | None = None
        self._result: Result | None = None

    def fit(self, source: Source) -> Self:
        reading = read(source, self.settings)
        reduced = pipeline.reduce(pipeline.build_features(reading, self.settings), self.settings)
        self._result = pipeline.describe(reading, pipeline.cluster(reduced, self.settings), self.settings)
        self._model = self._result.model
        vars(self).pop("segments_", None)
        return self

    def predict(self, source: Source, **settings: Any) -> pd.DataFrame:
        """A frame like `segments_`. Warns of unseen values and of a short period. Takes settings such as `as_of`."""
        chosen = self._scoring_settings(settings)
        reading = read(source, chosen, keep_sample=False, hints=self.model_.conventions)
        frame, notes = pipeline.predict(reading, self.model_, chosen)
        for note in notes:
            warnings.warn(note, stacklevel=2)
        return frame.to_pandas()

    def score(self, source: Source, previous: pd.DataFrame | None = None, **settings: Any) -> Result:
        """As `predict`, with profiles, drift, and the movement from `previous` assignments."""
        chosen = self._scoring_settings(settings)
        reading = read(source, chosen, keep_sample=False, hints=self.model_.conventions)
        before = None if previous is None else pl.from_pandas(previous[["customer_id", "segment"]])
        return pipeline.score(reading, self.model_, chosen, before)

    def save(self, folder: str | Path) -> None:
        store.save(self.model_, folder)

    @classmethod
    def load(cls, folder: str | Path, config: str | Path | None = None, **settings: Any) -> Self:
        segmenter = cls(config=config, **settings)
        segmenter._model = store.load(folder)
        return segmenter

    @property
    def model_(self) -> Model:
        if self._model is None:
            raise InputError("This Segmenter is not fitted yet: call fit, or use Segmenter.load.")
        return self._model

    @property
    def result_(self) -> Result:
        """All that the fit found: `summary()`, `tables()`, `odd_customers` and more."""
        if self._result is None:
            raise InputError("Only a fit has customers. Call fit, or on a loaded model, predict or score.")
        return self._result

    @cached_property
    def segments_(self) -> pd.DataFrame:
        return self.result_.segments.to_pandas()

    @property
    def profiles_(self) -> pd.DataFrame:
        return pd.DataFrame(self.model_.profiles)

    @property
    def components_(self) -> pd.DataFrame:
        return component_table(self.model_)

    @property
    def loadings_(self) -> pd.DataFrame:
        return loading_table(self.model_)

    def _scoring_settings(self, settings: dict[str, Any]) -> Settings:
        return load_settings(self._config, self._overrides | settings) if settings else self.settings
