"""Overlap the work of reading; Polars and NumPy release the interpreter's lock."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

THREADED_BYTES = 12 * 2**20


def ahead[Item](items: Iterable[Item], size: int) -> Iterator[Item]:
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


def two_at_a_time[Item, Made](function: Callable[[Item], Made], items: Iterable[Item]) -> Iterator[Made]:
    """A `map` in two threads that runs only a few items ahead of its reader."""
    with ThreadPoolExecutor(2) as threads:
        yield from threads.map(function, items, buffersize=2)
