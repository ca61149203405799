"""The inside of a `Child`: answer the parent's calls, and end when its pipe closes."""

import gc
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pkgutil import resolve_name
from queue import SimpleQueue
from typing import IO, Any

from segment.runtime.faults import explain

last_wishes: list[Callable[[], None]] = []  # brief work to do before ending


def main() -> None:
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # a library's print() must not land among the answers
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs inherit "ignore"
    calls: SimpleQueue[tuple[str, tuple[Any, ...]]] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, calls), daemon=True).start()
    gc.disable()  # the first calls are nearly all imports, which collecting only slows
    while True:
        answer = _run(*calls.get())
        with suppress(OSError):
            pickle.dump(answer, answers)
            answers.flush()
        if calls.empty() and not gc.isenabled():
            gc.freeze()
            gc.enable()


def _run(function: str, arguments: tuple[Any, ...]) -> tuple[Any, Exception | None]:
    try:
        return resolve_name(function)(*arguments), None
    except Exception as error:
        return None, explain(error)
    except KeyboardInterrupt:
        return None, None


def _listen(requests: IO[bytes], calls: SimpleQueue[Any]) -> None:
    try:
        while True:
            calls.put(pickle.load(requests))
    finally:
        for wish in last_wishes:
            with suppress(Exception):
                wish()
        if os.name == "posix":
            os.killpg(0, signal.SIGKILL)
        os._exit(0)


if __name__ == "__main__":
    sys.modules["segment.runtime.child_main"] = sys.modules[__name__]  # one list of last wishes, however imported
    main()
