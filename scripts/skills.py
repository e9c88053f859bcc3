"""Turn what you keep asking for into skill candidates, review them, and install the ones you want.

A candidate does nothing until a person runs `skills install`.
"""

from pathlib import Path

from _boot import cli

from daybook.common import files, limits
from daybook.erase import forget
from daybook.errors import UsageError
from daybook.skills import adding, candidates, evidence, install, mining, printed, versions
from daybook.skills.candidates import Candidate
from daybook.store import settings
from daybook.store.store import Store

_BODY_LIMIT = 8 * limits.SKILL  # anything this long is refused, with the real limit named


def _parse(argv: list[str]) -> cli.Arguments:
    parser = cli.parser("skills", __doc__)
    action = cli.actions(parser)
    mine = action("mine", "propose skills for requests that recur, and revisions of installed ones")
    gather = action("evidence", "show what was asked, done and corrected, to write a skill from")
    gather.add_argument(
        "topic", nargs="*", metavar="TOPIC", help="a candidate's name, or words of the request"
    )
    for each in (mine, gather):
        each.add_argument(
            "--min-conversations", metavar="N", help="default: the skills.min_conversations setting"
        )
    _add_arguments(action("add", "save a candidate, or a new version of one"))
    action("list", "list the candidates")
    status = action("status", "show what waits, or one candidate with its evidence")
    status.add_argument("name", nargs="?", metavar="NAME")
    diff = action("diff", "show a candidate's last change")
    revert = action("revert", "go back to an earlier version")
    for each in (diff, revert):
        each.add_argument("name", metavar="NAME")
        each.add_argument(
            "revision", nargs="?", metavar="REVISION", help="one from `skills status NAME`"
        )
    action("reject", "turn a candidate down for good").add_argument("name", metavar="NAME")
    _install_arguments(action("install", "show a candidate, ask, and copy it to a skills folder"))
    return parser.parse_args(argv)


def _add_arguments(parser: cli.Parser) -> None:
    parser.add_argument(
        "--name", required=True, help="in lower case with hyphens, such as deploy-staging"
    )
    parser.add_argument("--description", required=True, help="what it does and when to use it")
    parser.add_argument(
        "--body-file", required=True, metavar="FILE", help="the steps, in markdown; - reads stdin"
    )
    parser.add_argument(
        "--user-only", action="store_true", help="let only the user start it, whatever it does"
    )


def _install_arguments(parser: cli.Parser) -> None:
    parser.add_argument("name", metavar="NAME")
    parser.add_argument(
        "--path", required=True, type=Path, metavar="DIR", help="the host's skills folder"
    )
    parser.add_argument(
        "--force", action="store_true", help="replace an installed skill that was edited by hand"
    )
    cli.add_yes(parser)


def _show(arguments: cli.Arguments, found: list[Candidate], if_none: str = "") -> None:
    text = printed.listing(found) if found else if_none
    cli.show(arguments, [candidate.summary() for candidate in found], text)


def _take_least(arguments: cli.Arguments, store: Store) -> None:
    if arguments.min_conversations:
        key = "skills.min_conversations"
        store.settings.assign(key, settings.check(key, arguments.min_conversations))


def _mine(arguments: cli.Arguments, store: Store, notices: list[str]) -> None:
    _take_least(arguments, store)
    if_none = "Nothing new is worth a skill. `daybook skills evidence` shows what was passed over."
    _show(arguments, mining.mine(store, notices), if_none)


def _evidence(arguments: cli.Arguments, store: Store, notices: list[str]) -> None:
    _take_least(arguments, store)
    topic = " ".join(arguments.topic)
    found = evidence.gather(store, topic, notices)
    if found:
        text = evidence.shown(found, bool(topic))
    elif topic:
        text = "No request has these words. Try the user's own, or `daybook search`."
    else:
        text = "No request recurs. `daybook skills evidence WORDS` shows one that was made once."
    cli.show(arguments, [each._asdict() for each in found], text)


def _body(name: str) -> str:
    if name == "-":
        return files.read_input(_BODY_LIMIT)
    if not Path(name).exists():
        raise UsageError(f"{name} does not exist. Give --body-file a markdown file, or - for stdin")
    return files.read(Path(name), _BODY_LIMIT).text


def _add(arguments: cli.Arguments, store: Store, notices: list[str]) -> None:
    body = _body(arguments.body_file)
    name, description = arguments.name, arguments.description
    _show(arguments, [adding.add(store, name, description, body, notices, arguments.user_only)])


def _list(arguments: cli.Arguments, store: Store, notices: list[str]) -> None:
    if_none = "There are no candidates. `daybook skills mine` looks for some."
    _show(arguments, candidates.every(store, notices), if_none)


def _status(arguments: cli.Arguments, store: Store, notices: list[str]) -> None:
    if not arguments.name:
        waiting = [item for item in candidates.every(store, notices) if item.waits_for_review]
        _show(arguments, waiting, "Nothing is waiting for review.")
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
    candidate = candidates.reject(store, arguments.name)
    for path in candidate.meta.installed_paths:
        notices.append(f"{path} stays installed until you delete it")
    text = f"Rejected {candidate.name}. It will not be proposed again."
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
    notices: list[str] = []
    _ACTIONS[arguments.action](arguments, store, notices)
    cli.tell(dict.fromkeys(notices))


if __name__ == "__main__":
    cli.run(main)
