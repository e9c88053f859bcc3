"""Starts a hook by the same path as `daybook hook NAME`, which is what hosts run."""

import os
import sys


def run(name: str) -> None:
    root = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    boot = os.path.join(root, "scripts", "_boot.py")
    sys.argv[1:] = ["hook", name, *sys.argv[1:]]
    try:
        # Not runpy, whose imports would take a tenth of the hook's time.
        with open(boot, "rb") as file:
            exec(compile(file.read(), boot, "exec"), {"__name__": "__main__", "__file__": boot})
    except BaseException as error:  # such as a missing file, or a Python that is too old
        sys.stderr.write(f"daybook: the {name} hook could not run: {error!r}\n")
