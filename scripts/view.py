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

from daybook.common.text import counted
from daybook.memory import Memory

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


def main(argv: list[str]) -> None:
    arguments = _parser().parse_args(argv)
    gc.disable()  # it would walk through every tree of markdown again and again
    memory = Memory(arguments.project)
    page = memory.view(arguments.output, since=arguments.since, until=arguments.until)
    text = f"Wrote {page['path']}"
    if page["conversations"]:
        period = f", {page['since']} to {page['until']}" if page["since"] else ""
        text += f": {counted(page['conversations'], 'conversation')}{period}."
    cli.show(arguments, page, text)
    cli.tell(memory.notices)
    sys.stdout.flush()  # some browsers keep us waiting until they are closed
    path = Path(page["path"])
    if not arguments.no_open and not _open(path):
        cli.tell([f"no browser could be started. Open {path.as_uri()}"])


if __name__ == "__main__":
    cli.run(main)
