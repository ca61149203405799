"""Turn any exception into one message that is fit for a terminal and for Prefect's store."""

import errno
import os
import shutil
import traceback
from datetime import datetime

from segment.errors import InputError, SegmentError
from segment.runtime.redaction import redact
from segment.runtime.workspace import Workspace

NO_SPACE = os.strerror(errno.ENOSPC)
NEARLY_NO_BYTES = 2**20


def explain(error: BaseException) -> SegmentError:
    """A library's message may quote customers' rows, so an unexpected one goes only to a local log."""
    if isinstance(error, SegmentError):
        error.args = (redact(str(error)),)
        return error
    if isinstance(error, MemoryError):
        return SegmentError("This machine ran out of memory.")
    if isinstance(error, OSError):
        where = f": {error.filename}" if error.filename else ""
        return SegmentError(redact(f"{error.strerror or error}{where}"))
    if NO_SPACE in str(error):  # Polars and XlsxWriter wrap it in errors of their own
        return SegmentError(f"{NO_SPACE}.")
    from httpx import HTTPError

    if _workspace_is_full():  # the stores report it in their own words, or as a server error
        return SegmentError(f"{NO_SPACE}: {Workspace.location()}")
    if isinstance(error, HTTPError):
        return SegmentError(f"The Prefect server failed ({type(error).__name__}).{_keep_traceback(error)}")
    return SegmentError(f"Unexpected {type(error).__name__}.{_keep_traceback(error)}")


def is_passing(error: BaseException) -> bool:
    """Whether trying again could help."""
    return not isinstance(error, InputError)


def _workspace_is_full() -> bool:
    root = Workspace.location()
    return root.exists() and shutil.disk_usage(root).free < NEARLY_NO_BYTES


def _keep_traceback(error: BaseException) -> str:
    details = redact("".join(traceback.format_exception(error)))
    try:
        log = Workspace.open().log("errors")
        with log.open("a", encoding="utf-8") as file:
            file.write(f"{datetime.now().isoformat(timespec='seconds')}\n{details}\n")
    except OSError, SegmentError:
        return ""
    return f" The details are in {log}."
