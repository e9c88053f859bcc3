"""List what was learned, with its evidence and whether it is told; keep, drop or undo one.

keep moves a lesson into the notes, drop ends it for good, and undo takes back the last automatic
change to it. These need a person.
"""

from _boot import cli

from daybook.api import Memory
from daybook.errors import UsageError
from daybook.reflect import listing


def _decide(memory: Memory, arguments: cli.Arguments, name: str) -> str:
    if arguments.action == "keep":
        return f"Kept {name} in {memory.keep_lesson(name, everywhere=arguments.everywhere)}."
    if arguments.action == "undo":
        return f"Undone for {name}: {memory.undo_lesson(name)}."
    memory.drop_lesson(name)
    return f"Dropped {name} for good."


def main(argv: list[str]) -> None:
    parser = cli.parser("lessons", __doc__)
    add = parser.add_argument
    add("action", nargs="?", choices=("keep", "drop", "undo"))
    add("ids", nargs="*", metavar="ID")
    add("--all", action="store_true", help="also list those that have ended")
    add("--global", dest="everywhere", action="store_true", help="keep it for all your projects")
    arguments = parser.parse_args(argv)
    memory = Memory(arguments.project)
    if not arguments.action:
        found = memory.lessons(ended=arguments.all)
        cli.tell(memory.notices)
        cli.show(arguments, found, listing.describe(found))
        return
    if not arguments.ids:
        raise UsageError(f"give the id of the lesson to {arguments.action}, from `daybook lessons`")
    lines = [_decide(memory, arguments, name) for name in arguments.ids]
    cli.show(arguments, {"action": arguments.action, "ids": arguments.ids}, "\n".join(lines))


if __name__ == "__main__":
    cli.run(main)
