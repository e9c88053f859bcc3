"""Undo `setup`. Every project's journals and notes stay.

With --host or --project it removes only that wiring.
"""

from _boot import cli

from daybook import hosts
from daybook.common import paths
from daybook.install import plans, wiring
from daybook.store.store import Store


def main(argv: list[str]) -> None:
    parser = cli.parser("uninstall", __doc__)
    parser.add_argument(
        "--host",
        action="append",
        default=[],
        choices=hosts.NAMES,
        help="only this host; may be repeated",
    )
    arguments = parser.parse_args(argv)
    plugins = [
        f"{name} still has the plugin. Remove it with the host's own command"
        for name in hosts.NAMES
        if plans.has_plugin(name)
    ]
    report = wiring.unwire(
        arguments.host, Store(arguments.project).worktree if arguments.project else None
    )
    kept = f"Kept: each project's .memsearch/, your settings, and the models in {paths.portable(str(paths.cache_dir()))}."
    cli.show(
        arguments,
        {"changes": report},
        "\n".join([*(report or ["Nothing was installed there."]), *plugins, kept]),
    )


if __name__ == "__main__":
    cli.run(main)
