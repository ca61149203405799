"""A result folder: which files in it are ours, and replacing them."""

import errno
import json
import os
import stat
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import xxhash
from filelock import FileLock

from segment.errors import InputError, SegmentError
from segment.manifest import MANIFEST, read_manifest
from segment.outputs.swap import WORK, draft_folder, files_in, settle, swap

LOCK = ".segment-files.lock"
CUSTOMER_FILES = (
    "segments.csv",
    "segments.parquet",
    "segments.xlsx",
    "customers.parquet",
    "odd_customers.csv",
    "rejected.csv",
)
ALWAYS_WRITTEN = (
    *(name for name in CUSTOMER_FILES if name != "segments.xlsx"),
    *(f"{table}.csv" for table in ("profiles", "components", "loadings", "affinities")),
    "summary.json",
    "report.html",
)


class ResultFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().resolve()

    @property
    def origin(self) -> dict[str, Any]:
        """What was noted with the result that stands here, if any does."""
        return dict(read_manifest(self.path).get("origin", {}))

    def check(self, also: Iterable[str] = ()) -> None:
        """Refuse a folder that cannot take a result. Creates nothing."""
        try:
            nearest = next(path for path in (self.path, *self.path.parents) if path.exists())
            if not nearest.is_dir():
                raise InputError(f"Cannot write results to {self.path}: {nearest} is a file, not a folder.")
            tempfile.TemporaryFile(dir=nearest).close()
            in_use = (self.path / WORK).exists() or (self.path / MANIFEST).exists()
            with self._locked() if in_use else nullcontext():
                self._refuse_foreign([*ALWAYS_WRITTEN, *also])
        except OSError as error:
            fault = SegmentError if error.errno == errno.ENOSPC else InputError
            raise fault(f"Cannot write results to {self.path}: {error.strerror}. Choose another --out.") from None

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """An empty private folder beside the result, for `publish`. It is gone after the block."""
        self.path.mkdir(parents=True, exist_ok=True)
        with self._locked():
            try:
                draft_folder(self.path).mkdir(mode=0o700, parents=True)
                yield draft_folder(self.path)
            finally:
                settle(self.path)

    def publish(self, origin: dict[str, Any]) -> None:
        """Replace the result with the draft, inside the `draft` block."""
        draft = draft_folder(self.path)
        names = files_in(draft)
        self._refuse_foreign(names)
        old_names = [name for name in read_manifest(self.path).get("files", {}) if self._is_ours(name)]
        (draft / MANIFEST).write_text(
            json.dumps({"files": {name: digest(draft / name) for name in names}, "origin": origin})
        )
        shared = self.path.stat().st_mode & stat.S_ISGID  # a folder set up for a team
        for name in set(names) & set(CUSTOMER_FILES):
            (draft / name).chmod(0o640 if shared else 0o600)
        draft.chmod(stat.S_IMODE((self.path / WORK).stat().st_mode))
        swap(self.path, old_names)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with FileLock(self.path / LOCK):
            settle(self.path)
            yield

    def _is_ours(self, name: str) -> bool:
        path = self.path / name
        inside = path.resolve() == path and ".." not in Path(name).parts and path.is_relative_to(self.path)
        return inside and path.is_file() and read_manifest(self.path).get("files", {}).get(name) == digest(path)

    def _refuse_foreign(self, names: Iterable[str]) -> None:
        foreign = [name for name in names if os.path.lexists(self.path / name) and not self._is_ours(name)]
        model = self.path / "model"
        if model.is_symlink() or model.is_file():
            foreign.append("model")
        if foreign:
            raise InputError(
                f"{self.path} holds {', '.join(foreign)}, which Segment did not write or which was changed since. "
                "Move it away, or choose another --out."
            )


def digest(*paths: Path) -> str:
    hasher = xxhash.xxh3_128()
    for path in paths:
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                hasher.update(block)
    return hasher.hexdigest()


def model_digest(folder: Path) -> str:
    return digest(*(folder / name for name in files_in(folder)))
