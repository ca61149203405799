"""Overlap the work of reading; Polars and NumPy release the interpreter's lock."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Made = TypeVar("Made")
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


def started_ahead(start: Callable[[Item], Made], items: Iterable[Item], count: int) -> Iterator[Made]:
    """`start` of each item in order, called at most `count` items before it is asked for."""
    started: deque[Made] = deque()
    for item in items:
        started.append(start(item))
        if len(started) > count:
            yield started.popleft()
    while started:
        yield started.popleft()


def two_at_a_time(function: Callable[[Item], Made], items: Iterable[Item]) -> Iterator[Made]:
    """A `map` in two threads that runs only a few items ahead of its reader."""
    with ThreadPoolExecutor(2) as threads:
        yield from map(Future.result, started_ahead(lambda item: threads.submit(function, item), items, 2))
