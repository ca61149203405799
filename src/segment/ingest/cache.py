"""Keep each file's sums between runs, so that a nightly run reads only the files that are new or changed."""

import json
import re
from dataclasses import asdict
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from zipfile import BadZipFile

import polars as pl
import xxhash

from segment.ingest import archive
from segment.ingest.account import Account
from segment.ingest.ahead import two_at_a_time
from segment.ingest.conventions import unusual
from segment.ingest.summing import Mapper, Summing, summed_apart
from segment.ingest.task import Task
from segment.sums import Sums, merge

LOOSE_FILES = 40  # with more than these outside the block, it is made anew
LEAVING_FILES = 10  # the oldest stay outside the block, as a rolling window is about to drop them
OWN_FILE = re.compile(r"[0-9a-f]{32}\.(sums|block|\d+\.part)")
DAMAGE = (OSError, BadZipFile, KeyError, ValueError)


class Cache(Summing):
    """An entry for each table, and a block with most of them already added up. Entries that go unused are removed."""

    def __init__(self, folder: Path, keep_sample: bool, mapper: Mapper | None) -> None:
        super().__init__(keep_sample, mapper)
        self._folder = folder / ("fitting" if keep_sample else "scoring")
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._release = [version("segment-retail"), pl.__version__]  # Polars' hashes may change with its version
        self._seen: dict[Path, Account] = {}

    def accounts(self, tasks: list[Task]) -> list[Account]:
        self._tasks = {self._entry(task): task for task in tasks}
        missing = []
        for entry in self._tasks.keys() - self._seen.keys():
            try:
                self._seen[entry] = archive.load_account(entry)
            except DAMAGE:
                missing.append(entry)
        self._make(sorted(missing))
        return [self._seen[entry] for entry in self._tasks]

    def sums(self) -> Sums:
        used = [entry for entry in self._tasks if self._seen[entry].rows_read > self._seen[entry].set_aside.total()]
        used.sort(key=lambda entry: self._seen[entry].span or (0, 0))
        block, members = self._block(used)
        sums = merge(chain(block, (self._sums(entry) for entry in used if entry.name not in members)), self.keep_sample)
        for path in set(self._folder.iterdir()) - self._seen.keys() - {self._block_path(members)}:
            if OWN_FILE.fullmatch(path.name):
                path.unlink(missing_ok=True)
        return sums

    def _entry(self, task: Task) -> Path:
        assert task.table.path
        stamp = task.table.path.stat()
        repeats = None if task.repeats is None else int(task.repeats.hash_rows().sum())
        inputs: list[object] = [self._release, str(task.table.path), task.table.name, task.table.headers]
        inputs += [task.table.separator, task.table.encoding]
        inputs += [stamp.st_size, stamp.st_mtime_ns, stamp.st_ctime_ns, asdict(task.plan), unusual(task.conventions)]
        inputs += [task.zone, task.currency, task.window, repeats]
        return self._folder / f"{_digest(inputs)}.sums"

    def _make(self, entries: list[Path]) -> None:
        summed = summed_apart([self._tasks[entry] for entry in entries], self.keep_sample, self.mapper)
        for entry, (account, parts) in zip(entries, summed, strict=True):
            sums = next(parts)
            if (second := next(parts, None)) is not None:
                sums = merge(chain([sums, second], parts), self.keep_sample)
            archive.save(entry, account, sums)
            self._seen[entry] = account

    def _sums(self, entry: Path) -> Sums:
        try:
            return archive.load_sums(entry)
        except DAMAGE:
            self._make([entry])
            return archive.load_sums(entry)

    def _block(self, used: list[Path]) -> tuple[list[Sums], set[str]]:
        """The block's sums, if there is one, and the names of the entries in it."""
        names = {entry.name for entry in used}
        for path in self._folder.glob("*.block"):
            try:
                members = archive.load_members(path)
                if members <= names and len(names - members) <= LOOSE_FILES:
                    return [archive.load_sums(path)], members
            except DAMAGE:
                pass
        if len(used) <= LOOSE_FILES:
            return [], set()
        settled = used[LEAVING_FILES:-1]  # the newest may still be growing
        sums, members = merge(two_at_a_time(self._sums, settled), self.keep_sample), {entry.name for entry in settled}
        archive.save(self._block_path(members), Account(), sums, sorted(members))
        return [sums], members

    def _block_path(self, members: set[str]) -> Path:
        return self._folder / f"{_digest(sorted(members))}.block"


def _digest(values: object) -> str:
    return xxhash.xxh3_128_hexdigest(json.dumps(values, sort_keys=True).encode())
