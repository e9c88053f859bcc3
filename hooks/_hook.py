"""Starts a hook. Whatever goes wrong, even a missing library or an old Python, the host sees exit 0."""

import os
import sys


def run(name: str) -> None:
    try:
        root = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
        library = os.path.join(root, "lib")
        sys.path.insert(0, library if os.path.isdir(library) else os.path.dirname(root))
        from daybook import events

        events.run(name, sys.argv[1:])
    except BaseException as error:
        print(f"daybook: the {name} hook could not run: {error!r}", file=sys.stderr)
