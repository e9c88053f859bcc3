"""Print the folder of this project's private store."""

from _boot import cli

from daybook.api import Memory


def main(argv: list[str]) -> None:
    arguments = cli.parser("path", __doc__).parse_args(argv)
    memory = Memory(arguments.project)
    path = str(memory.path())
    cli.tell(memory.notices)
    cli.show(arguments, {"path": path}, path)


if __name__ == "__main__":
    cli.run(main)
