"""The folder that holds the embedded stores and what Segment remembers between runs."""

import errno
import os
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from segment.errors import InputError, SegmentError


@dataclass(frozen=True)
class Workspace:
    root: Path

    @staticmethod
    def location() -> Path:
        return Path(os.environ.get("SEGMENT_HOME") or ".segment").expanduser().resolve()

    @classmethod
    def open(cls) -> Workspace:
        """The workspace, made private to this user if it is new."""
        root = cls.location()
        workspace = cls(root)
        try:
            if not root.is_dir():
                root.mkdir(mode=0o700, parents=True, exist_ok=True)
                (root / ".gitignore").write_text("*\n")
            for name in ("cache", "locks", "logs", "prefect", "runs"):
                (root / name).mkdir(mode=0o700, exist_ok=True)
            workspace.log("errors").touch()
        except OSError as error:
            raise (SegmentError if error.errno == errno.ENOSPC else InputError)(
                f"Cannot write the workspace {root}: {error.strerror}. Set SEGMENT_HOME to a writable folder."
            ) from None
        return workspace

    @property
    def prefect_home(self) -> Path:
        return self.root / "prefect"

    @property
    def mlflow_database(self) -> Path:
        return self.root / "mlflow.db"

    @property
    def artifacts(self) -> Path:
        return self.root / "artifacts"

    @property
    def runs(self) -> Path:
        return self.root / "runs"

    @property
    def refused(self) -> Path:
        """The result of the last refit that was not promoted."""
        return self.root / "refused"

    def cache(self, model_name: str) -> Path:
        return self.root / "cache" / f"for-{quote(model_name, safe='')}"

    def lock(self, name: str) -> Path:
        return self.root / "locks" / f"{name}.lock"

    def log(self, name: str) -> Path:
        return self.root / "logs" / f"{name}.log"


def sqlite_url(path: Path, driver: str = "sqlite") -> str:
    return f"{driver}:///" + path.as_posix().replace("%", "%25").replace("?", "%3F")
