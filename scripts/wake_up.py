"""Print what an agent is told when a session starts."""

from _boot import cli

from daybook.inject import wakeup
from daybook.store.store import Store


def main(argv: list[str]) -> None:
    parser = cli.parser("wake-up", __doc__)
    parser.add_argument("--wing", metavar="NAME", help="lead with this agent's own notes")
    arguments = parser.parse_args(argv)
    store = Store(arguments.project)
    store.open()
    text = wakeup.text(store, arguments.wing or store.settings.wing)
    waiting = wakeup.waiting(store)
    cli.tell(store.notices.take())
    cli.show(arguments, {"text": text, "waiting": waiting}, f"{text}\n{waiting}".strip())


if __name__ == "__main__":
    cli.run(main)
