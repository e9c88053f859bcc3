"""One shared memory for coding agents, kept in markdown journals."""

import os

from daybook.errors import DaybookError

TYPE_CHECKING = False  # `typing` would take a tool hook longer to import than its work does
if TYPE_CHECKING:
    from daybook.api import Hit, Memory

__all__ = ["DaybookError", "Hit", "Memory"]
__version__ = "0.3.0"

# ONNX Runtime and the model hub's client report to their makers unless they find these as they
# load. This file runs before any other of daybook's, so no import can come too early.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"


def __getattr__(name: str) -> object:
    if name in ("Hit", "Memory"):
        from daybook import api  # a capture hook needs none of the search code

        return getattr(api, name)
    raise AttributeError(f"module 'daybook' has no attribute {name!r}")
