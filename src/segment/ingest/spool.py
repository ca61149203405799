"""Frames kept out of memory, in temporary files that have no name and so cannot be left behind."""

import io
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import polars as pl

IN_MEMORY_BYTES = 16 * 2**20
SHELF_BYTES = 256 * 2**20


class Shelf:
    """One file for many spools, as thousands of daily exports must not each hold a buffer or a descriptor."""

    lock = threading.Lock()
    newest: Callable[[], Shelf | None] = staticmethod(lambda: None)

    def __init__(self) -> None:
        self.file = tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
        weakref.finalize(self, self.file.close)


class Spool:
    def __init__(self, chunks: Iterable[bytes] = ()) -> None:
        self._places: list[tuple[Shelf, int, int]] = []
        self.extend(chunks)

    def __reduce__(self) -> tuple[Any, ...]:
        return Spool, (list(self.chunks()),)

    def add(self, frame: pl.DataFrame, packed: bool = True) -> None:
        self.extend([to_bytes(frame, packed)])

    def extend(self, chunks: Iterable[bytes]) -> None:
        for chunk in chunks:
            with Shelf.lock:
                shelf = Shelf.newest()
                if shelf is None or shelf.file.seek(0, io.SEEK_END) > SHELF_BYTES:
                    shelf = Shelf()
                    Shelf.newest = weakref.ref(shelf)
                self._places.append((shelf, shelf.file.tell(), shelf.file.write(chunk)))

    def chunks(self) -> Iterator[bytes]:
        for shelf, start, length in self._places:
            with Shelf.lock:
                shelf.file.seek(start)
                chunk = shelf.file.read(length)
            yield chunk

    def frames(self) -> Iterator[pl.DataFrame]:
        return map(from_bytes, self.chunks())


def to_bytes(frame: pl.DataFrame, packed: bool = True) -> bytes:
    buffer = io.BytesIO()
    frame.write_ipc_stream(
        buffer, compression="zstd" if packed else "uncompressed", compat_level=pl.CompatLevel.oldest()
    )
    return buffer.getvalue()


def from_bytes(chunk: bytes) -> pl.DataFrame:
    return pl.read_ipc_stream(chunk)
