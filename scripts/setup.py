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
from daybook.index import models
from daybook.install import selfcheck, wiring
from daybook.store import config
from daybook.store.store import Store


def _fetch(store: Store) -> list[str]:
    wanted = [models.chosen(store.settings)] * (store.settings.embedding.provider == "local")
    wanted += [models.Model(store.settings.reranker.model)] * bool(store.settings.reranker.model)
    try:
        return [
            f"{model.name} is in {paths.portable(str(models.fetch(model).folder))}"
            for model in wanted
        ]
    except (ImportError, DaybookError) as error:
        return [f"not ready, so search is by keyword for now: {explain(error)}"]


def main(argv: list[str]) -> int:
    parser = cli.parser("setup", __doc__)
    parser.add_argument(
        "--host",
        action="append",
        default=[],
        choices=hosts.NAMES,
        help="only this host; may be repeated",
    )
    parser.add_argument(
        "--milvus",
        nargs="?",
        const="lite",
        metavar="URI",
        help="search through Milvus (default: a Lite file)",
    )
    parser.add_argument(
        "--bundle", type=Path, metavar="DIR", help="only make a self-contained skill folder in DIR"
    )
    arguments = parser.parse_args(argv)
    if arguments.bundle:
        folder = wiring.bundle(arguments.bundle)
        cli.show(
            arguments, {"bundle": str(folder)}, f"Made {folder}. It works in any skills folder."
        )
        return 0
    installer = paths.ROOT / "install.sh"
    if (
        not importlib.util.find_spec("fastembed")
        and installer.exists()
        and not os.environ.get("DAYBOOK_INSTALLING")
    ):
        return subprocess.run(
            ["sh", str(installer), *argv]
        ).returncode  # a plugin or a checkout, with no packages yet

    if (
        arguments.milvus
        and "://" not in arguments.milvus
        and not importlib.util.find_spec("milvus_lite")
    ):
        raise DaybookError(
            "Milvus Lite is not installed. Run `./install.sh --milvus`, or pip install the `lite` extra"
        )
    store = Store(arguments.project)
    project = store.project.worktree if arguments.project else None
    reports, failed = wiring.wire(arguments.host, project)
    if len(reports) == 1:
        reports["hosts"] = ["none found. Run `daybook setup` again when one is installed"]
    if arguments.milvus:
        config.save(
            config.user_file(),
            "milvus.uri",
            arguments.milvus,
            ("projects", str(store.project.folder)) if project else (),
        )
        reports["milvus"] = [f"set milvus.uri in {paths.portable(str(config.user_file()))}"]
    reports["model"] = _fetch(store)
    lines = [
        f"{name}:\n" + "\n".join(f"  {line}" for line in report)
        for name, report in reports.items()
        if report
    ]
    print("\n".join(lines), file=sys.stderr if arguments.json else sys.stdout, flush=True)
    cli.tell(failed)
    shown = selfcheck.run()
    closing = (
        "Not every host was wired: see above."
        if failed
        else "daybook is ready. `daybook import` loads a project's past conversations."
    )
    text = f"self-check, in a temporary project:\n{textwrap.indent(shown, '  ')}\n{closing}"
    cli.show(arguments, {"changes": reports, "failed": failed, "self_check": shown}, text)
    return int(bool(failed))


if __name__ == "__main__":
    cli.run(main)
