"""Read and change settings.

Scopes: `user` is for all your projects. `local` is yours, for this project alone. `project` is
the store's config.toml, which a team can commit, and which takes only harmless settings.
"""

import json
from pathlib import Path

from _boot import cli

from daybook.errors import UsageError
from daybook.store import config, settings
from daybook.store.settings import Value
from daybook.store.store import Store

_SCOPES = ("user", "local", "project")
_PROJECT_FILE = "config.toml"
_FOR_THE_PROJECT = ("enabled", "share", "sources", "search.all_projects")
_PERSONAL = ("enabled", "search.all_projects")  # not for one user to decide for a team
_ADVICE = {
    "share": "git now sees this project's journals, past ones too. Read them before you commit",
    "dir": "memories in the earlier store were not moved. Copy its folders over to keep them",
    "embedding.model": "run `daybook index` to download the model and embed with it",
    "milvus.team": "from now on each search publishes this project's entries to the Milvus server",
}


def _parse(argv: list[str]) -> cli.Arguments:
    parser = cli.parser("config", __doc__)
    action = cli.actions(parser)
    action("list", "show every setting and where it comes from")
    action("get", "show one setting").add_argument("key", metavar="KEY")
    setter = action("set", "change one setting")
    unsetter = action("unset", "remove your value for one setting")
    for each in (setter, unsetter):
        each.add_argument("key", metavar="KEY")
        each.add_argument(
            "--scope", choices=_SCOPES, help="default: the one that suits the setting"
        )
    setter.add_argument(
        "value", metavar="VALUE", help="for a list, values with commas between them"
    )
    return parser.parse_args(argv)


def _suitable_scope(store: Store, key: str) -> str:
    """One in which a change takes effect, and reaches no further than the setting should."""
    origin = store.config.origins[key]
    if origin == "local" or key in settings.PER_PROJECT:
        return "local"
    if key in _FOR_THE_PROJECT and store.sharing.is_put_aside(_PROJECT_FILE):
        return "local"
    if origin == "project":
        return "project"
    if key in (*_PERSONAL, "share") and origin == "user":
        return "local"
    if key in _PERSONAL and store.settings.share:  # the project's file is the whole team's
        return "local"
    return "project" if key in _FOR_THE_PROJECT else "user"


def _save(store: Store, key: str, value: Value | None, scope: str) -> Path:
    """Returns the file that was changed."""
    if scope != "project":
        table = ("projects", str(store.project.folder)) if scope == "local" else ()
        config.save(config.user_file(), key, value, table)
        return config.user_file()
    store.sharing.check_at_hand(_PROJECT_FILE)
    path = store.folder.path(_PROJECT_FILE)
    with store.writing():
        config.save(path, key, value)
        store.mirror.keep(_PROJECT_FILE)
    return path


def _redact(arguments: cli.Arguments, store: Store) -> None:
    """Before git can see anything. With no terminal nobody is asked, so that scripts go on."""
    from daybook.notes import forget, redacting, secrets  # heavy, and no other action needs them

    forget.finish_pending(store)
    survey = secrets.survey(store)
    if survey.findings:
        arguments.yes = not cli.has_terminal()
        cli.confirm(arguments, redacting.describe(survey), "Remove them, and then share?")
    notices: list[str] = []
    remains = redacting.remove(store, survey, notices)
    if survey.findings:
        notices.append("removed those secrets")
    cli.tell([*notices, *remains])


def _follow_share(store: Store, is_redacted: bool) -> None:
    """Bring what git sees in line with the setting, at whichever scope that has changed."""
    store.open()
    if store.exists:
        with store.writing():
            if is_redacted:
                store.sharing.start()


def _set(arguments: cli.Arguments, store: Store) -> None:
    from daybook.redaction import redact  # slow to import, and no other action needs it

    key = arguments.key
    value = settings.check(key, arguments.value)
    scope = arguments.scope or _suitable_scope(store, key)
    config.check_scope(key, scope)
    if isinstance(value, str) and redact(value) != value:
        fix = "Put it in the variable that *_env names"
        raise UsageError(f"that looks like a secret, and settings never hold one. {fix}")
    starts_sharing = key == "share" and value is True
    if starts_sharing:
        _redact(arguments, store)
    path = _save(store, key, value, scope)
    store = Store(arguments.project)
    if key == "share":
        _follow_share(store, is_redacted=starts_sharing)
    now = store.config
    in_force = now.settings.by_key()[key]
    if in_force != value:
        cli.tell([f"saved, but the {now.origins[key]} value {in_force!r} overrides it here"])
    elif value and key in _ADVICE:
        cli.tell([_ADVICE[key]])
    cli.show(arguments, {key: in_force}, f"Set {key} in {path}.")


def _unset(arguments: cli.Arguments, store: Store) -> None:
    key = arguments.key
    settings.check_key(key)
    origin = store.config.origins[key]
    scope = arguments.scope or (origin if origin in _SCOPES else _suitable_scope(store, key))
    config.check_scope(key, scope)
    path = _save(store, key, None, scope)
    store = Store(arguments.project)
    if key == "share":
        _follow_share(store, is_redacted=False)
    in_force = store.settings.by_key()[key]
    cli.show(arguments, {key: in_force}, f"Unset {key} in {path}.")


def _get(arguments: cli.Arguments, store: Store) -> None:
    cli.tell(store.config.problems)
    settings.check_key(arguments.key)
    value = store.settings.by_key()[arguments.key]
    cli.show(arguments, value, value if isinstance(value, str) else json.dumps(value))


def _list(arguments: cli.Arguments, store: Store) -> None:
    cli.tell(store.config.problems)
    values = store.settings.by_key()
    lines = []
    for key, value in values.items():
        line = f"{key} = {json.dumps(value, ensure_ascii=False)}"
        if store.config.origins[key] != "default":
            line += f"  # {store.config.origins[key]}"
        lines.append(line)
    cli.show(arguments, values, "\n".join(lines))


_ACTIONS = {"list": _list, "get": _get, "set": _set, "unset": _unset}


def main(argv: list[str]) -> None:
    arguments = _parse(argv)
    store = Store(arguments.project)
    store.open()
    _ACTIONS[arguments.action](arguments, store)


if __name__ == "__main__":
    cli.run(main)
