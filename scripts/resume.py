"""Print the brief for a piece of work: its goal, and what is decided, done and left.

Examples:
  daybook resume                    the current branch's
  daybook resume "the CSV export"   a topic, a branch or a conversation's id
"""

from _boot import cli

from daybook.api import Memory


def main(argv: list[str]) -> None:
    parser = cli.parser("resume", __doc__)
    add = parser.add_argument
    add("query", nargs="*", metavar="QUERY", help="a topic, a branch or a conversation's id")
    add("--branch", metavar="NAME", help="the work on this branch")
    add("--session", metavar="ID", help="this conversation; the start of its id is enough")
    add("--chat", metavar="KEY", help="only what was said in this group or channel")
    arguments = parser.parse_args(argv)
    memory = Memory(arguments.project, chat=arguments.chat)
    query = " ".join(arguments.query)
    brief = memory.resume(query, branch=arguments.branch, session=arguments.session)
    cli.tell(memory.notices)
    cli.show(arguments, brief, brief["text"])


if __name__ == "__main__":
    cli.run(main)
