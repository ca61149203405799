"""Overlap two stages of reading; Polars and NumPy release the interpreter's lock."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
THREADED_BYTES = 12 * 2**20


def ahead(items: Iterable[Item], size: int) -> Iterator[Item]:
    """The same items, each made in another thread while the one before it is used, if `size` bytes merit it."""
    if size < THREADED_BYTES:
        yield from items
        return
    remaining = iter(items)
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, remaining, None)
        while (item := coming.result()) is not None:
            coming = thread.submit(next, remaining, None)
            yield item
