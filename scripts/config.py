"""Read and change settings.

Scopes: `user` is for all your projects. `local` is yours, for this project alone. `project` is
.memsearch/config.toml, which a team can commit, and which takes only harmless settings.
"""

import json

from _boot import cli

from daybook import configure
from daybook.errors import UsageError
from daybook.store import config, settings
from daybook.store.settings import Value
from daybook.store.store import Store

_SCOPES = ("user", "local", "project")
_ADVICE = {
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


def _changed(arguments: cli.Arguments, store: Store, value: Value | None, scope: str) -> Store:
    """Saves a value, says so, and gives the store as it then is."""
    key = arguments.key
    config.check_scope(key, scope)
    if key in config.OPT_OUTS and value is not False and not store.settings.by_key()[key]:
        cli.need_a_person(f"daybook config set {key} true")
    path = configure.save(store, key, value, scope)
    after = Store(arguments.project)
    if key == "dir" and after.root != store.root:
        cli.tell([store.hand_over_to(after)])
    verb = "Unset" if value is None else "Set"
    cli.show(arguments, {key: after.settings.by_key()[key]}, f"{verb} {key} in {path}.")
    return after


def _set(arguments: cli.Arguments, store: Store) -> None:
    from daybook.redaction import redact  # slow to import, and no other action needs it

    key = arguments.key
    value = settings.check(key, arguments.value)
    if isinstance(value, str) and redact(value) != value:
        fix = "Put it in the variable that *_env names"
        raise UsageError(f"that looks like a secret, and settings never hold one. {fix}")
    if key == "milvus.team" and value:
        cli.need_a_person(f"daybook config set {key}")
    if key == "dir" and value:
        value = configure.checked_dir(store, str(value))
    now = _changed(
        arguments, store, value, arguments.scope or configure.suitable_scope(store, key)
    ).config
    in_force = now.settings.by_key()[key]
    if now.unreadable:
        cli.tell(now.problems)
    elif in_force != value:
        cli.tell([f"saved, but the {now.origins[key]} value {in_force!r} overrides it here"])
    elif value and key in _ADVICE:
        cli.tell([_ADVICE[key]])


def _unset(arguments: cli.Arguments, store: Store) -> None:
    settings.check_key(arguments.key)
    origin = store.config.origins[arguments.key]
    usual = origin if origin in _SCOPES else configure.suitable_scope(store, arguments.key)
    _changed(arguments, store, None, arguments.scope or usual)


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
