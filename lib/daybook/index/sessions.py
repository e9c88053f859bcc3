"""A conversation's id, from as much of it as somebody typed."""

from collections.abc import Iterable

from daybook.common.text import one_line
from daybook.errors import DaybookError, UsageError

_NAMED = 5
_QUOTED = 80  # characters


class UnknownSessionError(DaybookError):
    """No conversation's id begins like this."""


def resolve(start: str, known: Iterable[str]) -> str:
    """A whole id wins over the longer ones that begin with it."""
    if not start:
        raise UsageError("the session is empty. Give its id, which `daybook log` shows")
    found = sorted({session for session in known if session.startswith(start)})
    if start in found:
        return start
    if len(found) == 1:
        return found[0]
    quoted = repr(one_line(start, _QUOTED))
    if not found:
        raise UnknownSessionError(f"no session's id begins with {quoted}. `daybook log` lists them")
    some = ", ".join(found[:_NAMED])
    raise UsageError(f"{len(found)} sessions begin with {quoted}, such as {some}. Give more of it")
