"""Propose and review changes to the durable notes, PROJECT.md and USER.md.

A proposal changes nothing until a person accepts it. The notes can also be edited by hand.
"""

from _boot import cli

from daybook.common.text import counted
from daybook.erase import forget
from daybook.errors import DaybookError, UsageError
from daybook.notes import proposals, review
from daybook.store import proposed
from daybook.store.proposed import Line
from daybook.store.store import Store


def _parse(argv: list[str]) -> cli.Arguments:
    parser = cli.parser("notes", __doc__)
    action = cli.actions(parser)
    propose = action("propose", "write a proposal, from the journals or from the given lines")
    for flag, text in (
        ("--add", "a new line that ends with [ENTRY_ID]"),
        ("--remove", "a present line, word for word"),
    ):
        propose.add_argument(flag, action="append", default=[], metavar="LINE", help=text)
    diff = action("diff", "show what is waiting")
    accept = action("accept", "show what is waiting, ask, and apply it")
    cli.add_yes(accept)
    reject = action("reject", "drop what is waiting")
    for each in (accept, reject):
        text = "only these lines, by the ids that `diff` shows; default: all"
        each.add_argument("ids", nargs="*", metavar="ID", help=text)
    for each in (propose, diff, accept, reject):
        text = "only this note; given lines go to PROJECT.md by default"
        each.add_argument("--note", choices=proposed.NOTES, help=text)
    action("log", "list the notes' history")
    revert = action("revert", "undo one change")
    revert.add_argument("revision", nargs="?", metavar="REVISION", help="default: the last")
    return parser.parse_args(argv)


def _waiting(arguments: cli.Arguments, store: Store) -> list[Line]:
    return [line for line in proposals.current(store) if arguments.note in (None, line.note)]


def _to_decide(arguments: cli.Arguments, store: Store) -> list[Line]:
    waiting = _waiting(arguments, store)
    if not waiting:
        raise DaybookError("no proposal is waiting. `daybook notes propose` writes one")
    known = {line.id for line in waiting}
    if unknown := [name for name in arguments.ids if name not in known]:
        raise UsageError(f"no line {unknown[0]!r} is waiting. `daybook notes diff` shows the ids")
    return [line for line in waiting if not arguments.ids or line.id in arguments.ids]


def _show(arguments: cli.Arguments, lines: list[Line], text: str) -> None:
    data = {}
    for note, change in proposals.changes(lines).items():
        own = [line for line in lines if line.note == note]
        each = [{"id": line.id, "add": line.add, "remove": line.remove} for line in own]
        data[note] = change._asdict() | {"lines": each}
    cli.show(arguments, data, text)


def _notes_of(lines: list[Line]) -> str:
    return " and ".join(proposals.changes(lines))


def _propose(arguments: cli.Arguments, store: Store) -> None:
    if arguments.add or arguments.remove:
        note = arguments.note or proposed.PROJECT
        proposals.propose_lines(store, note, arguments.add, arguments.remove)
    else:
        notices: list[str] = []
        proposals.propose(store, notices)
        cli.tell(notices)
    _diff(arguments, store)


def _diff(arguments: cli.Arguments, store: Store) -> None:
    waiting = _waiting(arguments, store)
    text = "No proposal is waiting."
    if waiting:
        hint = "Next: `daybook notes accept [ID...]` or `daybook notes reject [ID...]`"
        text = f"{review.describe(store, waiting)}\n\n{hint}"
    _show(arguments, waiting, text)


def _accept(arguments: cli.Arguments, store: Store) -> None:
    waiting = _to_decide(arguments, store)
    cli.confirm(arguments, review.describe(store, waiting), "Apply this?")
    review.accept(store, waiting)
    _show(arguments, waiting, f"Updated {_notes_of(waiting)}. `daybook notes revert` undoes it.")


def _reject(arguments: cli.Arguments, store: Store) -> None:
    waiting = _to_decide(arguments, store)
    proposals.reject(store, waiting)
    _show(arguments, waiting, f"Rejected {counted(len(waiting), 'line')} for {_notes_of(waiting)}.")


def _log(arguments: cli.Arguments, store: Store) -> None:
    log = review.log(store)
    text = "\n".join(" ".join(revision) for revision in log) or "The notes have no history yet."
    cli.show(arguments, [revision._asdict() for revision in log], text)


def _revert(arguments: cli.Arguments, store: Store) -> None:
    undone = review.revert(store, arguments.revision)
    cli.show(arguments, undone._asdict(), f"Reverted {undone.commit}: {undone.message}.")


_ACTIONS = {
    "propose": _propose,
    "diff": _diff,
    "accept": _accept,
    "reject": _reject,
    "log": _log,
    "revert": _revert,
}


def main(argv: list[str]) -> None:
    arguments = _parse(argv)
    store = Store(arguments.project)
    store.open()
    forget.finish_pending(store)
    _ACTIONS[arguments.action](arguments, store)


if __name__ == "__main__":
    cli.run(main)
