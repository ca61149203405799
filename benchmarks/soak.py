"""Kill `segment run` at random moments, and check each time what it leaves: `python -m benchmarks.soak [KILLS]`."""

import random
import sys
import tempfile
import time
from pathlib import Path

from segment.demo import write_shop
from tests.commands import Shop, eventually, wait_for_line, whole_result

INPUTS = {"a.csv": 10_000, "b.csv": 14_000}  # two shops, so that a mixed result shows
WRITING = "Writing the report"


def soak(shop: Shop, kills: int, seed: int = 0) -> None:
    """A third of the kills come anywhere, a third while results are written, and a third in a new workspace."""
    for number, (name, lines) in enumerate(INPUTS.items()):
        write_shop(shop.folder / name, lines, number)
    started = time.monotonic()
    with shop.start("run", "a.csv", "--k", 5) as process:
        wait_for_line(process, WRITING)
        before_writing = time.monotonic() - started
        process.communicate()
    seconds = time.monotonic() - started
    chance, out = random.Random(seed), shop.folder / "segment-results"
    for number in range(kills):
        home = {"SEGMENT_HOME": f"home-{number}"} if number % 3 == 2 else {}
        late = number % 3 == 1
        delay = chance.uniform(0, seconds - before_writing * late)
        before = whole_result(out)
        with shop.start("run", "b.csv", "--k", 5, **home) as process:
            if late:
                wait_for_line(process, WRITING)
            time.sleep(delay)
            process.kill()
        eventually(lambda: not shop.processes(), 30)
        state = "old" if whole_result(out) == before else "new"
        shop.run("run", "a.csv", "--k", 5, **home)
        assert whole_result(out) == before and not shop.processes()
        print(f"{number + 1}: killed {delay:.2f} s {'into writing' if late else 'in'}; the {state} result was whole")
    assert not shop.prefect("SELECT name FROM flow_run WHERE state_type IN ('PENDING', 'RUNNING')")
    assert not shop.mlflow("SELECT name FROM runs WHERE status = 'RUNNING'")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        soak(Shop(Path(folder)), int(sys.argv[1]) if len(sys.argv) > 1 else 20)
