"""Time Segment beside its peers: whole processes, taking turns, each in a fresh workspace.

python benchmarks/speed.py [--lines 20000 2000000] [--runs 3] [--peer 'stack=COMMAND {lines} {out}']
"""

import argparse
import shlex
import sys
from pathlib import Path

from timing import FIT, SEGMENT, demo_lines, python, timed, typical

BASELINES = Path(__file__).resolve().parent / "baselines"
RIVALS = {"segment run": ("stack", "notebook"), "segment run, choosing k": (), "Segmenter.fit": ("expert",)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--lines", type=int, nargs="+", default=[20_000, 2_000_000, 20_000_000])
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--data", type=Path, default=Path("benchmark-data"), help="where made-up inputs are kept")
    parser.add_argument("--peer", action="append", default=[], metavar="NAME=COMMAND", help="add or replace a peer")
    parser.add_argument("--skip", nargs="+", default=[], metavar="NAME", help="jobs or peers to leave out")
    options = parser.parse_args()
    peers = {path.stem: [sys.executable, str(path), "{lines}", "{out}"] for path in sorted(BASELINES.glob("*.py"))}
    added = {name: shlex.split(command) for name, command in (peer.split("=", 1) for peer in options.peer)}
    jobs = {
        "segment run": [SEGMENT, "run", "{lines}", "--k", "5"],
        "segment run, choosing k": [SEGMENT, "run", "{lines}"],
        "Segmenter.fit": python(FIT, "{lines}"),
    }
    jobs = {name: job for name, job in (jobs | peers | added).items() if name not in options.skip}

    def command(name: str, lines: int) -> list[str]:
        path = str(demo_lines(options.data, lines))
        return [word.replace("{lines}", path).replace("{out}", "segments.csv") for word in jobs[name]]

    for name in jobs:  # warms the bytecode and the disk cache
        timed(command(name, 20_000))
    print("| Lines | Job | Median time, peak memory | Times as fast as |\n| --- | --- | --- | --- |")
    for lines in options.lines:
        rounds = [{name: timed(command(name, lines)) for name in jobs} for _ in range(options.runs)]
        found = {name: typical([timings[name] for timings in rounds]) for name in jobs}
        for name, timing in found.items():
            rivals = [*RIVALS[name], *(added.keys() - peers.keys())] if name in RIVALS else []
            ratios = [f"{rival} {found[rival].seconds / timing.seconds:.1f}" for rival in rivals if rival in found]
            print(f"| {lines:,} | {name} | {timing} | {', '.join(ratios)} |", flush=True)


if __name__ == "__main__":
    main()
