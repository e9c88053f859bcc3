"""Finishing a hook's work after its answer, in a child that the host does not wait for.

The child keeps a lock of the project's. The next hook or command waits for that, so it finds things
as if the hook had done all its work before it ended.
"""

import os
import sys

from daybook.common import locks

_LOCK = "finishing.lock"
_held: dict[str, int] = {}  # descriptors, by folder
_is_detached = False


def hold(state_dir: str, wait: float) -> bool:
    if state_dir not in _held:
        try:
            descriptor = os.open(os.path.join(state_dir, _LOCK), os.O_RDWR | os.O_CREAT, 0o600)
        except OSError:
            return False
        if not locks.take(descriptor, wait):
            os.close(descriptor)
            return False
        _held[state_dir] = descriptor
    return True


def wait_for(state_dir: str, wait: float) -> None:
    """Until no other hook's child is at work. A lock that this process held in vain is let go."""
    if _is_detached or not os.path.exists(os.path.join(state_dir, _LOCK)):
        return
    if hold(state_dir, wait):
        os.close(_held.pop(state_dir))


def leave() -> None:
    """End the process that the host waits for, and go on in a child. It takes `hold` first.

    Where there is no `fork`, the host waits for the rest.
    """
    global _is_detached
    if _is_detached or not _held or sys.platform == "win32":
        return
    try:
        if os.fork():
            os._exit(0)
    except OSError:
        return
    _is_detached = True
    os.setsid()
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):  # an inherited pipe would keep the host waiting
        os.dup2(nowhere, stream)
