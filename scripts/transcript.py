"""Show the conversation behind an entry, with its commands and their results."""

from _boot import cli

from daybook.api import Memory


def main(argv: list[str]) -> None:
    parser = cli.parser("transcript", __doc__)
    parser.add_argument(
        "target", metavar="ID|PATH", help="an entry's id, a session's id or a host's transcript"
    )
    parser.add_argument("--turn", metavar="ID", help="this turn (default: the entry's own)")
    parser.add_argument(
        "--context", type=int, default=0, metavar="N", help="also N turns before it and after it"
    )
    parser.add_argument(
        "--query", metavar="TEXT", help="the passages of the whole conversation that match"
    )
    parser.add_argument(
        "--confined",
        action="store_true",
        help="from a host's file, only this project's conversations",
    )
    parser.add_argument("--chat", metavar="KEY", help="only what was said in this group or channel")
    arguments = parser.parse_args(argv)
    memory = Memory(arguments.project, chat=arguments.chat)
    found = memory.transcript(
        arguments.target,
        turn=arguments.turn,
        context=arguments.context,
        query=arguments.query,
        confined=arguments.confined,
    )
    cli.show(arguments, found, found["text"])
    cli.tell(memory.notices)


if __name__ == "__main__":
    cli.run(main)
