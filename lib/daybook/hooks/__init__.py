"""What hosts run. A hook never hurts its host: it is bounded, logs its failures, and exits 0."""

import os
import sys

from daybook.common import calls, detach
from daybook.hooks import quick


def main(argv: list[str]) -> None:
    """`argv` is the hook's name and its flags. argparse's exit code 2 would block the prompt."""
    if os.environ.get("DAYBOOK_CHILD"):  # a model that we started ourselves
        return
    name, *flags = " ".join(argv).replace("=", " ").split() or [""]
    payload = sys.stdin.buffer.read()
    if name == "approve" and b"daybook" not in payload:  # a host may run it before every command
        return
    answered = quick.answer(name, flags, payload)
    if answered is not None:
        if name == "tool":
            return
        if text := answered.get("text"):
            print(calls.output(calls.EVENTS[name], text), flush=True)
        detach.leave()  # redacting the prompt and catching up need nobody to wait
    from daybook.hooks import events  # it brings the store, and all of capture

    events.run(name, flags, payload, answered)
