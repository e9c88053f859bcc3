"""Load past conversations of any host. Running it again adds only what is new.

With no path it takes this project's conversations from the hosts' own folders. Turns that an
earlier release captured gain the parts that it left out, unless they were edited by hand.
"""

from pathlib import Path

from _boot import cli

from daybook import consent
from daybook.capture import importer, restoring
from daybook.store import register
from daybook.store.store import Store

_SKIPPED_SHOWN = 5


def _parse(argv: list[str]) -> cli.Arguments:
    parser = cli.parser("import", __doc__)
    add = parser.add_argument
    add("paths", nargs="*", type=Path, metavar="PATH", help="transcripts or folders of them")
    add("--all", action="store_true", help="every conversation, each into the project it ran in")
    add("--restore", action="store_true", help="only bring back a lost store, and deleted entries")
    return parser.parse_args(argv)


def _notices(report: importer.Report) -> list[str]:
    notices = [f"skipped {line}" for line in report.skipped[:_SKIPPED_SHOWN]]
    if more := report.skipped[_SKIPPED_SHOWN:]:
        notices.append(f"skipped {len(more)} more; --json lists them")
    return notices + report.failed


def _describe(report: importer.Report, by_project: bool) -> str:
    lines = [f"Conversations read: {report.conversations}. Entries added: {report.added}."]
    if report.completed:
        lines[0] += f" Entries completed: {report.completed}."
    if by_project:
        lines += [f"  {count:5}  {project}" for project, count in report.projects.items()]
    if report.added:
        lines.append("Keyword search finds them now. `daybook index` adds search by meaning.")
    return "\n".join(lines)


def main(argv: list[str]) -> int:
    arguments = _parse(argv)
    store = Store(arguments.project)
    if arguments.restore:
        store.open()
        store.notices.take()  # such as that there is a backup
        restoring.restore_settings(store)
        store = Store(arguments.project)
        added = restoring.restore(store)
        cli.tell(store.notices.take())
        cli.show(arguments, {"added": added}, f"Entries restored: {added}.")
        return 0
    progress = cli.progress("importing", "conversations")
    report = importer.run(store, arguments.paths, arguments.all, progress)
    for folder in report.projects:
        filled = store if Path(folder) == store.project.folder else Store(folder, is_start=True)
        if filled.root.is_dir():
            register.add(filled)  # it may have been moved, or filled by an earlier release
    cli.tell([*store.notices.take(), *_notices(report)])
    cli.show(arguments, vars(report), _describe(report, arguments.all))
    if report.projects.get(str(store.project.folder)) and not arguments.json:
        cli.tell(filter(None, [consent.offer_newest(store, may_ask=cli.may_ask(arguments))]))
    return 1 if report.failed else 0


if __name__ == "__main__":
    cli.run(main)
