"""Remove an entry, a conversation or all, and the text that came from it, for good."""

from _boot import cli

from daybook.common.text import counted, plain
from daybook.erase import forget, forget_all, forget_session
from daybook.index import refresh
from daybook.store.store import Store

_PATIENCE = 30  # seconds for which another process may hold the index


def _entry(store: Store, arguments: cli.Arguments, notices: list[str]) -> None:
    shown = refresh.using(store, notices, lambda index: forget.preview(index, arguments.id))
    cli.confirm(arguments, forget.describe(shown), "Forget this entry?")
    remains = refresh.using(
        store, notices, lambda index: forget.carry_out(index, shown), wait=_PATIENCE
    )
    cli.tell(dict.fromkeys(notices))
    cli.show(arguments, {"id": shown.id, "remains": remains}, _report(shown.id, remains))


def _conversation(store: Store, arguments: cli.Arguments, notices: list[str]) -> None:
    start = plain(arguments.session)
    shown = refresh.using(store, notices, lambda index: forget_session.preview(index, start))
    cli.confirm(arguments, forget_session.describe(shown), "Forget this whole conversation?")
    remains = refresh.using(
        store, notices, lambda index: forget_session.carry_out(index, shown), wait=_PATIENCE
    )
    cli.tell(dict.fromkeys(notices))
    what = f"the conversation {shown.session} ({counted(len(shown.entries), 'turn')})"
    data = {"session": shown.session, "ids": shown.entries, "remains": remains}
    cli.show(arguments, data, _report(what, remains))


def _everything(store: Store, arguments: cli.Arguments, notices: list[str]) -> None:
    cli.need_a_person("daybook forget --all")
    store.open()
    cli.confirm(arguments, forget_all.describe(store), "Forget all of it?")
    remains = forget_all.carry_out(store)
    cli.show(arguments, {"remains": remains}, _report("this project's private memory", remains))


def _report(what: str, remains: list[str]) -> str:
    lines = [f"Forgot {what}."]
    if remains:
        lines += ["What remains:", *(f"- {line}" for line in remains)]
    return "\n".join(lines)


def main(argv: list[str]) -> None:
    parser = cli.parser("forget", __doc__)
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("id", nargs="?", metavar="ID", help="an entry's id or a chunk_hash")
    what.add_argument("--session", metavar="S", help="a conversation's id, or the start of it")
    what.add_argument("--all", action="store_true", help="the project's whole private memory")
    cli.add_yes(parser)
    arguments = parser.parse_args(argv)
    act = _entry if arguments.session is None else _conversation
    (_everything if arguments.all else act)(Store(arguments.project), arguments, [])


if __name__ == "__main__":
    cli.run(main)
