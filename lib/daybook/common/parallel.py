"""Sharing long, pure work among the processor's cores."""

import os
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Future

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_WORKERS = 4  # more would only wait for the one process that writes
_AHEAD = 32  # results that may wait in memory

may_fork = False  # only a command may: a program that imports daybook can have threads of its own
_job: Callable[[int], Any]  # a worker's


def mapped(
    function: Callable[[Item], Result], items: Sequence[Item], *, is_long: bool
) -> Generator[Result, None, None]:
    """The results in order. The workers are forks, so only results are pickled."""
    workers = min(os.cpu_count() or 1, _MOST_WORKERS, len(items))
    if is_long and may_fork and workers > 1 and sys.platform != "win32":
        return _in_workers(lambda number: function(items[number]), len(items), workers)
    return (function(item) for item in items)


def _in_workers(
    job: Callable[[int], Result], count: int, workers: int
) -> Generator[Result, None, None]:
    from concurrent.futures import ProcessPoolExecutor  # slow to import
    from multiprocessing import get_context

    try:
        pool = ProcessPoolExecutor(workers, get_context("fork"), _begin, (job,))
    except (OSError, NotImplementedError):  # a sandbox without shared memory
        yield from map(job, range(count))
        return
    pending: deque[Future[Result]] = deque()
    try:
        with _interrupts_held():  # the workers start here, and leave interrupts to their parent
            pending.append(pool.submit(_do, 0))
        for number in range(1, count):
            pending.append(pool.submit(_do, number))
            if len(pending) > _AHEAD:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    import signal  # the pool has loaded it

    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _begin(job: Callable[[int], Any]) -> None:
    import threading  # as above

    global _job
    _job = job
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A worker has its parent's locks, and would else keep them after that was killed."""
    from multiprocessing import parent_process  # as above

    if parent := parent_process():
        parent.join()
    os._exit(1)


def _do(number: int) -> Any:
    return _job(number)
