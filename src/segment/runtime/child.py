"""A helper process that runs functions for its parent and never outlives it."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, cast

from segment.errors import SegmentError

LARGEST_LOG = 5_000_000


class Child:
    """Functions are named as `module:function`, so the parent need not import them. They run one at a time."""

    def __init__(self, purpose: str, log: Path, environment: Mapping[str, str]) -> None:
        self.purpose, self.log = purpose, log
        self._waiting: deque[Future[Any]] = deque()
        self._gone = False
        with log.open("wb" if log.exists() and log.stat().st_size > LARGEST_LOG else "ab") as errors:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "segment.runtime.child_main"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                env=environment,
                start_new_session=True,  # Ctrl-C is the parent's to handle
            )
        self._requests = cast(IO[bytes], self._process.stdin)
        threading.Thread(target=self._collect_answers, daemon=True).start()

    @property
    def alive(self) -> bool:
        return not self._gone

    def submit(self, function: str, *arguments: Any) -> Future[Any]:
        answer: Future[Any] = Future()
        self._waiting.append(answer)
        with suppress(OSError, ValueError):
            pickle.dump((function, arguments), self._requests)
            self._requests.flush()
        if self._gone:
            self._fail_waiting()
        return answer

    def wait(self, answer: Future[Any], timeout: float | None) -> Any:
        try:
            return answer.result(timeout)
        except TimeoutError:
            self.close()
            raise SegmentError(f"{self.purpose} gave no answer in {timeout:.0f} seconds.") from None

    def call(self, function: str, *arguments: Any, timeout: float | None) -> Any:
        return self.wait(self.submit(function, *arguments), timeout)

    def interrupt(self) -> None:
        self._process.send_signal(signal.SIGINT)

    def dismiss(self) -> None:
        """Closing the pipe ends the child and all that it started, just as this process's death would."""
        self._gone = True
        with suppress(OSError):
            self._requests.close()

    def close(self) -> None:
        self.dismiss()
        try:
            self._process.wait(10)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def _collect_answers(self) -> None:
        with cast(IO[bytes], self._process.stdout) as answers, suppress(EOFError, pickle.UnpicklingError):
            while True:
                value, error = pickle.load(answers)
                answer = self._waiting.popleft()
                answer.set_exception(error) if error else answer.set_result(value)
        self._gone = True
        if os.name == "posix":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)  # a child that was killed could not end its own
        self._fail_waiting()

    def _fail_waiting(self) -> None:
        with suppress(IndexError):
            while True:
                self._waiting.popleft().set_exception(SegmentError(f"{self.purpose} stopped. See {self.log}."))
