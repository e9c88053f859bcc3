"""List conversations, newest first, or report a day's work.

Examples:
  daybook log --branch fix/export
  daybook log --open                          what is unfinished, on all branches
  daybook log --standup                       the last working day, ready to paste
  daybook log --standup --since "last week"
"""

from _boot import cli

from daybook.api import Memory
from daybook.work.log import describe


def _parser() -> cli.Parser:
    parser = cli.parser("log", __doc__)
    add = parser.add_argument
    add("--branch", metavar="NAME", help="only conversations on this branch")
    add("--since", metavar="DATE", help="from this day on: 2026-03-20, 'last week', '3 Feb'")
    add("--until", metavar="DATE", help="up to and including this day")
    add("--file", metavar="PATH", help="only conversations that edited this file or folder")
    add("-k", "--top-k", type=int, metavar="N", help="how many (default: 10, or all since a day)")
    kind = parser.add_mutually_exclusive_group().add_argument
    kind("--open", action="store_true", help="only those that left work which is still open")
    kind("--standup", action="store_true", help="by piece of work: why, what is done, what is open")
    add("--now", metavar="TIME", help="the time that words such as 'yesterday' count from")
    add("--chat", metavar="KEY", help="only what was said in this group or channel")
    return parser


def main(argv: list[str]) -> None:
    arguments = _parser().parse_args(argv)
    memory = Memory(arguments.project, chat=arguments.chat)
    wanted = {key: getattr(arguments, key) for key in ("branch", "since", "until", "file", "now")}
    if arguments.standup:
        report = memory.standup(**wanted)
        cli.show(arguments, report, report["text"])
    else:
        found = memory.log(arguments.top_k, open=arguments.open, **wanted)
        nothing = "No open work is recorded." if arguments.open else "No conversation was found."
        cli.show(arguments, found, "\n".join(map(describe, found)) or nothing)
    cli.tell(memory.notices)


if __name__ == "__main__":
    cli.run(main)
