"""Turn any exception into one message that is fit for a terminal and for Prefect's store."""

import traceback
from datetime import datetime

from segment.errors import InputError, SegmentError
from segment.runtime.redaction import redact
from segment.runtime.workspace import Workspace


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
    return SegmentError(f"Unexpected {type(error).__name__}.{_keep_traceback(error)}")


def is_passing(error: BaseException) -> bool:
    """Whether trying again could help."""
    return not isinstance(error, InputError)


def _keep_traceback(error: BaseException) -> str:
    details = redact("".join(traceback.format_exception(error)))
    try:
        log = Workspace.open().log("errors")
        with log.open("a", encoding="utf-8") as file:
            file.write(f"{datetime.now().isoformat(timespec='seconds')}\n{details}\n")
    except (OSError, InputError):
        return ""
    return f" The details are in {log}."
