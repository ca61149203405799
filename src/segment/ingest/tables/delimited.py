"""CSV and its relatives."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import polars as pl

from segment.errors import InputError
from segment.ingest import limits
from segment.ingest.tables.aligned import GAP, column_starts, split_aligned
from segment.ingest.tables.blocks import SAMPLE_BYTES, TextFile
from segment.ingest.tables.header import SEARCHED_ROWS, find_header, is_unnamed, unique_names
from segment.ingest.tables.table import OVERFLOW, Table

SEPARATORS = (",", ";", "\t", "|")
RARE_SEPARATORS = ("，", "^", "~", "\x01")
WIDE_ENOUGH = 5  # cells in a header, beyond which a usual separator is the right one
HEAD_BYTES = 2**16
LONE_RETURN = re.compile(rb"\r(?!\n)")


@dataclass(frozen=True)
class Dialect:
    separator: str
    headers: tuple[str, ...] = ()
    preamble: tuple[str, ...] = ()  # the lines down to the header's last
    header_row: int = 0
    starts: tuple[int, ...] = ()  # of columns lined up with spaces

    @property
    def separators_in_a_row(self) -> int:
        """From this many on, a lone cell is a whole row."""
        return max(len(self.headers) - 1, 2)

    def rows(self, lines: list[str]) -> Iterator[tuple[list[str], int]]:
        """Each row's cells and the lines read so far. A quote that never closes spoils only its own line."""
        if self.starts:
            yield from ((split_aligned(line, self.starts), number) for number, line in enumerate(lines, 1))
            return
        done, remaining = 0, iter(lines)
        while done < len(lines):
            start = done
            reader = csv.reader(remaining, delimiter=self.separator, skipinitialspace=True, strict=True)
            try:
                for row in reader:
                    done = start + reader.line_num
                    yield self.unwrapped(row), done
            except csv.Error:
                yield self._lenient(lines[done]), done + 1
                done += 1
                if start + reader.line_num > done:
                    remaining = iter(lines[done:])

    def unwrapped(self, row: list[str]) -> list[str]:
        """A spreadsheet that took a whole line for one cell saves it in quotes."""
        is_wrapped = row and row[0].count(self.separator) >= self.separators_in_a_row and not any(row[1:])
        return self._lenient(row[0]) if is_wrapped else row

    def _lenient(self, line: str) -> list[str]:
        line = line.rstrip("\r\n")
        if line.count('"') % 2 or len(line) > csv.field_size_limit():
            return line.split(self.separator)
        return next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))


class Delimited(Table):
    def __init__(self, file: TextFile, dialect: Dialect) -> None:
        self.file, self.dialect, self.separator = file, dialect, dialect.separator
        self.name, self.path, self.headers = file.name, file.path, list(dialect.headers)
        self.encoding = file.encoding
        self.size = file.span[1] - file.span[0] if file.span else file.path.stat().st_size
        self.first_row = dialect.header_row + 1 if dialect.preamble else 0

    def frames(self, block_bytes: int = 0) -> Iterator[pl.DataFrame]:
        skipped = len(self.dialect.preamble)
        for block in self.file.blocks(block_bytes):
            if skipped:
                block = re.sub(rb"\A(?:[^\r\n]*(?:\r*\n|\r|\Z)){%d}" % skipped, b"", block, count=1)
                skipped = 0
            if block:
                yield self._parse(block)

    def sample(self) -> pl.DataFrame:
        probes = (self._parse(lines) for lines in self.file.probes() if lines)
        return pl.concat([next(self.frames(SAMPLE_BYTES), self._parse(b"\n")), *probes])

    def split(self, size: int) -> list[Table]:
        if self.size < 1.5 * size or not self.file.is_seekable():
            return [self]
        headless = replace(self.dialect, preamble=())
        return [
            Delimited(replace(self.file, span=span), headless if span[0] else self.dialect)
            for span in self.file.spans(size)
        ]

    def _parse(self, block: bytes) -> pl.DataFrame:
        cells = self._cells(block)
        if b"=" in block and _holds(block, b'="'):  # ="007" keeps a spreadsheet from dropping the zeros
            return cells.select(pl.all().str.replace('^="(.*)"$', "${1}"))
        return cells

    def _cells(self, block: bytes) -> pl.DataFrame:
        schema = dict.fromkeys([*self.headers, OVERFLOW], pl.String)
        if b"\r" in block and LONE_RETURN.search(block):
            block = re.sub(rb"\r+\n|\r", b"\n", block)
        is_quoted = block.startswith(b'"') or _holds(
            block, self.separator.encode() + b'"', b'\n"'
        )  # or only inch marks
        if self._suits_polars(block):
            try:
                cells = pl.read_csv(
                    block,
                    has_header=False,
                    schema=schema,
                    separator=self.separator,
                    quote_char='"' if is_quoted else None,
                    missing_columns="insert",
                    extra_columns="ignore",
                    truncate_ragged_lines=True,
                )
                if not is_quoted or not self._has_wrapped_rows(cells):
                    return cells
            except pl.exceptions.PolarsError:
                pass  # stray quotes, which the slower reader below takes as text
        width = len(self.headers)
        rows = [
            [*row[:width], *[""] * (width - len(row)), "".join(row[width:])]
            for row, _ in self.dialect.rows(_lines(block))
        ]
        return pl.DataFrame(rows, schema=schema, orient="row").select(pl.all().replace("", None))

    def _suits_polars(self, block: bytes) -> bool:
        separator = self.dialect.separator.encode()
        return separator != b" " and len(separator) == 1 and not _holds(block, separator + b' "')

    def _has_wrapped_rows(self, cells: pl.DataFrame) -> bool:
        firsts = cells.to_series().filter(cells.to_series(1).is_null())
        return (firsts.str.count_matches(self.separator, literal=True) >= self.dialect.separators_in_a_row).any()


def sniff(file: TextFile, separator: str | None, wanted: Collection[str], known: list[Dialect]) -> Dialect:
    """The separator and header under which the file's first rows name the most roles. `known` are its siblings'."""
    head = next(file.blocks(HEAD_BYTES), b"")
    if head.count(b"\0") > len(head) / 4:
        raise InputError(f"{file.name} is not a table that Segment reads. If it is UTF-16, add --encoding utf-16-le.")
    lines = list(islice(_line_reader(head), 4 * SEARCHED_ROWS))
    for dialect in known:
        if not dialect.starts and dialect.headers and tuple(lines[: len(dialect.preamble)]) == dialect.preamble:
            return dialect
    choices = [_under(Dialect(each), lines, wanted, file.name) for each in ([separator] if separator else SEPARATORS)]
    best = max(score for score, _ in choices)
    if not separator and best < (2, 0) and best[1] < WIDE_ENOUGH:
        choices.append(_spaced(lines, wanted, file.name))
        choices += [_under(Dialect(each), lines, wanted, file.name) for each in RARE_SEPARATORS]
    dialect = max(choices, key=lambda choice: choice[0])[1]
    known.append(dialect)
    return dialect


def _under(dialect: Dialect, lines: list[str], wanted: Collection[str], name: str) -> tuple[tuple[int, int], Dialect]:
    limits.check(name, max((line.count(dialect.separator) for line in lines[:1]), default=0), limits.COLUMNS, "columns")
    rows = list(islice(dialect.rows(lines), SEARCHED_ROWS))
    header = find_header([cells[: limits.COLUMNS] for cells, _ in rows], wanted, name)
    if not header.names:
        return header.score, dialect
    preamble = tuple(lines[: rows[header.index][1]])
    below, width = [cells for cells, _ in rows[header.index + 1 : -1]], len(header.names)
    if len(below) > 2 and all(len(row) == width + 1 and row[-1] and row[0] == str(n) for n, row in enumerate(below, 1)):
        header.names.insert(0, "(0)")  # R numbers its rows, and gives the numbers no header
    return header.score, replace(dialect, headers=tuple(header.names), preamble=preamble, header_row=header.index + 1)


def _spaced(lines: list[str], wanted: Collection[str], name: str) -> tuple[tuple[int, int], Dialect]:
    """Cells parted by any run of spaces, if that gives every row the header's width; else columns that are lined up."""
    (score, words), aligned = _under(Dialect(" "), lines, wanted, name), _aligned(lines, wanted, name)
    widths = [sum(map(bool, cells)) for cells, _ in words.rows(lines[len(words.preamble) :])]
    if widths.count(sum(not is_unnamed(header) for header in words.headers)) < 0.9 * sum(map(bool, widths)):
        return aligned if aligned[0] >= (2, 0) or aligned[0][0] >= score[0] - 1 else ((score[0] - 1, 0), words)
    has_whole_names = words.headers == aligned[1].headers or any("_" in header for header in words.headers)
    return (score, words) if has_whole_names or score[0] > aligned[0][0] else aligned


def _aligned(lines: list[str], wanted: Collection[str], name: str) -> tuple[tuple[int, int], Dialect]:
    header = find_header([GAP.split(line.strip())[: limits.COLUMNS] for line in lines], wanted, name)
    below = [line.rstrip() for line in lines[header.index :] if re.search(r"\w", line)]
    if len(header.names) < 2 or max(map(len, below)) > HEAD_BYTES:
        return (0, 0), Dialect(" ")
    starts = column_starts(below if len(below) < 6 else below[:-2])  # the last lines may be a footer
    names = header.names if len(header.names) > len(starts) else unique_names(split_aligned(below[0], starts))
    if len(names) != len(starts) + 1:  # wide characters have shifted the rows; the header still shows the columns
        starts = tuple(gap.end() - 1 for gap in re.finditer(r"(?<=\S) {2,}", below[0]))
    return header.score, Dialect(" ", tuple(names), tuple(lines[: header.index + 1]), header.index + 1, starts)


def _holds(block: bytes, *quoted: bytes) -> bool:
    """Polars searches for a few common bytes many times quicker than Python does."""
    if b'"' not in block:
        return False
    whole = pl.Series([block])
    return any(whole.bin.contains(each).item() for each in quoted)


def _line_reader(block: bytes) -> io.StringIO:
    return io.StringIO(re.sub(r"\r\r+\n", "\r\n", block.decode()), newline="")


def _lines(block: bytes) -> list[str]:
    return list(_line_reader(block))
