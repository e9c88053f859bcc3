"""Print what an agent is told when a session starts."""

from _boot import cli

from daybook.api import Memory
from daybook.inject import reminders
from daybook.store.store import Store


def main(argv: list[str]) -> None:
    parser = cli.parser("wake-up", __doc__)
    parser.add_argument("--wing", metavar="NAME", help="lead with this agent's own notes")
    arguments = parser.parse_args(argv)
    memory = Memory(arguments.project)
    text = memory.wake_up(arguments.wing)
    waiting = reminders.waiting(Store(arguments.project))
    cli.tell(memory.notices)
    cli.show(arguments, {"text": text, "waiting": waiting}, f"{text}\n{waiting}".strip())


if __name__ == "__main__":
    cli.run(main)
