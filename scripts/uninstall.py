"""Undo `setup`. Every project's journals and notes stay.

With --host or --project it removes only that wiring.
"""

from _boot import cli

from daybook import hosts
from daybook.common import paths
from daybook.install import wiring
from daybook.store.store import Store


def main(argv: list[str]) -> None:
    parser = cli.parser("uninstall", __doc__)
    parser.add_argument(
        "--host", action="append", default=[], choices=hosts.NAMES, help="only these hosts"
    )
    arguments = parser.parse_args(argv)
    project = Store(arguments.project).project.worktree if arguments.project else None
    with_plugin = [host.name for host in hosts.every() if host.has_plugin()]
    report = wiring.unwire(arguments.host, project)

    lines = list(report or ["Nothing was installed there."])
    for name in with_plugin:
        lines.append(f"{name} still has the plugin. Remove it with the host's own command")
    models = paths.portable(str(paths.cache_dir()))
    kept = "each project's memory and its backup, your global facts, your settings"
    lines.append(f"Kept: {kept}, and the models in {models}.")
    cli.show(arguments, {"changes": report}, "\n".join(lines))


if __name__ == "__main__":
    cli.run(main)
