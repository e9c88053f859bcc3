"""Add a cited summary of a period to today's journal. Nothing is deleted."""

from datetime import date

from _boot import cli

from daybook.arguments import between
from daybook.erase import forget
from daybook.notes.compact import compact
from daybook.store.store import Store


def main(argv: list[str]) -> None:
    parser = cli.parser("compact", __doc__)
    parser.add_argument(
        "--since", metavar="DATE", help="the first day (default: the first entry's)"
    )
    parser.add_argument("--until", metavar="DATE", help="the last day (default: today)")
    arguments = parser.parse_args(argv)
    period = between(arguments.since, arguments.until, date.today())
    store = Store(arguments.project)
    forget.finish_pending(store)
    notices: list[str] = []
    entry_id, text = compact(store, period, notices)
    cli.tell(notices)
    cli.show(arguments, {"id": entry_id, "content": text}, f"{text}\n\nSaved as {entry_id}.")


if __name__ == "__main__":
    cli.run(main)
