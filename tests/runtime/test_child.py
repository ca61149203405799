import os
import signal
import subprocess
import sys
from contextlib import closing

import psutil
import pytest

from segment.errors import SegmentError
from segment.runtime.child import Child
from tests.commands import eventually

PARENT = """
import os, pathlib, sys, time
from segment.runtime.child import Child
child = Child("A child", pathlib.Path("log"), os.environ)
print(child.call("os:getpid", timeout=60), child.call("os:spawnlp", os.P_NOWAIT, "sleep", "sleep", "99", timeout=60))
sys.stdout.flush()
time.sleep(99)
"""


@pytest.fixture
def child(tmp_path):
    with closing(Child("The helper", tmp_path / "log", os.environ | {"SEGMENT_HOME": str(tmp_path)})) as started:
        yield started


def test_printing_does_not_disturb_answers(child):
    child.submit("builtins:print", "noise")
    assert child.call("operator:add", 1, 2, timeout=60) == 3


def test_an_unexpected_message_stays_in_the_local_log(child, tmp_path):
    with pytest.raises(SegmentError, match="Unexpected ValueError") as raised:
        child.call("builtins:int", "customer C77", timeout=60)
    assert "C77" not in str(raised.value)
    assert "C77" in (tmp_path / "logs" / "errors.log").read_text()


def test_a_child_that_dies_or_hangs_fails_the_call(child):
    with pytest.raises(SegmentError, match="no answer"):
        child.call("time:sleep", 99, timeout=0.2)
    with pytest.raises(SegmentError, match="stopped"):
        child.call("os:getpid", timeout=60)


def test_nothing_outlives_a_killed_parent(tmp_path):
    with subprocess.Popen([sys.executable, "-c", PARENT], cwd=tmp_path, stdout=subprocess.PIPE) as parent:
        family = [psutil.Process(int(each)) for each in parent.stdout.readline().split()]
        parent.send_signal(signal.SIGKILL)
    assert len(family) == 2
    eventually(lambda: not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in family))
