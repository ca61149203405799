"""Time a whole process, and the peak memory of it and its children together."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import polars as pl
import psutil

from segment.demo import write_shop

SEGMENT = str(Path(sys.executable).with_name("segment"))
FIT = "Segmenter(k=5).fit(sys.argv[1]).segments_"
QUIET = {
    "DO_NOT_TRACK": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
}
NOT_INHERITED = ("PYTHONDONTWRITEBYTECODE", "MLFLOW_TRACKING_URI", "PREFECT_API_URL", "SEGMENT_HOME")


@dataclass(frozen=True)
class Timing:
    seconds: float
    gib: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.gib:.2f} GiB"


def timed(command: list[str], folder: Path | None = None) -> Timing:
    """Runs in `folder`, or else in an empty one, so that stores are made afresh."""
    with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryFile() as output:
        inherited = {name: value for name, value in os.environ.items() if name not in NOT_INHERITED}
        environment = inherited | QUIET | {"PREFECT_HOME": empty}
        start, peak = time.perf_counter(), 0
        process = subprocess.Popen(command, cwd=folder or empty, env=environment, stdout=output, stderr=output)
        root = psutil.Process(process.pid)
        while True:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in [root, *root.children(recursive=True)]))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.1)
                break
        seconds = time.perf_counter() - start
        if process.returncode:
            output.seek(0)
            sys.exit(f"{command} failed:\n{output.read().decode(errors='replace')[-2000:]}")
    return Timing(seconds, peak / 2**30)


def typical(timings: list[Timing]) -> Timing:
    return Timing(median(each.seconds for each in timings), max(each.gib for each in timings))


def python(code: str, *arguments: object) -> list[str]:
    return [sys.executable, "-c", f"import sys; from segment import Segmenter; {code}", *map(str, arguments)]


def demo_lines(folder: Path, lines: int, seed: int = 0) -> Path:
    path = folder.resolve() / f"demo-{lines}-{seed}.csv"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        write_shop(draft := path.with_suffix(".part"), lines, seed)
        draft.rename(path)
    return path


def write_daily(source: Path, folder: Path) -> None:
    folder.mkdir()
    for (day,), lines in pl.read_csv(source, infer_schema=False).group_by(pl.col("timestamp").str.slice(0, 10)):
        lines.write_csv(folder / f"{day}.csv")
