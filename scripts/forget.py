"""Remove an entry, and the lines of summaries that came from it, for good."""

from _boot import cli

from daybook.index import refresh
from daybook.notes import forget
from daybook.store.store import Store

_PATIENCE = 30  # seconds for which another process may hold the index


def main(argv: list[str]) -> None:
    parser = cli.parser("forget", __doc__)
    parser.add_argument("id", metavar="ID", help="an entry's id or a chunk_hash")
    cli.add_yes(parser)
    arguments = parser.parse_args(argv)
    store = Store(arguments.project)
    notices: list[str] = []
    shown = refresh.using(store, notices, lambda index: forget.preview(index, arguments.id))
    cli.confirm(arguments, forget.describe(shown), "Forget this entry?")
    remains = refresh.using(
        store, notices, lambda index: forget.carry_out(index, shown), wait=_PATIENCE
    )
    cli.tell(dict.fromkeys(notices))
    lines = [f"Forgot {shown.id}."]
    if remains:
        lines += ["What remains:", *(f"- {line}" for line in remains)]
    cli.show(arguments, {"id": shown.id, "remains": remains}, "\n".join(lines))


if __name__ == "__main__":
    cli.run(main)
