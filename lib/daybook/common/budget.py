"""Limits on processor time, counted from the start of the process."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager

_SOON = 0.001  # seconds; a timer of 0 would never fire


class OutOfTime(BaseException):
    """Not an Exception, so that no handler of ordinary failures takes it for one."""


def is_past(deadline: float) -> bool:
    return time.process_time() > deadline


def _raise(*_: object) -> None:
    raise OutOfTime


@contextmanager
def until(deadline: float) -> Iterator[None]:
    """Break the block off at the deadline, wherever it is. The store takes that as it does a crash.

    Windows has no such timer, so there only the deadlines that the work itself checks apply.
    """
    if not hasattr(signal, "setitimer"):
        yield
        return
    signal.signal(signal.SIGPROF, _raise)
    signal.setitimer(signal.ITIMER_PROF, max(deadline - time.process_time(), _SOON))
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
