"""Create the embedded SQLite stores from snapshots of their migrated schemas.

Migrating from nothing takes seconds, and a kill midway leaves a store that never opens again.
Run this module to renew the snapshots after raising the pin of Prefect or MLflow.
"""

import os
import sqlite3
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from filelock import FileLock

from segment.runtime.environment import NO_TELEMETRY
from segment.runtime.workspace import sqlite_url

SNAPSHOTS = Path(__file__).with_name("snapshots")
MIGRATIONS = {
    "mlflow": ["db", "upgrade", "{url}"],
    "prefect": ["server", "database", "upgrade", "--yes"],
}
OUR_EXPERIMENT = "segment.experiment"  # a tag
ARTIFACT_ADDRESSES = [
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "storage_location"),
]


def ensure_database(library: str, path: Path) -> None:
    """Leave a whole store at `path`, current for the installed release of `library`."""
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            _replace(path, lambda draft: _execute(draft, (SNAPSHOTS / f"{library}.sql").read_text("utf-8")))
        with closing(sqlite3.connect(path, timeout=60)) as database:
            if database.execute("PRAGMA user_version").fetchone()[0] != _release(library):
                migrate(library, path)


def follow_move(mlflow_store: Path, artifacts: Path) -> None:
    """MLflow keeps absolute addresses of artifacts, which go stale when the workspace is moved or restored."""
    new = artifacts.as_uri()
    with closing(sqlite3.connect(mlflow_store, timeout=60)) as database, database:
        ours = "SELECT artifact_location FROM experiments JOIN experiment_tags USING (experiment_id) WHERE key = ?"
        for old in {place for (place,) in database.execute(ours, [OUR_EXPERIMENT])} - {new}:
            for table, column in ARTIFACT_ADDRESSES:
                moved = f"{column} = :new || substr({column}, length(:old) + 1) WHERE instr({column}, :old) = 1"
                database.execute(f"UPDATE {table} SET {moved}", {"old": old, "new": new})


def migrate(library: str, path: Path) -> None:
    """Run the library's own migrations, and note in the store which release did."""
    with tempfile.TemporaryDirectory() as home:
        settings = {
            "PREFECT_HOME": home,
            "PREFECT_SERVER_DATABASE_CONNECTION_URL": sqlite_url(path, "sqlite+aiosqlite"),
        }
        command = [
            sys.executable,
            "-P",
            "-m",
            library,
            *(word.format(url=sqlite_url(path)) for word in MIGRATIONS[library]),
        ]
        subprocess.run(command, env=os.environ | NO_TELEMETRY | settings, check=True)
    _execute(path, f"PRAGMA user_version = {_release(library)}")


def snapshot(library: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "store.db")
        migrate(library, path)
        with closing(sqlite3.connect(path)) as database:
            statements = [" ".join(statement.split()) for statement in database.iterdump()]
    heading = f"-- Generated from {library}'s migrations by `python -m segment.runtime.databases`."
    return "\n".join([heading, *statements, f"PRAGMA user_version = {_release(library)};", ""])


def _release(library: str) -> int:
    from importlib.metadata import version

    return zlib.crc32(version(library).encode()) >> 1


def _replace(path: Path, write: Callable[[Path], None]) -> None:
    draft = path.with_suffix(".draft")
    draft.unlink(missing_ok=True)
    write(draft)
    _execute(draft, "PRAGMA journal_mode = WAL")
    draft.replace(path)


def _execute(path: Path, script: str) -> None:
    with closing(sqlite3.connect(path, timeout=60)) as database:
        database.executescript(script)


if __name__ == "__main__":
    for name in MIGRATIONS:
        (SNAPSHOTS / f"{name}.sql").write_text(snapshot(name), "utf-8")
