"""Import a command's heavy modules in the least time."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.abc import MetaPathFinder

from segment.runtime.environment import hide_packages


class WithoutPandas(MetaPathFinder):
    """pandera loads pandas if it can, which is a third of a small check's time. It goes on after this very message."""

    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("No module named 'pandas'", name=name)


def load_quickly(module: str) -> None:
    hide_packages("hypothesis")
    gc.disable()  # imports make many lasting objects and no garbage
    import_module(module)
    gc.freeze()
    gc.enable()


@contextmanager
def reading_only() -> Iterator[None]:
    import_module("polars")  # first, as it notes what is installed
    sys.meta_path.insert(0, finder := WithoutPandas())
    try:
        load_quickly("segment.ingest")
        yield
    finally:
        sys.meta_path.remove(finder)
