"""Have a model read each conversation that is due, for a hand-over note and lessons.

With --next and --save, the agent in hand is that model, and daybook calls none.
"""

from pathlib import Path

from _boot import cli

from daybook import consent
from daybook.api import Memory
from daybook.common import files, limits
from daybook.reflect import printed
from daybook.store.store import Store


def _parse(argv: list[str]) -> cli.Arguments:
    parser = cli.parser("reflect", __doc__)
    parser.add_argument("--session", metavar="S", help="only this conversation")
    parser.add_argument("--since", metavar="D", help="only those that were active since this day")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--newest", type=int, metavar="N", help="only the newest N")
    add("--next", action="store_true", help="print the instructions and material for the oldest")
    add("--save", metavar="FILE", help="check an answer, and store what passes; - reads stdin")
    return parser.parse_args(argv)


def _answer(name: str) -> str:
    if name == "-":
        return files.read_input(limits.ANSWER)
    return files.read(Path(name).resolve(strict=True)).text


def main(argv: list[str]) -> int:
    arguments = _parse(argv)
    memory, wanted = (
        Memory(arguments.project),
        {"session": arguments.session, "since": arguments.since},
    )
    if arguments.next:
        result = memory.reflect_next(**wanted)
        text = printed.offer(result)
    elif arguments.save is not None:
        result = memory.reflect_save(_answer(arguments.save))
        text = printed.saved(result)
    else:
        consent.require(Store(arguments.project))
        progress = cli.progress("reading", "conversations")
        result = memory.reflect(**wanted, newest=arguments.newest, progress=progress)
        text = printed.report(result)
    cli.tell([*memory.notices, *result.get("failed", ())])
    cli.show(arguments, result, text)
    return 1 if result.get("failed") else 0


if __name__ == "__main__":
    cli.run(main)
