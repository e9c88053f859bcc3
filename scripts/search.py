"""Find entries by their words, their meaning and their dates.

Examples:
  daybook search "why did we drop Redis?"
  daybook search "what did we do last week"
  daybook search "flaky test" --since 2026-03-01 --file src/cart.py
"""

from collections.abc import Iterator

from _boot import cli

from daybook.common import paths
from daybook.memory import Memory
from daybook.recall.excerpt import excerpt
from daybook.recall.hit import BRANCH, CUT, FILE_GONE, GLOBAL, REMOTE, REWOUND, Hit
from daybook.store.bullets import as_note

_EXCERPT = 360  # characters


def _values(hit: Hit, flag: str) -> list[str]:
    return [each.removeprefix(flag) for each in hit.flags if each.startswith(flag)]


def _remarks(hit: Hit) -> Iterator[str]:
    yield hit.match
    if GLOBAL in hit.flags:
        yield "global"
    if hit.author:
        yield hit.author
    if hit.wing not in ("", hit.author):
        yield f"wing {hit.wing}"
    if not hit.session:
        yield f"{hit.source}:{hit.start_line}"
    if hit.superseded_by:
        yield f"superseded by {hit.superseded_by}"
    if REWOUND in hit.flags:
        yield "rewound: the user took this turn back"
    if CUT in hit.flags:
        yield f"cut from the journal: expand {hit.chunk_hash} for this passage"
    if REMOTE in hit.flags:
        yield "remote"
    yield from (f"branch {name}" for name in _values(hit, BRANCH))
    gone = _values(hit, FILE_GONE)
    if len(gone) > 1:
        yield f"file gone: {gone[0]} and {len(gone) - 1} more"
    elif gone:
        yield f"file gone: {gone[0]}"


def describe(hit: Hit, query: str) -> str:
    words = excerpt(hit.content, query, _EXCERPT, is_turn=bool(hit.session))
    if hit.heading and not hit.session and not hit.heading[:2].isdecimal():
        words = as_note(f"{hit.heading}: {words}")
    return f"[{hit.id}] {hit.date} · {' · '.join(_remarks(hit))}\n  {words}"


def _text(hits: list[Hit], query: str, arguments: cli.Arguments) -> str:
    if not hits:
        return "No strong match. Nothing was found."
    lines = [describe(hit, query) for hit in hits]
    if not any(hit.match == "strong" for hit in hits):
        lines.insert(0, "No strong match. The nearest entries may be unrelated:")
    if not arguments.chat:  # there the memory tools are the next step, and not the shell
        lines.append(f"Next: {paths.command()} expand ID")
    return "\n".join(lines)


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
    )
    cli.tell(memory.notices)
    text = "" if arguments.json else _text(hits, query, arguments)
    cli.show(arguments, [hit._asdict() for hit in hits], text)


if __name__ == "__main__":
    cli.run(main)
