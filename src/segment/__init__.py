"""Customer segments from raw till exports."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from segment.errors import InputError

if TYPE_CHECKING:
    from segment.reduction.loadings_pca import LoadingsPCA
    from segment.segmenter import Segmenter

__all__ = ["InputError", "LoadingsPCA", "Segmenter"]
_HOMES = {"LoadingsPCA": "segment.reduction.loadings_pca", "Segmenter": "segment.segmenter"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line starts without scikit-learn."""
    if name not in _HOMES:
        raise AttributeError(f"module 'segment' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
