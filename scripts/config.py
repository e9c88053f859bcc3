"""Read and change settings.

Scopes: `user` is for all your projects. `local` is yours, for this project alone. `project` is
the store's config.toml, which a team can commit, and which takes only harmless settings.
"""

import json

from _boot import cli

from daybook.errors import UsageError
from daybook.store import config
from daybook.store.project import Store
from daybook.store.redact import redact


def _set(store: Store, key: str, text: str, scope: str | None) -> str:
    value = config.check(key, text)
    scope = scope or (
        "project" if key in ("enabled", "share", "sources") else "local" if key in config.PER_PROJECT else "user"
    )
    config.check_scope(key, scope)
    if isinstance(value, str) and redact(value) != value:
        raise UsageError(
            "that looks like a secret, and settings never hold one. Put it in the variable that *_env names"
        )
    if scope != "project":
        config.save(config.user_file(), key, value, ("projects", str(store.project)) if scope == "local" else ())
        return str(config.user_file())
    with store.writing():
        config.save(store.path("config.toml"), key, value)
        store.keep("config.toml")
    with Store(store.project).writing():  # applies a change of `share`
        return str(store.path("config.toml"))


def main(argv: list[str]) -> None:
    parser = cli.parser("config", __doc__)
    action = cli.actions(parser)
    action("list", "show every setting and where it comes from")
    action("get", "show one setting").add_argument("key", metavar="KEY")
    setter = action("set", "change one setting")
    setter.add_argument("key", metavar="KEY")
    setter.add_argument("value", metavar="VALUE", help="for a list, values with commas between them")
    setter.add_argument("--scope", choices=("user", "local", "project"), help="default: the one that suits the setting")
    arguments = parser.parse_args(argv)
    store = Store(arguments.project)
    if arguments.action == "set":
        where = _set(store, arguments.key, arguments.value, arguments.scope)
        now = Store(arguments.project).config
        if now[arguments.key] != config.check(arguments.key, arguments.value):
            cli.tell([f"saved, but the {now.origins[arguments.key]} value {now[arguments.key]!r} overrides it here"])
        cli.show(arguments, {arguments.key: now[arguments.key]}, f"Set {arguments.key} in {where}.")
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
