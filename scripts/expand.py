"""Show one whole entry."""

from _boot import cli

from daybook.common import paths
from daybook.memory import Memory


def main(argv: list[str]) -> None:
    parser = cli.parser("expand", __doc__)
    parser.add_argument("id", metavar="ID", help="an entry's id or a chunk_hash, from a search")
    arguments = parser.parse_args(argv)
    memory = Memory(arguments.project)
    entry = memory.expand(arguments.id)
    cli.tell(memory.notices)
    shown = ("author", "wing", "host", "branch", "commit", "replaces", "superseded_by")
    facts = [f"{key.replace('_', ' ')} {entry[key]}" for key in shown if entry[key]]
    place = f"{entry['source']}:{entry['start_line']}" + " on another machine" * entry["remote"]
    lines = [
        " · ".join([f"[{entry['id']}] {entry['date']} {entry['heading']}".strip(), *facts, place]),
        entry["content"],
    ]
    if entry["session"] and not entry["remote"]:
        lines.append(f"Next: {paths.command()} transcript {entry['id']}")
    cli.show(arguments, entry, "\n".join(lines))


if __name__ == "__main__":
    cli.run(main)
