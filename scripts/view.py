"""Write one HTML page in which you can see and check the memory, and open it.

The page changes nothing, and needs no server and no network. It lies in the store, where only you
can read it, and `forget` and `redact` remove it. Of a large store it has the newest days.
"""

import gc
import os
import sys
import webbrowser
from pathlib import Path

from _boot import cli

from daybook.api import Memory
from daybook.common.text import counted
from daybook.view.writing import Written

_SIGNS_OF_A_BROWSER = ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")


def _parser() -> cli.Parser:
    parser = cli.parser("view", __doc__)
    add = parser.add_argument
    add("-o", "--output", metavar="FILE", help="write it here, where `forget` does not reach it")
    add("--no-open", action="store_true", help="only write it")
    add("--since", metavar="DATE", help="from this day on: 2026-03-20, 'last week', '3 Feb'")
    add("--until", metavar="DATE", help="up to and including this day")
    return parser


def _open(path: Path) -> bool:
    """With no screen, Python would start a text browser, which cannot show the page."""
    if sys.platform == "linux" and not any(map(os.environ.get, _SIGNS_OF_A_BROWSER)):
        return False
    return webbrowser.open(path.as_uri())


def _holdings(page: Written, arguments: cli.Arguments) -> str:
    if not page.since and (arguments.since or arguments.until):
        return "nothing is recorded on those days"
    if not page.conversations:
        return "no conversation is saved yet. `daybook import` loads past ones"
    days = " to ".join(dict.fromkeys((page.since, page.until)))
    return f"{counted(page.conversations, 'conversation')}, {days}"


def main(argv: list[str]) -> None:
    arguments = _parser().parse_args(argv)
    gc.disable()  # it would walk through every tree of markdown again and again
    memory = Memory(arguments.project)
    page = memory.view(arguments.output, since=arguments.since, until=arguments.until)
    written = Written(**page)
    cli.show(arguments, page, f"Wrote {written.path}: {_holdings(written, arguments)}.")
    cli.tell(memory.notices)
    sys.stdout.flush()  # some browsers keep us waiting until they are closed
    path = Path(written.path)
    if not arguments.no_open and not _open(path):
        cli.tell([f"no browser could be started. Open {path.as_uri()}"])


if __name__ == "__main__":
    cli.run(main)
