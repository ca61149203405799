"""Replace several files of a folder at one instant, leaving its other files alone.

A folder cannot simply be renamed into place: it may be the working folder, a mount point, or hold the user's files.
So each name briefly becomes a link through `current`, which shows the old files. One rename turns `current` to the
new files, and then each link is replaced by its file. Killed at any point, the names show one whole result.
"""

import errno
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

WORK = ".segment-swap"


def draft_folder(folder: Path) -> Path:
    return folder / WORK / "new"


def swap(folder: Path, old_names: Iterable[str]) -> None:
    """Put the files of the draft folder in the place of `old_names`. Call `settle` afterwards, whatever happens."""
    work = folder / WORK
    new_names = files_in(work / "new")
    for name in new_names:
        _sync(work / "new" / name)
    stale = set(old_names) - set(new_names)
    if not _has_links(work):
        _swap_without_links(folder, stale)
        return
    names = sorted({*stale, *new_names})
    for name in names:
        if (folder / name).exists():
            _duplicate(folder / name, work / "old" / name)
    _link(work, work / "current", work / "old")
    for name in names:
        _link(work, folder / name, work / "current" / name)
    _link(work, work / "current", work / "new")
    _sync(work)


def settle(folder: Path) -> None:
    """Turn whichever result the names show back into plain files, and clear away the rest."""
    work = folder / WORK
    if not work.exists():
        return
    current = work / "current"
    for name in files_in(current):
        if not current.is_symlink() or (folder / name).is_symlink():
            (folder / name).parent.mkdir(exist_ok=True)
            (current / name).replace(folder / name)
    for path in [*folder.glob("*"), *folder.glob("model/**/*")]:
        if path.is_symlink() and WORK in path.readlink().parts:
            path.unlink()
    with suppress(OSError):
        (folder / "model").rmdir()  # only if a first result never arrived
    shutil.rmtree(work)


def files_in(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def _swap_without_links(folder: Path, stale: set[str]) -> None:
    """On Windows and FAT: one rename commits, and if `settle` is cut short the next run finishes it."""
    draft_folder(folder).rename(folder / WORK / "current")
    for name in stale:
        (folder / name).unlink(missing_ok=True)


def _has_links(work: Path) -> bool:
    if os.name != "posix":
        return False
    try:
        (work / "link").symlink_to("new")
    except PermissionError, NotImplementedError:
        return False
    except OSError as error:
        if error.errno == errno.EOPNOTSUPP:
            return False
        raise
    (work / "link").unlink()
    return True


def _link(work: Path, path: Path, target: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    (work / "link").symlink_to(os.path.relpath(target, path.parent))
    (work / "link").replace(path)


def _duplicate(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        target.hardlink_to(source)
    except OSError:
        shutil.copy2(source, target)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY if os.name == "posix" else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
