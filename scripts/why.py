"""Find the turns that wrote a line or a file, and the discussion just before them.

Examples:
  daybook why src/cart.py:42
  daybook why src/cart.py -k 10
"""

from _boot import cli

from daybook.api import Memory
from daybook.why import printed


def main(argv: list[str]) -> None:
    parser = cli.parser("why", __doc__)
    add = parser.add_argument
    add("target", metavar="PATH[:LINE]", help="a file, or one line of it as it is now")
    add("-k", "--top-k", type=int, default=5, metavar="N", help="how many hits (default: 5)")
    add("--chat", metavar="KEY", help="only what was said in this group or channel")
    arguments = parser.parse_args(argv)
    memory = Memory(arguments.project, chat=arguments.chat)
    hits = memory.why(arguments.target, top_k=arguments.top_k)
    cli.tell(memory.notices)
    text = "" if arguments.json else printed.listing(hits, arguments.chat, arguments.project)
    cli.show(arguments, [hit._asdict() for hit in hits], text)


if __name__ == "__main__":
    cli.run(main)
