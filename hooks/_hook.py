"""Starts a hook. Whatever goes wrong, even a missing library or an old Python, the host sees exit 0."""

import gc
import os
import sys


def run(name: str) -> None:
    gc.set_threshold(
        100_000
    )  # a short process spends a tenth of its time collecting, in imports and at exit
    try:
        root = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
        library = os.path.join(root, "lib")
        sys.path.insert(0, library if os.path.isdir(library) else os.path.dirname(root))
        from daybook import events

        events.run(name, sys.argv[1:])
        gc.freeze()
    except BaseException as error:
        print(f"daybook: the {name} hook could not run: {error!r}", file=sys.stderr)
