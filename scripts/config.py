"""Read and change settings.

Scopes: `user` is for all your projects. `local` is yours, for this project alone. `project` is
the store's config.toml, which a team can commit, and which takes only harmless settings.
"""

import json

from _boot import cli

from daybook.errors import UsageError
from daybook.store import config
from daybook.store.redact import redact
from daybook.store.store import Store

_SCOPES = ("user", "local", "project")
_ADVICE = {
    "share": "git now sees this project's journals, past ones too. Read them before you commit",
    "dir": "memories in the earlier store were not moved. Copy its folders over to keep them",
    "embedding.model": "run `daybook index` to download the model and embed with it",
    "milvus.team": "from now on each search publishes this project's entries to the Milvus server",
}


def _scope(store: Store, key: str) -> str:
    """Where the value in force came from, so that the change takes effect; else the scope that suits the setting."""
    origin = store.config.origins[key]
    if origin == "local" or key in config.PER_PROJECT:
        return "local"
    if key in ("enabled", "share") and origin == "user":
        return "local"
    if (
        key == "enabled" and store.settings.share and origin != "project"
    ):  # that file is the whole team's
        return "local"
    return "project" if origin == "project" or key in ("enabled", "share", "sources") else "user"


def _save(store: Store, key: str, value: object, scope: str) -> str:
    config.check_scope(key, scope)
    if isinstance(value, str) and redact(value) != value:
        raise UsageError(
            "that looks like a secret, and settings never hold one. Put it in the variable that *_env names"
        )
    if scope != "project":
        config.save(
            config.user_file(),
            key,
            value,
            ("projects", str(store.project.folder)) if scope == "local" else (),
        )
        return str(config.user_file())
    with store.writing():
        config.save(store.folder.path("config.toml"), key, value)
        store.mirror.keep("config.toml")
    with Store(store.project.folder).writing():  # applies a change of `share`
        return str(store.folder.path("config.toml"))


def _change(arguments: cli.Arguments, store: Store) -> None:
    key = arguments.key
    config.setting(key)
    value, origin = (
        config.check(key, arguments.value) if arguments.action == "set" else None,
        store.config.origins[key],
    )
    scope = arguments.scope or (
        origin if value is None and origin in _SCOPES else _scope(store, key)
    )
    where, now = _save(store, key, value, scope), Store(arguments.project).config
    if value is not None and now[key] != value:
        cli.tell([f"saved, but the {now.origins[key]} value {now[key]!r} overrides it here"])
    elif value and key in _ADVICE:
        cli.tell([_ADVICE[key]])
    cli.show(arguments, {key: now[key]}, f"{arguments.action.title()} {key} in {where}.")


def main(argv: list[str]) -> None:
    parser = cli.parser("config", __doc__)
    action = cli.actions(parser)
    action("list", "show every setting and where it comes from")
    action("get", "show one setting").add_argument("key", metavar="KEY")
    setter, unsetter = (
        action("set", "change one setting"),
        action("unset", "remove your value for one setting"),
    )
    for each in (setter, unsetter):
        each.add_argument("key", metavar="KEY")
        each.add_argument(
            "--scope", choices=_SCOPES, help="default: the one that suits the setting"
        )
    setter.add_argument(
        "value", metavar="VALUE", help="for a list, values with commas between them"
    )
    arguments = parser.parse_args(argv)
    store = Store(arguments.project)
    store.open()
    if arguments.action in ("set", "unset"):
        _change(arguments, store)
        return
    cli.tell(store.config.problems)
    values, origins = store.config.values, store.config.origins
    if arguments.action == "get":
        config.setting(arguments.key)
        value = values[arguments.key]
        cli.show(arguments, value, value if isinstance(value, str) else json.dumps(value))
    else:
        lines = [
            f"{key} = {json.dumps(values[key], ensure_ascii=False)}"
            + f"  # {origins[key]}" * (origins[key] != "default")
            for key in values
        ]
        cli.show(arguments, values, "\n".join(lines))


if __name__ == "__main__":
    cli.run(main)
