"""Load past conversations of any host. Running it again adds only what is new.

With no path it takes this project's conversations from the hosts' own folders.
"""

from pathlib import Path

from _boot import cli

from daybook.capture import importer, writer
from daybook.store.store import Store


def main(argv: list[str]) -> int:
    parser = cli.parser("import", __doc__)
    parser.add_argument(
        "paths",
        nargs="*",
        type=Path,
        metavar="PATH",
        help="transcripts or folders, for this project",
    )
    parser.add_argument(
        "--all",
        action="store_true",
        help="every conversation, each into the project that it ran in",
    )
    parser.add_argument(
        "--restore", action="store_true", help="only bring deleted turns back from their copies"
    )
    arguments = parser.parse_args(argv)
    if arguments.restore:
        added = writer.restore(Store(arguments.project))
        cli.show(arguments, {"added": added}, f"Entries restored: {added}.")
        return 0
    report = importer.run(
        Store(arguments.project),
        arguments.paths,
        arguments.all,
        cli.progress("importing", "conversations"),
    )
    more = [f"skipped {len(report.skipped) - 5} more; --json lists them"] * (
        len(report.skipped) > 5
    )
    cli.tell([*(f"skipped {line}" for line in report.skipped[:5]), *more, *report.failed])
    lines = [f"Conversations read: {report.conversations}. Entries added: {report.added}."]
    lines += [
        f"  {count:5}  {project}" for project, count in report.projects.items() if arguments.all
    ]
    lines += ["Keyword search finds them now. `daybook index` adds search by meaning."] * bool(
        report.added
    )
    cli.show(arguments, vars(report), "\n".join(lines))
    return int(bool(report.failed))


if __name__ == "__main__":
    cli.run(main)
