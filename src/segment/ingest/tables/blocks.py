"""A text file, packed or not, as blocks of UTF-8 that hold whole rows."""

import bz2
import codecs
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path
from typing import IO, Any

import chardetng_py
import webencodings

from segment.errors import InputError
from segment.ingest import limits

BLOCK_BYTES = 8 * 2**20
SAMPLE_BYTES = 2**20
PROBES, PROBE_BYTES = 16, 2**16
UNPACKERS: dict[bytes, Any] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ": lzma.open,
}
MARKS = {codecs.BOM_UTF32_LE: "utf-32", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
DAMAGE = (EOFError, zlib.error, gzip.BadGzipFile, lzma.LZMAError, zipfile.BadZipFile, NotImplementedError)


@dataclass(frozen=True)
class TextFile:
    path: Path
    name: str
    encoding: str | None  # None until a block that is not UTF-8 shows it
    member: str | None = None  # of a zip archive
    span: tuple[int, int] | None = None  # the bytes to read, if not all

    def blocks(self, size: int = 0, quoted: bool = True) -> Iterator[bytes]:
        encoding = self.encoding
        try:
            for block in self._rows(size or BLOCK_BYTES, quoted):
                if not block.isascii() and not _is_wide(encoding):
                    encoding = encoding or _legacy_encoding(block)
                    block = block.decode(encoding).encode() if encoding else block
                yield block.removeprefix(codecs.BOM_UTF8)
        except UnicodeError:
            raise InputError(
                f"{self.name} is not valid {encoding} text. Name its encoding with --encoding, such as cp1252 or gbk."
            ) from None

    def whole(self, limit: int, what: str, advice: str) -> bytes:
        """The unpacked bytes of a format that cannot be read in parts."""
        content = io.BytesIO()
        for chunk in self._chunks(BLOCK_BYTES):
            content.write(chunk)
            limits.check(self.name, content.tell(), limit, what, advice)
        return content.getvalue()

    def start(self, size: int) -> bytes:
        return next(self._chunks(size), b"")

    def spans(self, size: int) -> list[tuple[int, int]]:
        """Ranges of bytes that end with a row."""
        ends = [0]
        for block in self._rows(BLOCK_BYTES, True):
            if len(ends) == 1 or ends[-1] - ends[-2] >= size:
                ends.append(ends[-1])
            ends[-1] += len(block)
        return list(pairwise(ends))

    def is_seekable(self) -> bool:
        with self.path.open("rb") as file:
            return not (self.member or _is_wide(self.encoding) or file.read(8).startswith(tuple(UNPACKERS)))

    def probes(self) -> Iterator[bytes]:
        """Short runs of lines from all over a big file."""
        size = self.path.stat().st_size
        if size > SAMPLE_BYTES and self.is_seekable():
            with self.path.open("rb") as file:
                for number in range(1, PROBES + 1):
                    file.seek(size * number // PROBES - PROBE_BYTES)
                    lines = file.read(PROBE_BYTES).partition(b"\n")[2].rpartition(b"\n")[0]
                    yield lines.decode(self.encoding or "utf-8", "replace").encode()

    def _rows(self, size: int, quoted: bool) -> Iterator[bytes]:
        rest = b""
        for chunk in self._chunks(size):
            if len(chunk) < size and not _is_wide(self.encoding):
                rest += chunk  # the last one
                continue
            end = _end_of_rows(rest, chunk, quoted)
            if end:
                yield b"".join((rest, memoryview(chunk)[:end]))
            rest = chunk[end:] if end else rest + chunk
            limits.check(self.name, len(rest), limits.ROW_BYTES, "bytes in one row")
        if rest:
            yield rest

    def _chunks(self, size: int) -> Iterator[bytes]:
        decoder = codecs.getincrementaldecoder(self.encoding or "utf-8")()
        done = 0
        start, end = self.span or (0, 2**62)
        with self._opened() as (packed, file):
            file.seek(start)
            while chunk := file.read(min(size, end - start - done)):
                done += len(chunk)
                limits.check_unpacked(self.name, packed.tell(), done)
                yield decoder.decode(chunk).encode() if _is_wide(self.encoding) else chunk

    @contextmanager
    def _opened(self) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        try:
            with ExitStack() as stack:
                file: IO[bytes]
                file = packed = stack.enter_context(self.path.open("rb"))
                if self.member:
                    file = stack.enter_context(stack.enter_context(zipfile.ZipFile(file)).open(self.member))
                start = file.read(8)
                file.seek(0)
                unpack = next((opener for magic, opener in UNPACKERS.items() if start.startswith(magic)), None)
                yield packed, stack.enter_context(unpack(file)) if unpack else file
        except DAMAGE as error:
            raise InputError(f"{self.name} is damaged or cut short: {error}") from None


def text_file(path: Path, name: str, encoding: str | None, member: str | None = None) -> TextFile:
    """A byte-order mark outranks `encoding`."""
    start = TextFile(path, name, None, member).start(4)
    marks = MARKS | {codecs.BOM_UTF8: "utf-8"}
    return TextFile(path, name, next((marks[mark] for mark in marks if start.startswith(mark)), encoding), member)


def _is_wide(encoding: str | None) -> bool:
    """Whether a line end takes several bytes, so that the text must be decoded before it is cut."""
    return encoding is not None and codecs.lookup(encoding).name.startswith(("utf-16", "utf-32"))


def _legacy_encoding(block: bytes) -> str | None:
    try:
        block.decode()
    except UnicodeDecodeError:
        telling = b"".join(islice((line for line in io.BytesIO(block) if not line.isascii()), 2_000))[: 2**16]
        label = chardetng_py.detect(telling.rpartition(b"\n")[0] or telling)
        known = webencodings.lookup("gb18030" if label.lower() == "gbk" else label)
        return known.codec_info.name if known else label
    return None


def _end_of_rows(before: bytes, chunk: bytes, quoted: bool) -> int:
    """Where the last whole row in `chunk` ends: at a line end outside quotes."""
    line_end = b"\n" if b"\n" in chunk else b"\r"
    last = end = chunk.rfind(line_end, 0, len(chunk) - (line_end == b"\r")) + 1
    if not quoted or (b'"' not in chunk and b'"' not in before):
        return last
    quotes = before.count(b'"') + chunk.count(b'"', 0, end)
    while quotes % 2 and end > max(last - limits.CELL_BYTES, 0):
        earlier = chunk.rfind(line_end, 0, end - 1) + 1
        quotes, end = quotes - chunk.count(b'"', earlier, end), earlier
    return last if quotes % 2 else end  # an odd quote further back than any cell is long is an inch mark
