"""Operating-system locks, which end with their holder however that ends."""

import sys
import time

_POLL = 0.005  # seconds


def _try(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


def take(descriptor: int, wait: float) -> bool:
    """Closing the descriptor gives it back."""
    deadline = time.monotonic() + wait
    while not _try(descriptor):
        if time.monotonic() >= deadline:
            return False
        time.sleep(_POLL)
    return True
