"""`setup` and `uninstall`, and the record of what is installed."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from daybook import hosts
from daybook.common import files, paths
from daybook.common.records import read_table, write_table
from daybook.errors import DaybookError, UsageError, explain
from daybook.install import changes, plans


def installed() -> dict[str, Any]:
    """A record for "command", for each "HOST", and for each "HOST PROJECT"."""
    return read_table(changes.record_path())


@contextmanager
def _records() -> Iterator[dict[str, Any]]:
    with files.lock(paths.data_dir() / "setup.lock"):
        records = installed()
        try:
            yield records
        finally:
            write_table(changes.record_path(), records)


def wire(names: list[str], project: Path | None) -> tuple[dict[str, list[str]], list[str]]:
    """What was done for the command and for each host, and what failed. One host's failure does not stop the others."""
    found = [name for name in plans.present() if not (project and name == "openclaw")]
    reports: dict[str, list[str]] = {}
    failed = []
    with _records() as records:
        # In this order, because OpenCode's plan depends on the skills that Claude Code was given.
        for name in ["command", *(name for name in hosts.NAMES if name in (names or found))]:
            report = reports[name] = []
            if project and name != "command" and name in records:
                report.append("already set up for all your projects")
                continue
            try:
                plan = plans.command() if name == "command" else plans.host(name, project)
                if not project:  # a project's own hooks would now run a second time
                    for key in [key for key in records if key.startswith(f"{name} ")]:
                        changes.undo(records.pop(key), report)
                key = f"{name} {project}" if project and name != "command" else name
                changes.apply(plan, records.setdefault(key, {}), report)
            except (DaybookError, OSError, ImportError) as error:
                failed.append(f"{name}: {explain(error)}")
                continue
            report += ["nothing to change"] * (not report) + [plan.advice] * bool(plan.advice)
    return reports, failed


def unwire(names: list[str], project: Path | None) -> list[str]:
    report: list[str] = []
    with _records() as records:
        for key in reversed(list(records)):
            host, _, where = key.partition(" ")
            if (not names or host in names) and (not project or where == str(project)):
                changes.undo(records[key], report)
                del records[key]
    if not names and not project:
        # Not the whole folder: it can hold the journals of work started in the home folder.
        for name in ("env", "projects"):
            if (folder := paths.data_dir() / name).exists():
                shutil.rmtree(folder, ignore_errors=True)
                report.append(f"removed {paths.portable(str(folder))}")
        for name in ("installed.json", "setup.lock", "llm.lock", "llm-usage.json"):
            (paths.data_dir() / name).unlink(missing_ok=True)
        with suppress(OSError):
            paths.data_dir().rmdir()
    return report


def bundle(folder: Path) -> Path:
    """Make a memory-recall skill that carries all of daybook, for a host with nothing installed."""
    target = folder.expanduser().absolute() / "memory-recall"
    if target.exists():
        raise UsageError(f"{target} exists. Remove it, or name another folder")
    ignore = shutil.ignore_patterns("__pycache__", "skills")
    package = target / "lib/daybook"
    shutil.copytree(paths.PACKAGE, package, ignore=ignore)
    for name in ("bin", "hooks", "scripts"):
        shutil.copytree(paths.ROOT / name, package / name, ignore=ignore, dirs_exist_ok=True)
    files.write(
        target / "scripts/daybook",
        b'#!/bin/sh\nexec sh "${0%/*}/../lib/daybook/bin/daybook" "$@"\n',
        mode=0o755,
    )
    spelling = "sh ${CLAUDE_SKILL_DIR}/scripts/daybook"
    allowed = ", ".join(f"Bash({spelling} {verb} *)" for verb in ("search", "expand", "transcript"))
    text = plans.skill("memory-recall", spelling).replace(
        "\n---\n", f"\nallowed-tools: {allowed}\n---\n", 1
    )
    text += (
        "\n## This copy\n\nIf the path above still begins with a variable, put this file's folder in its place. "
        f"No hooks come with this copy, so if recent conversations are missing, run `{spelling} import`.\n"
    )
    files.write(target / "SKILL.md", text.encode(), mode=0o644)
    return target
