"""From files, folders and globs to the tables in them. A file's format is told from its content."""

import glob
import os
import re
import zipfile
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from segment.errors import InputError
from segment.ingest import limits
from segment.ingest.tables.blocks import TextFile, text_file
from segment.ingest.tables.delimited import Delimited, Dialect, sniff
from segment.ingest.tables.json_lines import JsonLines
from segment.ingest.tables.parquet import Parquet
from segment.ingest.tables.table import Table
from segment.manifest import read_manifest

DATA_NAME = re.compile(
    r"\.((csv|tsv|tab|txt|psv|prn|dat|jsonl|ndjson|json)(\.(gz|bz2|xz))?|gz|zip|parquet|pq|xlsx|xlsm|xlsb|xls|ods)$",
    re.I,
)
WORKBOOK = re.compile(r"\.(xls[xmb]?|ods)$", re.I)
HIDDEN = (".", "~$", "__")
OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
WORKBOOK_MEMBERS = {"[Content_Types].xml", "mimetype"}


def find_files(inputs: Sequence[str | Path]) -> dict[Path, bool]:
    """Each file once, with whether it was named itself rather than found in a folder or by a glob."""
    found: dict[Path, bool] = {}
    for each in inputs:
        path = Path(each).expanduser()
        if path.is_file():
            found[path.resolve()] = True
            continue
        if path.exists() and not path.is_dir():
            raise InputError(f"{each} is not a regular file. Save the export to a file first.")
        matches = [path] if path.is_dir() else sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
        if not matches:
            raise InputError(f"No file matches {each}." if glob.has_magic(str(each)) else f"{each} does not exist.")
        by_suffix = bool(path.suffix) and not glob.has_magic(path.suffix)
        files = [file for match in matches for file in _data_files(match, by_suffix)]
        if not files:
            raise InputError(f"{each} holds no data files (CSV, TSV, Excel, Parquet or JSON Lines).")
        found = dict.fromkeys((file.resolve() for file in files), False) | found
    return dict(sorted(found.items()))


def display_names(paths: Collection[Path]) -> dict[Path, str]:
    """Paths from their common folder."""
    folder = os.path.commonpath([path.parent for path in paths])
    return {path: str(path.relative_to(folder)).encode(errors="replace").decode() for path in paths}


@dataclass
class Opener:
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    wanted: Collection[str] = ()  # headers that the user named
    dialects: list[Dialect] = field(default_factory=list)

    def tables(self, path: Path, name: str) -> list[Table]:
        try:
            return [table for table in self._tables(path, name) if table.headers]
        except zipfile.BadZipFile:
            raise InputError(f"{name} is damaged or cut short: it cannot be unpacked.") from None
        except OSError as error:
            raise InputError(f"{name} cannot be read: {error.strerror or error}.") from None

    def _tables(self, path: Path, name: str) -> list[Table]:
        with path.open("rb") as file:
            magic = file.read(4)
        if magic == b"PAR1":
            return [Parquet(path, name)]
        members = []
        if magic == b"PK\x03\x04":
            with zipfile.ZipFile(path) as archive:
                if any(member.flag_bits & 1 for member in archive.infolist()):
                    raise InputError(f"{name} is locked by a password. Unpack it first.")
                members = archive.namelist()
        if magic == OLD_WORKBOOK or WORKBOOK_MEMBERS & set(members):
            return self._sheets(TextFile(path, name, None))
        if members:
            texts = [each for each in members if DATA_NAME.search(each) and not each.startswith(HIDDEN)]
            files = [text_file(path, f"{name}/{each}", self.encoding, each) for each in texts]
            return [
                t for file in files for t in (self._sheets(file) if WORKBOOK.search(file.name) else [self._text(file)])
            ]
        return [self._text(text_file(path, name, self.encoding))]

    def _sheets(self, file: TextFile) -> list[Table]:
        from segment.ingest.tables.workbook import sheets

        return sheets(
            file.whole(limits.WORKBOOK_BYTES, "bytes in a workbook", "Save it as CSV."),
            file.path,
            file.name,
            self.sheet,
            self.wanted,
        )

    def _text(self, file: TextFile) -> Table:
        start = file.start(2**16).decode(errors="ignore").lstrip("\ufeff \t\r\n")
        start = re.sub(r"\A(\s*(#|//|```).*\n)+\s*", "", start)
        if re.match(r'\{\s*"|\[\s*\{', start):
            first_line = start.partition("\n")[0].rstrip(", \t\r")
            return JsonLines(file, is_array=start[0] == "[" or first_line[-1] in "{[" or _wraps_rows(start))
        if start.startswith(("<", "%PDF")) and not start.startswith("<NA>"):
            raise InputError(f"{file.name} is a web page, XML or PDF, not a table. Export it as CSV or .xlsx.")
        return Delimited(file, sniff(file, self.separator, self.wanted, self.dialects))


def _wraps_rows(start: str) -> bool:
    """Whether this is one line such as {"orders": [{...}, ...]}."""
    return "\n" not in start.rstrip() and bool(re.match(r'\{\s*"\w+"\s*:\s*\[', start))


def _data_files(path: Path, any_suffix: bool = False) -> Iterator[Path]:
    if path.is_file():
        is_data = (any_suffix or DATA_NAME.search(path.name)) and not path.name.startswith(HIDDEN)
        yield from [path] if is_data and not _is_result(path) else []
    elif path.is_dir() and not _is_result(path):
        try:
            children = sorted(path.iterdir())
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}.") from None
        for child in children:
            if not child.name.startswith(HIDDEN) and not (child.is_symlink() and child.is_dir()):
                yield from _data_files(child)


def _is_result(path: Path) -> bool:
    """Whether Segment wrote this file or folder itself, going by the list that it leaves in a result folder."""
    return any(Path(name).parts[0] == path.name for name in read_manifest(path.parent).get("files", {}))
