import shlex
import signal
import subprocess

import pytest

from segment.demo import write_shop
from tests.commands import PROGRAMS, Shop, contents, eventually, finish, wait_for_line, whole_result

OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """After two first runs at once, into one folder."""
    shop = Shop(tmp_path_factory.mktemp("faults"))
    write_shop(shop.folder / "a.csv", 6_000)
    write_shop(shop.folder / "b.csv", 9_000, seed=1)
    for process in [shop.start("run", name, "--k", 5) for name in ("a.csv", "b.csv")]:
        finish(process)
    return shop


def test_two_first_runs_at_once(shop):
    assert whole_result(shop.folder / "segment-results")
    assert shop.prefect("SELECT count(*) FROM flow_run WHERE state_type = 'COMPLETED'")[0][0] >= 2
    assert shop.mlflow("SELECT version FROM model_versions ORDER BY 1 LIMIT 2") == [(1,), (2,)]


@pytest.mark.parametrize(
    ("number", "moment", "status"),
    [
        (signal.SIGINT, "Starting", 130),
        (signal.SIGTERM, "Reading", 143),
        (signal.SIGKILL, "Logging to MLflow", -9),
    ],
)
def test_a_stopped_run_leaves_the_last_result_and_no_process(shop, number, moment, status):
    before = (shop.folder / "segment-results" / "summary.json").read_bytes()
    process = shop.start("run", "a.csv", "--k", 4)
    wait_for_line(process, moment)
    process.send_signal(number)
    finish(process, status)
    eventually(lambda: not shop.processes(), 30)
    assert whole_result(shop.folder / "segment-results")
    assert (shop.folder / "segment-results" / "summary.json").read_bytes() == before
    assert not shop.prefect("SELECT name FROM flow_run WHERE state_type IN ('PENDING', 'RUNNING')")
    assert not shop.mlflow("SELECT name FROM runs WHERE status = 'RUNNING'")


def test_a_full_disk_keeps_the_last_result_and_the_next_run_works(shop):
    """First the result's disk is full, and then the workspace's too."""
    if subprocess.run([*OWN_MOUNTS, "true"], check=False).returncode:
        pytest.skip("A small disk needs user namespaces")
    run = f"{shlex.quote(str(PROGRAMS / 'segment'))} run b.csv --k 5 --out disk/out"
    script = f"""
        mkdir disk && mount -t tmpfs -o size=40m none disk
        cp -a segment-results disk/out && rm -rf disk/out/.segment-swap
        cp -a .segment disk/home && cp -rL disk/out before
        cat /dev/zero > disk/filler 2> /dev/null; truncate -s -50K disk/filler
        {run}; echo $?
        SEGMENT_HOME=disk/home {run}; echo $?
        rm disk/filler; cp -rL disk/out after
        SEGMENT_HOME=disk/home {run} && cp -a disk/out recovered
    """
    done = subprocess.run(
        [*OWN_MOUNTS, "sh", "-c", script], cwd=shop.folder, capture_output=True, text=True, check=False
    )
    assert done.stdout.split()[:2] == ["1", "1"]
    errors = [line for line in done.stderr.splitlines() if "rror" in line]
    assert len(errors) == 2 and all(line.startswith("Error: No space left on device") for line in errors), errors
    assert contents(shop.folder / "after") == contents(shop.folder / "before")
    assert whole_result(shop.folder / "recovered")
