"""What the workspace remembers of earlier runs, so that segments last and a tracking outage stops nothing."""

import json
import os
import shutil
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote
from uuid import uuid4

from segment.runtime.workspace import Workspace

if TYPE_CHECKING:
    import polars as pl

CUSTOMER_FILE = "segments.parquet"
STAMP = "%Y%m%dT%H%M%S%f"


@dataclass(frozen=True)
class Entry:
    """One finished run. Its folder holds `run.json`, its assignments until they are pruned, and a fit's model."""

    name: str  # sorts by time
    kind: str  # fit or score
    line: str  # shared by models whose segment ids mean the same
    next_id: int
    model_digest: str
    model_name: str
    live: bool = False  # a schedule published it
    delivery: dict[str, Any] = field(default_factory=dict)

    @property
    def time(self) -> datetime:
        return datetime.strptime(self.name.partition("-")[0], STAMP).replace(tzinfo=UTC)


def new_name() -> str:
    return f"{datetime.now(UTC):{STAMP}}-{uuid4().hex[:6]}"


class History:
    def __init__(self, workspace: Workspace) -> None:
        self.root = workspace.runs

    def folder(self, entry: Entry) -> Path:
        return self.root / entry.name

    def assignments(self, entry: Entry) -> Path | None:
        """The run's own or, once those are pruned, the newest by the same model or else in the same line."""
        kin = [each for each in self.entries() if each.line == entry.line]
        kin.sort(key=lambda each: (each.name != entry.name, each.model_digest != entry.model_digest))
        return next((path for each in kin if (path := self.folder(each) / CUSTOMER_FILE).exists()), None)

    def entries(self) -> Iterator[Entry]:
        """Newest first."""
        for path in sorted(self.root.glob("[0-9]*/run.json"), reverse=True):
            yield Entry(**json.loads(path.read_bytes()))

    def add(self, entry: Entry, model: Path, segments: pl.DataFrame | None = None) -> None:
        """Remember a run. It counts only once `run.json`, which is written last, is there."""
        folder = self.folder(entry)
        folder.mkdir(mode=0o700)
        try:
            if segments is not None:
                segments.select("customer_id", "segment").write_parquet(folder / CUSTOMER_FILE)
            if entry.kind == "fit":
                shutil.copytree(model, folder / "model")
            self.update(entry)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise

    def update(self, entry: Entry, **changes: Any) -> Entry:
        entry = replace(entry, **changes)
        _write_whole(self.folder(entry) / "run.json", json.dumps(asdict(entry)))
        return entry

    def fit_of(self, model_digest: str) -> Entry | None:
        return next((each for each in self.entries() if each.kind == "fit" and each.model_digest == model_digest), None)

    def line_of(self, model_digest: str) -> str:
        """A model that was fitted elsewhere begins a line of its own."""
        fit = self.fit_of(model_digest)
        return fit.line if fit else model_digest

    def last_live(self, model_name: str) -> Entry | None:
        return next((each for each in self.entries() if each.live and each.model_name == model_name), None)

    def latest_fits(self) -> list[Entry]:
        """The newest fit of each line, newest first."""
        latest: dict[str, Entry] = {}
        for entry in self.entries():
            if entry.kind == "fit":
                latest.setdefault(entry.line, entry)
        return list(latest.values())

    def next_id(self, line: str) -> int:
        """Above every id ever given in this line, also by fits that were refused or rolled back."""
        return max(entry.next_id for entry in self.entries() if entry.line == line)

    def champion(self, model_name: str) -> Entry | None:
        """The champion as last seen in MLflow."""
        pointer = self._pointer(model_name)
        name = pointer.read_text() if pointer.exists() else None
        return next((entry for entry in self.entries() if entry.name == name), None) if name else None

    def note_champion(self, model_name: str, entry: Entry | None) -> None:
        _write_whole(self._pointer(model_name), entry.name if entry else "")

    def prune(self, keep: int) -> None:
        """Remove older runs' customer files, except those that the next run compares itself with."""
        entries = list(self.entries())
        names = {entry.model_name for entry in entries}
        in_use = [*map(self.champion, names), *map(self.last_live, names)]
        kept = {entry.name for entry in [*entries[:keep], *in_use] if entry}
        oldest_recent = entries[:keep][-1].name if entries else ""
        for path in self.root.glob(f"*/{CUSTOMER_FILE}"):
            if path.parent.name not in kept and path.parent.name < oldest_recent:
                path.unlink(missing_ok=True)

    def _pointer(self, model_name: str) -> Path:
        return self.root / f"champion-{quote(model_name, safe='')}"


def _write_whole(path: Path, text: str) -> None:
    draft = path.with_name(f".{uuid4().hex}")
    try:
        with draft.open("w", encoding="utf-8") as file:
            print(text, end="", file=file, flush=True)
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
