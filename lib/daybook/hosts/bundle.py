"""A memory-recall skill that carries all of daybook, for a host with nothing installed."""

import shutil
from pathlib import Path

from daybook.common import files, paths
from daybook.errors import UsageError
from daybook.hosts import verbs, wiring

_SCRIPT = b'#!/bin/sh\nexec sh "${0%/*}/../lib/daybook/bin/daybook" "$@"\n'
_SPELLING = "sh ${CLAUDE_SKILL_DIR}/scripts/daybook"  # other hosts leave the variable as it is
_ENDING = f"""
## This copy

If the path above still begins with a variable, put this file's folder in its place. \
No hooks come with this copy, so if recent conversations are missing, run `{_SPELLING} import`.
"""


def make(folder: Path) -> Path:
    target = folder.expanduser().absolute() / "memory-recall"
    if target.exists():
        raise UsageError(f"{target} exists. Remove it, or name another folder")
    ignore = shutil.ignore_patterns("__pycache__", "SKILL.md")
    package = target / "lib/daybook"
    shutil.copytree(paths.PACKAGE, package, ignore=ignore)
    for name in ("bin", "hooks", "scripts"):
        shutil.copytree(paths.ROOT / name, package / name, ignore=ignore, dirs_exist_ok=True)
    files.write(target / "scripts/daybook", _SCRIPT, mode=0o755)
    files.write(target / "SKILL.md", _skill().encode(), mode=0o644)
    return target


def _skill() -> str:
    rules = (f"Bash({_SPELLING} {verb} *)" for verb in verbs.UNASKED)
    end_of_front_matter = "\n---\n"
    allowed = f"\nallowed-tools: {', '.join(rules)}{end_of_front_matter}"
    text = wiring.skill("memory-recall", _SPELLING)
    return text.replace(end_of_front_matter, allowed, 1) + _ENDING
