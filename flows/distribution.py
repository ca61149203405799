"""Sum the parts of an input on Dask workers."""

import logging
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from segment.config import Settings
from segment.errors import InputError, SegmentError

CONNECT_SECONDS = 10
SECONDS_WITHOUT_WORKERS = 60
PARTS_AHEAD_PER_THREAD = 2  # keeps workers busy, and finished sums from piling up on them


@contextmanager
def mapper_for(settings: Settings) -> Iterator[Callable[..., Iterable[Any]] | None]:
    """A `map` that runs on the configured scheduler's workers, if there is one."""
    address = settings.dask.address
    if not address:
        yield None
        return
    try:
        from prefect_dask import DaskTaskRunner
    except ImportError:
        raise InputError("dask.address needs Segment's `dask` extra, here and on the workers.") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    with ExitStack() as stack:
        runner = stack.enter_context(DaskTaskRunner(address=address, client_kwargs={"timeout": CONNECT_SECONDS}))
        try:
            client = runner.client
        except OSError:
            raise SegmentError(f"The Dask scheduler at {address} does not answer.") from None
        except ValueError:
            raise InputError(f"dask.address must be like tcp://127.0.0.1:8786, not {address!r}.") from None
        yield partial(_in_order, client)


def _in_order(client: Any, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
    """Parts go as plain functions: as tasks they would need a Prefect server that every worker can reach."""
    ahead = PARTS_AHEAD_PER_THREAD * max(1, sum(client.nthreads().values()))
    started: deque[Any] = deque()
    for item in items:
        started.append(client.submit(partial(function, item), key=None, pure=False))
        if len(started) > ahead:
            yield _result(client, started.popleft())
    while started:
        yield _result(client, started.popleft())


def _result(client: Any, future: Any) -> Any:
    """Dask gives a dead worker's parts to the others, but with none left it would wait for ever."""
    from distributed import KilledWorker

    last_seen = time.monotonic()
    while time.monotonic() - last_seen < SECONDS_WITHOUT_WORKERS:
        try:
            return future.result(timeout=5)
        except TimeoutError:
            if client.nthreads():
                last_seen = time.monotonic()
        except KilledWorker:
            raise SegmentError("Several Dask workers died on one part of the input. Give them more memory.") from None
        except CancelledError:
            raise SegmentError("The Dask scheduler stopped.") from None
    raise SegmentError(f"The Dask scheduler has had no workers for {SECONDS_WITHOUT_WORKERS} seconds.")
