"""Find entries by their words, their meaning and their dates.

Examples:
  daybook search "why did we drop Redis?"
  daybook search "what did we do last week"
  daybook search "flaky test" --since 2026-03-01 --file src/cart.py
"""

from _boot import cli

from daybook.common import paths
from daybook.memory import Hit, Memory
from daybook.recall.excerpt import excerpt


def describe(hit: Hit, query: str) -> str:
    gone = [flag.removeprefix("file-gone:") for flag in hit.flags if flag.startswith("file-gone:")]
    notes = [hit.match, hit.author, f"wing {hit.wing}" * (hit.wing not in ("", hit.author))]
    notes += [
        f"{hit.source}:{hit.start_line}" * (not hit.session),
        f"superseded by {hit.superseded_by}" * bool(hit.superseded_by),
    ]
    notes += [
        flag.replace(":", " ", 1) for flag in hit.flags if flag.startswith(("branch:", "remote"))
    ]
    notes += (
        [f"file gone: {gone[0]}" + f" and {len(gone) - 1} more" * (len(gone) > 1)] if gone else []
    )
    title = (
        "" if hit.session or hit.heading[:2].isdecimal() or not hit.heading else f"{hit.heading}: "
    )
    return f"[{hit.id}] {hit.date} · {' · '.join(filter(None, notes))}\n  {title}{excerpt(hit.content, query, 360)}"


def main(argv: list[str]) -> None:
    parser = cli.parser("search", __doc__)
    parser.add_argument("query", nargs="+", metavar="QUERY", help="a question, or a few words")
    parser.add_argument(
        "-k", "--top-k", type=int, default=5, metavar="N", help="how many hits (default: 5)"
    )
    parser.add_argument(
        "--since", metavar="DATE", help="from this day on: 2026-03-20, 'last week', '3 Feb'"
    )
    parser.add_argument("--until", metavar="DATE", help="up to and including this day")
    parser.add_argument("--wing", metavar="NAME", help="only this agent's entries")
    parser.add_argument(
        "--file",
        metavar="PATH",
        help="only turns that edited this file or folder, or entries in it",
    )
    parser.add_argument(
        "--now", metavar="TIME", help="the time that words such as 'yesterday' count from"
    )
    parser.add_argument(
        "--mode", choices=("hybrid", "keyword", "dense"), default="hybrid", help="default: hybrid"
    )
    parser.add_argument(
        "--fusion",
        choices=("context", "rrf", "weighted"),
        help="default: the search.fusion setting",
    )
    parser.add_argument(
        "--rerank",
        action="store_true",
        help="read the best candidates again, more closely and slowly",
    )
    arguments = parser.parse_args(argv)
    options = {
        name: getattr(arguments, name)
        for name in ("since", "until", "wing", "file", "mode", "fusion", "rerank")
    }
    memory, query = Memory(arguments.project), " ".join(arguments.query)
    hits = memory.search(query, arguments.top_k, arguments.now, **options)
    cli.tell(memory.notices)
    lines = [] if arguments.json else [describe(hit, query) for hit in hits]
    if not any(hit.match == "strong" for hit in hits):
        lines.insert(
            0,
            "No strong match. "
            + ("The nearest entries may be unrelated:" if hits else "Nothing was found."),
        )
    lines += [f"Next: {paths.command()} expand ID"] * bool(hits)
    cli.show(arguments, [hit._asdict() for hit in hits], "\n".join(lines))


if __name__ == "__main__":
    cli.run(main)
