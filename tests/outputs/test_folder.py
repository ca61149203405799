import itertools
import os
import stat
import sys

import pytest

from segment.errors import InputError
from segment.outputs.folder import ResultFolder

OLD = {"segments.csv": "old", "summary.json": "old", "segments.xlsx": "old", "model/model.json": "old"}
NEW = {"segments.csv": "new", "summary.json": "new", "model/model.json": "new", "model/arrays.npz": "new"}


def publish(path, files):
    folder = ResultFolder(path)
    with folder.draft() as draft:
        for name, text in files.items():
            (draft / name).parent.mkdir(exist_ok=True)
            (draft / name).write_text(text)
        folder.publish({"version": files["summary.json"]})


def shown(path):
    return {name: (path / name).read_text() for name in OLD | NEW if (path / name).exists()}


def dies_at_step(step, work):
    """Do `work` in a process that ends abruptly before its `step`th change to a folder. False if it got through."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 9
    steps = itertools.count()
    changes = ("os.rename", "os.symlink", "os.link", "os.remove", "os.rmdir", "os.mkdir")
    sys.addaudithook(lambda event, _: event in changes and next(steps) == step and os._exit(9))
    try:
        work()
    finally:
        os._exit(0)


@pytest.mark.parametrize("before", [OLD, {}], ids=["replacing", "first"])
def test_a_kill_at_any_step_leaves_one_whole_result(tmp_path, before):
    seen = []
    for step in itertools.count():
        path = tmp_path / str(step)
        path.mkdir()
        (path / "notes.txt").write_text("mine")
        if before:
            publish(path, before)
        if not dies_at_step(step, lambda: publish(path, NEW)):  # noqa: B023
            break
        seen.append(shown(path))
        assert seen[-1] in (before, NEW)
        ResultFolder(path).check()
        assert shown(path) == seen[-1]
        assert not any(each.is_symlink() for each in path.rglob("*"))
        publish(path, NEW)
        assert shown(path) == NEW
        assert (path / "notes.txt").read_text() == "mine"
    assert before in seen and NEW in seen


def test_a_failure_while_drafting_changes_nothing(tmp_path):
    publish(tmp_path, OLD)
    names = sorted(tmp_path.rglob("*"))
    with pytest.raises(RuntimeError), ResultFolder(tmp_path).draft() as draft:
        (draft / "segments.csv").write_text("half")
        raise RuntimeError
    assert shown(tmp_path) == OLD
    assert sorted(tmp_path.rglob("*")) == names


@pytest.mark.parametrize("name", ["segments.csv", "model/model.json", "model"])
def test_a_foreign_file_is_never_overwritten(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="did not write"):
        publish(tmp_path, NEW)
    assert (tmp_path / name).read_text() == "mine"
    assert not (tmp_path / "summary.json").exists()


def test_a_file_that_the_user_edited_is_theirs(tmp_path):
    publish(tmp_path, OLD)
    (tmp_path / "segments.xlsx").write_text("with my notes")
    (tmp_path / "model" / "readme.txt").write_text("mine")
    publish(tmp_path, NEW)
    assert shown(tmp_path) == NEW | {"segments.xlsx": "with my notes"}
    assert (tmp_path / "model" / "readme.txt").exists()
    (tmp_path / "segments.csv").write_text("with my notes")
    with pytest.raises(InputError, match=r"segments\.csv"):
        ResultFolder(tmp_path).check()


def test_a_link_is_not_written_through(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "elsewhere.csv").write_text("mine")
    (tmp_path / "out" / "segments.csv").symlink_to(tmp_path / "elsewhere.csv")
    with pytest.raises(InputError):
        publish(tmp_path / "out", NEW)
    assert (tmp_path / "elsewhere.csv").read_text() == "mine"


def test_a_file_is_refused_as_a_folder(tmp_path):
    (tmp_path / "out").write_text("mine")
    with pytest.raises(InputError, match="is a file"):
        ResultFolder(tmp_path / "out" / "below").check()


def test_customer_files_are_private(tmp_path):
    publish(tmp_path, NEW)
    assert stat.S_IMODE((tmp_path / "segments.csv").stat().st_mode) == 0o600
