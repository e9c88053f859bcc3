"""Download the model, wire daybook into the hosts on this machine, and check that it works.

It keeps your other settings, can be run again, and is undone by `daybook uninstall`.
With --project it wires that project alone.
"""

import importlib.util
import os
import subprocess
import sys
import textwrap
from pathlib import Path

from _boot import cli

from daybook import hosts
from daybook.common import paths
from daybook.errors import DaybookError, explain
from daybook.hosts import bundle
from daybook.index import models
from daybook.install import selfcheck, wiring
from daybook.store import config
from daybook.store.settings import Settings
from daybook.store.store import Store


def _parse(argv: list[str]) -> cli.Arguments:
    parser = cli.parser("setup", __doc__)
    add = parser.add_argument
    add("--host", action="append", default=[], choices=hosts.NAMES, help="only these hosts")
    add("--milvus", nargs="?", const="lite", metavar="URI", help="use Milvus (default: Lite)")
    add("--bundle", type=Path, metavar="DIR", help="only make a self-contained skill in DIR")
    return parser.parse_args(argv)


def _lacks_packages() -> bool:
    """As in a plugin or a fresh clone, unless install.sh has just tried to get them."""
    return not importlib.util.find_spec("fastembed") and not os.environ.get("DAYBOOK_INSTALLING")


def _fetch_models(settings: Settings) -> list[str]:
    wanted = []
    if settings.embedding.provider == "local":
        wanted.append(models.chosen(settings))
    if settings.reranker.model:
        wanted.append(models.Model(settings.reranker.model))
    try:
        folders = {model.name: models.fetch(model).folder for model in wanted}
    except (ImportError, DaybookError) as error:
        return [f"not ready, so search is by keyword for now: {explain(error)}"]
    return [f"{name} is in {paths.portable(str(folder))}" for name, folder in folders.items()]


def _check_milvus(uri: str) -> None:
    if "://" not in uri and not importlib.util.find_spec("milvus_lite"):
        fix = "Run `./install.sh --milvus`, or pip install the `lite` extra"
        raise DaybookError(f"Milvus Lite is not installed. {fix}")


def _use_milvus(uri: str, project: Path | None) -> list[str]:
    table = ("projects", str(project)) if project else ()
    config.save(config.user_file(), "milvus.uri", uri, table)
    return [f"set milvus.uri in {paths.portable(str(config.user_file()))}"]


def _describe(changes: dict[str, list[str]]) -> str:
    lines = []
    for name, report in changes.items():
        if report:
            lines += [f"{name}:", *(f"  {line}" for line in report)]
    return "\n".join(lines)


def _set_up(arguments: cli.Arguments) -> int:
    if arguments.milvus:
        _check_milvus(arguments.milvus)
    store = Store(arguments.project)
    project = store.project if arguments.project else None
    changes, failed = wiring.wire(arguments.host, project.worktree if project else None)
    has_host = any(name in changes for name in hosts.NAMES)
    if not has_host:
        changes["hosts"] = ["none found. Run `daybook setup` again when one is installed"]
    if arguments.milvus:
        changes["milvus"] = _use_milvus(arguments.milvus, project.folder if project else None)
    changes["model"] = _fetch_models(store.settings)
    print(_describe(changes), file=sys.stderr if arguments.json else sys.stdout, flush=True)
    cli.tell(failed)

    shown = selfcheck.run()
    closing = "daybook is ready. `daybook import` loads a project's past conversations."
    if failed:
        closing = "Not every host was wired: see above."
    elif not has_host:
        closing = "Nothing will be captured yet: install a host, then run `daybook setup` again."
    text = f"self-check, in a temporary project:\n{textwrap.indent(shown, '  ')}\n{closing}"
    cli.show(arguments, {"changes": changes, "failed": failed, "self_check": shown}, text)
    return 1 if failed else 0


def main(argv: list[str]) -> int:
    arguments = _parse(argv)
    if arguments.bundle:
        folder = bundle.make(arguments.bundle)
        text = f"Made {folder}. It works in any skills folder."
        cli.show(arguments, {"bundle": str(folder)}, text)
        return 0
    installer = paths.ROOT / "install.sh"
    if installer.exists() and _lacks_packages():
        return subprocess.run(["sh", str(installer), *argv]).returncode
    return _set_up(arguments)


if __name__ == "__main__":
    cli.run(main)
