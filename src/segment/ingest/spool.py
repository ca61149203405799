"""Frames kept out of memory, in a temporary file that has no name and so cannot be left behind."""

import io
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl

IN_MEMORY_BYTES = 16 * 2**20


class Spool:
    def __init__(self, chunks: Iterable[bytes] = ()) -> None:
        self._file = tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
        self._spans: list[tuple[int, int]] = []
        weakref.finalize(self, self._file.close)
        self.extend(chunks)

    def __reduce__(self) -> tuple[Any, ...]:
        return Spool, (list(self.chunks()),)

    def add(self, frame: pl.DataFrame, packed: bool = True) -> None:
        buffer = io.BytesIO()
        frame.write_ipc(buffer, compression="zstd" if packed else "uncompressed", compat_level=pl.CompatLevel.oldest())
        self.extend([buffer.getvalue()])

    def extend(self, chunks: Iterable[bytes]) -> None:
        for chunk in chunks:
            self._spans.append((self._file.seek(0, io.SEEK_END), self._file.write(chunk)))

    def chunks(self) -> Iterator[bytes]:
        for start, length in self._spans:
            self._file.seek(start)
            yield self._file.read(length)

    def frames(self) -> Iterator[pl.DataFrame]:
        return (pl.read_ipc(io.BytesIO(chunk)) for chunk in self.chunks())
