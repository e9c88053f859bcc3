"""Turn repeated workflows into skill candidates, review them, and install the ones you want.

A candidate does nothing until a person runs `skills install`.
"""

import sys
from pathlib import Path

from _boot import cli

from daybook.common import files, limits
from daybook.distil import candidates, mining
from daybook.distil.candidates import Candidate
from daybook.errors import UsageError
from daybook.store import config
from daybook.store.store import Store


def _parse(argv: list[str]) -> cli.Arguments:
    parser = cli.parser("skills", __doc__)
    action = cli.actions(parser)
    mine = action("mine", "find workflows that recur in the captured conversations")
    mine.add_argument(
        "--min-conversations", metavar="N", help="default: the skills.min_conversations setting"
    )
    add = action("add", "save a candidate, or a new version of one")
    add.add_argument(
        "--name", required=True, help="in lower case with hyphens, such as deploy-staging"
    )
    add.add_argument("--description", required=True, help="what it does and when to use it")
    add.add_argument(
        "--body-file", required=True, metavar="FILE", help="the steps, in markdown; - reads stdin"
    )
    action("list", "list the candidates")
    action("status", "show what waits, or one candidate with its evidence").add_argument(
        "name", nargs="?", metavar="NAME"
    )
    for name, text in (
        ("diff", "show a candidate's last change"),
        ("revert", "go back to an earlier version"),
    ):
        each = action(name, text)
        each.add_argument("name", metavar="NAME")
        each.add_argument(
            "revision", nargs="?", metavar="REVISION", help="one from `skills status NAME`"
        )
    action("reject", "turn a candidate down for good").add_argument("name", metavar="NAME")
    install = action("install", "show a candidate, ask, and copy it to a skills folder")
    install.add_argument("name", metavar="NAME")
    install.add_argument(
        "--path",
        required=True,
        type=Path,
        metavar="DIR",
        help="the skills folder, such as .claude/skills",
    )
    install.add_argument(
        "--force", action="store_true", help="replace an installed skill that was edited by hand"
    )
    cli.add_yes(install)
    return parser.parse_args(argv)


def _show(arguments: cli.Arguments, found: list[Candidate], empty: str) -> None:
    data = [item.summary() for item in found]
    seen = [
        f", seen in {item['occurrences']} conversations" if item["occurrences"] else ""
        for item in data
    ]
    lines = [
        f"{item['name']} ({item['state']}{count})\n  {item['description']}"
        for item, count in zip(data, seen, strict=True)
    ]
    hint = "Next: `daybook skills status NAME`, then `skills install NAME --path DIR` or `skills reject NAME`"
    cli.show(arguments, data, "\n".join([*lines, hint]) if found else empty)


def _body(name: str) -> str:
    if name == "-":
        return files.decode(sys.stdin.buffer.read(8 * limits.SKILL), "the input").text
    if not Path(name).exists():
        raise UsageError(f"{name} does not exist. Give --body-file a markdown file, or - for stdin")
    return files.read(Path(name), 8 * limits.SKILL).text


def _run(arguments: cli.Arguments, store: Store, notices: list[str]) -> None:
    action, name = arguments.action, getattr(arguments, "name", "")
    if action == "mine":
        least = arguments.min_conversations and config.check(
            "skills.min_conversations", arguments.min_conversations
        )
        _show(arguments, mining.mine(store, notices, least), "No new workflow recurs.")
    elif action == "add":
        _show(
            arguments,
            [
                candidates.add(
                    store, name, arguments.description, _body(arguments.body_file), notices
                )
            ],
            "",
        )
    elif action == "list":
        _show(
            arguments,
            candidates.every(store, notices),
            "There are no candidates. `daybook skills mine` looks for some.",
        )
    elif action == "status" and not name:
        waiting = [
            item
            for item in candidates.every(store, notices)
            if item.state in ("candidate", "update pending")
        ]
        _show(arguments, waiting, "Nothing is waiting for review.")
    elif action == "status":
        candidate, log = candidates.get(store, name), candidates.repository(store).log(name)
        data = candidate.summary() | {
            "text": candidate.text,
            "history": [item._asdict() for item in log],
        }
        entries = " ".join(candidate.meta.get("sources", [])) or "none"
        facts = [f"State: {candidate.state}", f"Entries: {entries}", "History:"]
        cli.show(
            arguments,
            data,
            "\n".join([candidate.text, *facts, *(f"  {' '.join(item)}" for item in log)]),
        )
    elif action == "diff":
        text = candidates.diff(store, name, arguments.revision)
        cli.show(arguments, {"diff": text}, text or "No difference.")
    elif action == "revert":
        cli.show(
            arguments,
            candidates.revert(store, name, arguments.revision).summary(),
            f"Reverted {name}.",
        )
    elif action == "reject":
        data = candidates.reject(store, name).summary()
        notices += [
            f"{path} stays installed until you delete it" for path in data["installed_paths"]
        ]
        cli.show(arguments, data, f"Rejected {name}. It will not be proposed again.")
    else:
        from daybook.distil import install

        candidate, target, shown = install.prepare(store, name, arguments.path, arguments.force)
        cli.confirm(arguments, shown, f"Install this as {target}?")
        cli.show(
            arguments, install.install(store, candidate, target).summary(), f"Installed {target}."
        )


def main(argv: list[str]) -> None:
    arguments = _parse(argv)
    notices: list[str] = []
    _run(arguments, Store(arguments.project), notices)
    cli.tell(dict.fromkeys(notices))


if __name__ == "__main__":
    cli.run(main)
