"""Propose and review changes to the durable notes, PROJECT.md and USER.md.

A proposal changes nothing until a person accepts it. The notes can also be edited by hand.
"""

from _boot import cli

from daybook.errors import DaybookError
from daybook.notes import proposals, review
from daybook.store.store import Store


def _parse(argv: list[str]) -> cli.Arguments:
    parser = cli.parser("notes", __doc__)
    action = cli.actions(parser)
    propose = action("propose", "write a proposal, from the journals or from the given lines")
    propose.add_argument(
        "--add",
        action="append",
        default=[],
        metavar="LINE",
        help="a new line that ends with [ENTRY_ID]",
    )
    propose.add_argument(
        "--remove",
        action="append",
        default=[],
        metavar="LINE",
        help="a present line, word for word",
    )
    show, accept = (
        action("diff", "show what is waiting"),
        action("accept", "show what is waiting, ask, and apply it"),
    )
    cli.add_yes(accept)
    for each in (propose, show, accept, action("reject", "drop what is waiting")):
        each.add_argument(
            "--note",
            choices=proposals.NOTES,
            help="only this note; given lines go to PROJECT.md by default",
        )
    action("log", "list the notes' history")
    action("revert", "undo one change").add_argument(
        "revision", nargs="?", metavar="REVISION", help="default: the last"
    )
    return parser.parse_args(argv)


def main(argv: list[str]) -> None:
    arguments = _parse(argv)
    store = Store(arguments.project)
    if arguments.action == "log":
        log = review.log(store)
        cli.show(
            arguments,
            [item._asdict() for item in log],
            "\n".join(map(" ".join, log)) or "The notes have no history yet.",
        )
        return
    if arguments.action == "revert":
        undone = review.revert(store, arguments.revision)
        cli.show(arguments, undone._asdict(), f"Reverted {undone.commit}: {undone.message}.")
        return
    if arguments.action == "propose":
        notices: list[str] = []
        if arguments.add or arguments.remove:
            proposals.propose_lines(
                store, arguments.note or "PROJECT.md", arguments.add, arguments.remove
            )
        else:
            proposals.propose(store, notices)
        cli.tell(notices)
    waiting = {
        note: change
        for note, change in proposals.pending(store).items()
        if arguments.note in (None, note)
    }
    data = {note: change._asdict() for note, change in waiting.items()}
    if arguments.action in ("propose", "diff"):
        text = f"{review.describe(store, waiting)}\n\nNext: `daybook notes accept` or `daybook notes reject`"
        cli.show(arguments, data, text if waiting else "No proposal is waiting.")
    elif not waiting:
        raise DaybookError("no proposal is waiting. `daybook notes propose` writes one")
    elif arguments.action == "accept":
        cli.confirm(arguments, review.describe(store, waiting), "Apply this?")
        review.accept(store, waiting)
        cli.show(
            arguments, data, f"Updated {' and '.join(waiting)}. `daybook notes revert` undoes it."
        )
    else:
        cli.show(
            arguments,
            data,
            f"Rejected the proposal for {' and '.join(proposals.reject(store, list(waiting)))}.",
        )


if __name__ == "__main__":
    cli.run(main)
