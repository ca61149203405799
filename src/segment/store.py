"""A model as one JSON file of plain data. Opening one runs no code from it."""

import json
import tempfile
from collections.abc import Callable
from datetime import date
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from segment.errors import InputError
from segment.model import Model

FILE = "model.json"
FORMAT, VERSION = "segment-model", 1
MIGRATIONS: dict[int, Callable[[Any], Any]] = {}  # from a version's tree to the next one's
PARTS = {  # the only classes that a file can name, and their modules
    "Model": "model.fitted",
    "Segment": "model.fitted",
    "Evidence": "model.fitted",
    "Space": "model.space",
    "Baseline": "model.baseline",
    "Partition": "clustering.kmeans",
    "Featurizer": "features.featurizer",
    "Feature": "features.catalog",
    "Vocabulary": "features.vocabulary",
    "Exposure": "features.exposure",
    "BlockScaler": "features.scaling",
    "LoadingsPCA": "reduction.loadings_pca",
    "RobustPCA": "reduction.robust",
    "KernelPCA": "reduction.kernel",
    "IncrementalPCA": "reduction.incremental",
    "Autoencoder": "reduction.autoencoder",
}


def save(model: Model, folder: str | Path) -> None:
    """Write or replace the model in `folder`, whole or not at all."""
    path = Path(folder).expanduser() / FILE
    text = json.dumps({"format": FORMAT, "format_version": VERSION, "model": _plain(model)})
    try:
        if path.exists() and FORMAT.encode() not in path.read_bytes()[:100]:
            raise InputError(f"{path} is not a Segment model, so it is not overwritten. Choose another folder.")
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as draft:
            Path(draft, FILE).write_text(text, "ascii")
            Path(draft, FILE).replace(path)
    except (PermissionError, NotADirectoryError, FileExistsError, IsADirectoryError) as error:
        raise InputError(f"The model cannot be saved in {folder}: {error.strerror}.") from None


def load(folder: str | Path) -> Model:
    """From a model folder, or from the result folder that holds one."""
    folder = Path(folder).expanduser()
    path = next((path for path in (folder / FILE, folder / "model" / FILE) if path.is_file()), None)
    if path is None:
        raise InputError(f"{folder} is not a model folder: it has no {FILE}.")
    try:
        stored = json.loads(path.read_bytes())
        version, tree = stored["format_version"], stored["model"]
        if version > VERSION:
            raise InputError(
                f"{path} has format version {version}; this release reads up to {VERSION}. Upgrade Segment."
            )
        for step in range(version, VERSION):
            tree = MIGRATIONS[step](tree)
        model = _restored(tree)
        if not isinstance(model, Model):
            raise TypeError
        return model
    except InputError:
        raise
    except OSError, ValueError, TypeError, KeyError, AttributeError, RecursionError:
        raise InputError(f"{path} is damaged, unreadable or not a Segment model.") from None


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return {"array": value.ravel().tolist(), "dtype": value.dtype.name, "shape": value.shape}
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {"dict": {key: _plain(item) for key, item in value.items()}}
    if isinstance(value, date):
        return {"date": value.isoformat()}
    if type(value).__name__ in PARTS:
        state = {name: _plain(item) for name, item in vars(value).items() if not name.startswith("_")}
        return {"part": type(value).__name__, "state": state}
    return value


def _restored(tree: Any) -> Any:
    match tree:
        case list():
            return [_restored(item) for item in tree]
        case {"array": values, "dtype": dtype, "shape": shape}:
            return np.array(values, dtype=dtype).reshape(shape)
        case {"dict": items}:
            return {key: _restored(item) for key, item in items.items()}
        case {"date": text}:
            return date.fromisoformat(text)
        case {"part": name, "state": stored}:
            kind = getattr(import_module(f"segment.{PARTS[name]}"), name)
            state = {key: _restored(item) for key, item in stored.items()}
            part = kind(**{key: item for key, item in state.items() if not key.endswith("_")})
            vars(part).update(state)
            return part
    return tree
