"""One shared memory for coding agents, kept in markdown journals."""

from typing import TYPE_CHECKING

from daybook.errors import DaybookError

if TYPE_CHECKING:
    from daybook.memory import Hit, Memory

__all__ = ["DaybookError", "Hit", "Memory"]
__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    # Loaded on first use: a capture hook imports this package too, and needs none of the search code.
    if name in ("Hit", "Memory"):
        from daybook import memory

        return getattr(memory, name)
    raise AttributeError(f"module 'daybook' has no attribute {name!r}")
