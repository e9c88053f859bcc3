"""List the memory's files, each as fresh, stale or failed in the index."""

from _boot import cli

from daybook import status
from daybook.store.store import Store


def main(argv: list[str]) -> None:
    arguments = cli.parser("list", __doc__).parse_args(argv)
    problems: list[str] = []
    store = Store(arguments.project)
    found = status.listing(store, problems)
    cli.tell([*store.notices.take(), *problems])
    lines = [f"{file.status:6} {file.entries:5}  {file.path}  {file.error}" for file in found]
    text = "\n".join(map(str.rstrip, lines)) or "This project has no memory files yet."
    cli.show(arguments, [file._asdict() for file in found], text)


if __name__ == "__main__":
    cli.run(main)
