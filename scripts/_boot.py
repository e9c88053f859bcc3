"""Puts the library on the path, so that each script runs alone. Run itself, it is the `daybook` command."""

import gc
import os
import sys

gc.set_threshold(100_000)  # a short process spends a tenth of its time collecting during imports
_root = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
_library = (
    os.path.join(_root, "lib")
    if os.path.isdir(os.path.join(_root, "lib"))
    else os.path.dirname(_root)
)
if _library not in sys.path:
    sys.path.insert(0, _library)

from daybook import cli  # noqa: E402

__all__ = ["cli"]

if __name__ == "__main__":
    cli.main()
