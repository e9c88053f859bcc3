"""Remove an entry from the journal, the transcript copy and the index, for good."""

from _boot import cli

from daybook.errors import DaybookError
from daybook.memory import Memory


def main(argv: list[str]) -> None:
    parser = cli.parser("forget", __doc__)
    parser.add_argument("id", metavar="ID", help="an entry's id or a chunk_hash")
    cli.add_yes(parser)
    arguments = parser.parse_args(argv)
    memory = Memory(arguments.project)
    entry = memory.expand(arguments.id)
    if entry["remote"]:
        raise DaybookError(
            f"this entry is on {entry['author']}'s machine, and only they can forget it"
        )
    cli.confirm(
        arguments,
        f"[{entry['id']}] {entry['date']} in {entry['source']}\n{entry['content']}",
        "Forget this entry?",
    )
    remains = memory.forget(entry["id"])
    lines = [
        f"Forgot {entry['id']}.",
        *["What remains:"] * bool(remains),
        *(f"- {line}" for line in remains),
    ]
    cli.show(arguments, {"id": entry["id"], "remains": remains}, "\n".join(lines))


if __name__ == "__main__":
    cli.run(main)
