"""Turn what you keep asking for into skill candidates, review them, and install the ones you want.

A candidate does nothing until a person runs `skills install`.
"""

from pathlib import Path

from _boot import cli

from daybook import llm
from daybook.common import files, limits
from daybook.erase import forget
from daybook.errors import DaybookError, UsageError
from daybook.skills import (
    adding,
    candidates,
    evidence,
    install,
    mining,
    printed,
    skill_file,
    survey,
    uses,
    versions,
)
from daybook.skills.candidates import Candidate
from daybook.skills.meta import REJECTED
from daybook.store import settings
from daybook.store.store import Store

_BODY_LIMIT = 8 * limits.SKILL  # anything this long is refused, with the real limit named


def _parse(argv: list[str]) -> cli.Arguments:
    parser = cli.parser("skills", __doc__)
    action = cli.actions(parser)
    mine = action("mine", "have the configured model write and revise skills for what recurs")
    gather = action("evidence", "show what was asked, done and corrected, to write a skill from")
    gather.add_argument(
        "topic", nargs="*", metavar="TOPIC", help="a routine's name, or words of the request"
    )
    for each in (mine, gather):
        each.add_argument(
            "--min-conversations", metavar="N", help="default: the skills.min_conversations setting"
        )
    _add_arguments(action("add", "save a candidate, or a new version of one"))
    action("list", "list the candidates, and how the installed ones have fared")
    status = action("status", "show what waits, or one candidate with its evidence")
    status.add_argument("name", nargs="?", metavar="NAME")
    diff = action("diff", "show a candidate's last change")
    revert = action("revert", "go back to an earlier version")
    for each in (diff, revert):
        each.add_argument("name", metavar="NAME")
        each.add_argument(
            "revision", nargs="?", metavar="REVISION", help="one from `skills status NAME`"
        )
    action("reject", "turn down a candidate, or an update").add_argument("name", metavar="NAME")
    _install_arguments(action("install", "show a candidate, ask, and copy it to a skills folder"))
    return parser.parse_args(argv)


def _add_arguments(parser: cli.Parser) -> None:
    add = parser.add_argument
    add("--name", help="such as deploy-staging (default: the file's)")
    add("--description", help="what it does and when to use it (default: the file's)")
    add("--body-file", required=True, metavar="FILE", help="a SKILL.md or its steps; - reads stdin")
    add("--routine", default="", metavar="TOPIC", help="the evidence that it was written from")
    add("--user-only", action="store_true", help="let only the user start it, whatever it does")


def _install_arguments(parser: cli.Parser) -> None:
    parser.add_argument("name", metavar="NAME")
    parser.add_argument(
        "--path", required=True, type=Path, metavar="DIR", help="the host's skills folder"
    )
    parser.add_argument(
        "--force", action="store_true", help="replace an installed skill that was edited by hand"
    )
    cli.add_yes(parser)


def _show(arguments: cli.Arguments, store: Store, found: list[Candidate], if_none: str) -> None:
    tallies = uses.tallies(store, [each.name for each in found if each.meta.installed_paths])
    counts = {name: tally._asdict() for name, tally in tallies.items()}
    data = [each.summary() | counts.get(each.name, {}) for each in found]
    cli.show(arguments, data, printed.listing(found, tallies) if found else if_none)


def _mine(arguments: cli.Arguments, store: Store, notices: list[str]) -> None:
    changed, failed = mining.mine(store, notices)
    if changed or not failed:
        if_none = printed.NOTHING_NEW if llm.configured(store.settings) else printed.NO_MODEL
        _show(arguments, store, changed, if_none)
    if failed:
        raise DaybookError("\n".join(failed))


def _evidence(arguments: cli.Arguments, store: Store, notices: list[str]) -> None:
    topic = " ".join(arguments.topic)
    found = evidence.gather(survey.Survey(store, notices), topic)
    text = printed.to_write_from(found, topic) if topic else printed.routines(found)
    cli.show(arguments, [each._asdict() for each in found], text)


def _body(name: str) -> str:
    if name == "-":
        return files.read_input(_BODY_LIMIT)
    if not Path(name).exists():
        raise UsageError(f"{name} does not exist. Give --body-file a markdown file, or - for stdin")
    return files.read(Path(name), _BODY_LIMIT).text


def _add(arguments: cli.Arguments, store: Store, notices: list[str]) -> None:
    given = skill_file.parse(_body(arguments.body_file))
    name, description = arguments.name or given.name, arguments.description or given.description
    if not name or not description:
        raise UsageError("give --name and --description, or a file with both in its front matter")
    is_user_only = given.is_user_only or arguments.user_only
    skill = skill_file.Skill(name, description, given.body, is_user_only)
    _show(arguments, store, [adding.add(store, skill, notices, arguments.routine)], "")


def _list(arguments: cli.Arguments, store: Store, notices: list[str]) -> None:
    if_none = "There are no candidates. `daybook skills mine` looks for some."
    _show(arguments, store, candidates.every(store, notices), if_none)


def _status(arguments: cli.Arguments, store: Store, notices: list[str]) -> None:
    if not arguments.name:
        waiting = [item for item in candidates.every(store, notices) if item.waits_for_review]
        _show(arguments, store, waiting, "Nothing is waiting for review.")
        return
    candidate = candidates.get(store, arguments.name)
    log = candidates.repository(store).log(candidate.name)
    history = [revision._asdict() for revision in log]
    data = candidate.summary() | {"text": candidate.text, "history": history}
    cli.show(arguments, data, printed.whole(candidate, log))


def _diff(arguments: cli.Arguments, store: Store, _notices: list[str]) -> None:
    text = versions.diff(store, arguments.name, arguments.revision)
    cli.show(arguments, {"diff": text}, text or "No difference.")


def _revert(arguments: cli.Arguments, store: Store, _notices: list[str]) -> None:
    candidate = versions.revert(store, arguments.name, arguments.revision)
    cli.show(arguments, candidate.summary(), f"Reverted {candidate.name}.")


def _reject(arguments: cli.Arguments, store: Store, notices: list[str]) -> None:
    candidate = versions.reject(store, arguments.name)
    text = f"Rejected the update of {candidate.name}. The installed skill stays, and is followed."
    if candidate.state == REJECTED:
        text = f"Rejected {candidate.name}. It will not be proposed again."
        paths = candidate.meta.installed_paths
        notices += [f"{path} stays installed until you delete it" for path in paths]
    cli.show(arguments, candidate.summary(), text)


def _install(arguments: cli.Arguments, store: Store, _notices: list[str]) -> None:
    plan = install.prepare(store, arguments.name, arguments.path, arguments.force)
    cli.confirm(arguments, plan.shown, f"Install this as {plan.target}?")
    installed = install.install(store, plan)
    text = "\n".join([f"Installed {plan.target}.", *plan.remarks])
    cli.show(arguments, installed.summary() | {"remarks": plan.remarks}, text)


_ACTIONS = {
    "mine": _mine,
    "evidence": _evidence,
    "add": _add,
    "list": _list,
    "status": _status,
    "diff": _diff,
    "revert": _revert,
    "reject": _reject,
    "install": _install,
}


def main(argv: list[str]) -> None:
    arguments = _parse(argv)
    store = Store(arguments.project)
    store.open()
    forget.finish_pending(store)
    if least := vars(arguments).get("min_conversations"):
        key = "skills.min_conversations"
        store.settings.assign(key, settings.check(key, least))
    notices: list[str] = []
    try:
        _ACTIONS[arguments.action](arguments, store, notices)
    finally:
        cli.tell(dict.fromkeys(notices))


if __name__ == "__main__":
    cli.run(main)
