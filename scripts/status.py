"""Show the store, the hosts, the model and the index, with the fix for each problem."""

from _boot import cli

from daybook import status, status_text
from daybook.store.store import Store


def main(argv: list[str]) -> None:
    arguments = cli.parser("status", __doc__).parse_args(argv)
    store = Store(arguments.project)
    found = status.report(store)
    cli.tell(store.notices.take())
    cli.show(arguments, found, status_text.of(found))


if __name__ == "__main__":
    cli.run(main)
