"""List the memory's files, each as fresh, stale or failed in the index."""

from _boot import cli

from daybook import status
from daybook.store.store import Store


def main(argv: list[str]) -> None:
    arguments = cli.parser("list", __doc__).parse_args(argv)
    problems: list[str] = []
    found = status.listing(Store(arguments.project), problems)
    cli.tell(problems)
    lines = ["{status:6} {entries:5}  {path}  {error}".format(**item).rstrip() for item in found]
    cli.show(arguments, found, "\n".join(lines) or "This project has no memory files yet.")


if __name__ == "__main__":
    cli.run(main)
