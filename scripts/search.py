"""Find entries by their words, their meaning and their dates.

Ask in the project's own words: the names, files and error text that the answer would hold.

Examples:
  daybook search "why drop Redis SessionStore ECONNRESET"
  daybook search "what did we do last week"
  daybook search "flaky test" --since 2026-03-01 --file src/cart.py
  daybook search "renovate config" --all-projects
"""

from _boot import cli

from daybook.api import Memory
from daybook.search import printed


def _parser() -> cli.Parser:
    parser = cli.parser("search", __doc__)
    add = parser.add_argument
    add("query", nargs="+", metavar="QUERY", help="a question, or a few words")
    add("-k", "--top-k", type=int, default=5, metavar="N", help="how many hits (default: 5)")
    add("--since", metavar="DATE", help="from this day on: 2026-03-20, 'last week', '3 Feb'")
    add("--until", metavar="DATE", help="up to and including this day")
    add("--wing", metavar="NAME", help="only this agent's entries")
    add("--branch", metavar="NAME", help="only what was said on this git branch")
    add("--session", metavar="ID", help="only this conversation; the start of its id is enough")
    add("--from", dest="speaker", choices=("user",), help="match and show only the user's words")
    add("--all-projects", action="store_true", help="also your other projects' memories")
    add("--chat", metavar="KEY", help="only what was said in this group or channel")
    add(
        "--file",
        metavar="PATH",
        help="only turns that edited this file or folder, or entries in it",
    )
    add("--now", metavar="TIME", help="the time that words such as 'yesterday' count from")
    add(
        "--mode",
        choices=("auto", "hybrid", "keyword", "dense"),
        help="default: the search.mode setting. `auto` adds meaning unless the keywords are sure",
    )
    add(
        "--fusion",
        choices=("context", "rrf", "weighted"),
        help="default: the search.fusion setting",
    )
    add("--rerank", action="store_true", help="read the best candidates again, closely and slowly")
    return parser


def main(argv: list[str]) -> None:
    arguments = _parser().parse_args(argv)
    memory, query = Memory(arguments.project, chat=arguments.chat), " ".join(arguments.query)
    hits = memory.search(
        query,
        arguments.top_k,
        arguments.now,
        since=arguments.since,
        until=arguments.until,
        wing=arguments.wing,
        file=arguments.file,
        mode=arguments.mode,
        fusion=arguments.fusion,
        rerank=arguments.rerank,
        branch=arguments.branch,
        session=arguments.session,
        from_user=bool(arguments.speaker),
        all_projects=arguments.all_projects,
    )
    cli.tell(memory.notices)
    lines = printed.listing(hits, memory.nearby)
    if not arguments.chat:  # there the memory tools are the next step, and not the shell
        lines += printed.next_steps(hits, arguments.project)
    cli.show(arguments, [hit._asdict() for hit in hits], "\n".join(lines))


if __name__ == "__main__":
    cli.run(main)
