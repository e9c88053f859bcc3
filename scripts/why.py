"""Find the turns that wrote a line or a file, and the discussion just before them.

Examples:
  daybook why src/cart.py:42
  daybook why src/cart.py -k 10
"""

from _boot import cli

from daybook.api import Memory
from daybook.search import hints
from daybook.search.excerpt import excerpt
from daybook.search.hit import REWOUND, Hit
from daybook.work.why.answer import ROLE
from daybook.work.why.evidence import BEFORE, COMMITTED, EDITED, MOVED, NEARBY, WROTE

_EXCERPT = 480  # characters
_ROLES = {
    WROTE: "wrote it",
    MOVED: "wrote it before it was moved or indented",
    EDITED: "edited the file",
    NEARBY: "wrote the lines around it",
    COMMITTED: "made the commit",
    BEFORE: "said just before",
}
_OUTSIDE = "No recorded turn wrote this. It was written outside any conversation that daybook has."
_UNSURE = "No turn is known to have written this: it may be from outside any conversation. Nearest:"


def _describe(hit: Hit) -> str:
    role = hit.flags[0].removeprefix(ROLE)
    is_guess = role in (WROTE, MOVED) and hit.match != "strong"
    remarks = [hit.date, "wrote a line like it" if is_guess else _ROLES[role], hit.author]
    if hit.branch:
        remarks.append(f"branch {hit.branch}")
    if REWOUND in hit.flags:
        remarks.append("rewound: the user took this turn back")
    words = excerpt(hit.content, "", _EXCERPT, is_turn=True)
    return f"[{hit.id}] {' · '.join(filter(None, remarks))}\n  {words}"


def _text(hits: list[Hit], chat: str | None, project: str | None) -> str:
    if not hits:
        return "No turn of this chat wrote this." if chat else _OUTSIDE
    lines = [_describe(hit) for hit in hits]
    if hits[0].match != "strong":
        lines.insert(0, _UNSURE)
    if not chat:  # there the memory tools are the next step, and not the shell
        lines.append(f"Next: {hints.command('expand', 'ID', project)}")
    return "\n".join(lines)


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
    text = "" if arguments.json else _text(hits, arguments.chat, arguments.project)
    cli.show(arguments, [hit._asdict() for hit in hits], text)


if __name__ == "__main__":
    cli.run(main)
