"""Small, nightly and large jobs: python benchmarks/scale.py [small] [scoring] [nightly] [large] [dask]"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from timeit import repeat

import pandas as pd
from timing import FIT, SEGMENT, demo_lines, python, timed, typical, write_daily

from segment import Segmenter

LARGE_FILES = 5
Row = tuple[str, object]


def small(folder: Path, data: Path, lines: int) -> Iterator[Row]:
    path = demo_lines(data, 20_000)
    yield "segment --help", typical([timed([SEGMENT, "--help"]) for _ in range(5)])
    yield "segment check, 20,000 lines", typical([timed([SEGMENT, "check", str(path)]) for _ in range(5)])
    Segmenter(k=5).fit(path).save(folder / "model")
    model, sales = Segmenter.load(folder / "model"), pd.read_csv(path)
    one = sales[sales["customer_id"] == sales["customer_id"][0]]
    yield "predict, one customer", f"{1000 * median(repeat(lambda: model.predict(one), number=1, repeat=200)):.0f} ms"


def scoring(folder: Path, data: Path, lines: int) -> Iterator[Row]:
    path = str(demo_lines(data, lines))
    jobs = {
        "run": [SEGMENT, "run", path, "--k", "5", "--out", "result"],
        "score": [SEGMENT, "score", path, "--model", "result", "--out", "scored"],
        "fit": python(FIT, path),
        "predict": python("Segmenter.load('result').predict(sys.argv[1])", path),
    }
    rounds = [{name: timed(job, folder) for name, job in jobs.items()} for _ in range(3)]
    for name in jobs:
        yield f"{name}, {lines:,} lines", typical([timings[name] for timings in rounds])


def nightly(folder: Path, data: Path, lines: int) -> Iterator[Row]:
    write_daily(demo_lines(data, lines), folder / "days")
    (folder / "segment.yaml").write_text("{inputs: [days], k: 5}")
    job, result = [SEGMENT, "serve", "--config", "segment.yaml", "--once"], folder / "segment-results/segments.parquet"
    newest = max((folder / "days").iterdir())
    waiting = newest.rename(folder / newest.name)
    yield f"scheduled refit, {lines:,} lines in daily files", timed([*job, "refit"], folder)
    yield "scheduled scoring, from scratch", timed([*job, "score"], folder)
    waiting.rename(newest)
    yield "scheduled scoring, one new day", timed([*job, "score"], folder)
    cached = pd.read_parquet(result).drop(columns="previous_segment")
    yield "the same result as from scratch", cached.equals(Segmenter.load(result.parent).predict(folder / "days"))


def large(folder: Path, data: Path, lines: int) -> Iterator[Row]:
    """The files share their customers and days, so every line is also checked for standing in another file."""
    files = [str(demo_lines(data, lines, seed)) for seed in range(LARGE_FILES)]
    timing = timed([SEGMENT, "run", *files, "--k", "5"], folder)
    summary = json.loads((folder / "segment-results/summary.json").read_bytes())
    yield f"run, {summary['rows_read']:,} lines of {summary['customers']:,} customers", timing


def dask(folder: Path, data: Path, lines: int) -> Iterator[Row]:
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", "at"]
    run = [SEGMENT, "run", str(demo_lines(data, lines)), "--k", "5"]
    yield f"run, {lines:,} lines", timed(run, folder)
    alone = pd.read_parquet(folder / "segment-results/segments.parquet")
    with ExitStack() as stack:
        for role in (["scheduler", "--port", "0"], *[["worker", "--nthreads", "1", "--no-nanny"]] * 2):
            command = [sys.executable, "-m", "dask", *role, *local]
            process = stack.enter_context(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
        time.sleep(20)  # for the workers to join
        address = json.loads((folder / "at").read_bytes())["address"]
        yield "run, on two Dask workers", timed([*run, "--set", f"dask.address={address}"], folder)
    yield "the same result", alone.equals(pd.read_parquet(folder / "segment-results/segments.parquet"))


def main() -> None:
    parts = {part.__name__: part for part in (small, scoring, nightly, large, dask)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--lines", type=int, default=20_000_000, help="in the input, or in each of the large files")
    parser.add_argument("--data", type=Path, default=Path("benchmark-data"), help="where made-up inputs are kept")
    options = parser.parse_args()
    for name in options.parts:
        with tempfile.TemporaryDirectory() as folder:
            for job, figure in parts[name](Path(folder), options.data, options.lines):
                print(f"| {job} | {figure} |", flush=True)


if __name__ == "__main__":
    main()
