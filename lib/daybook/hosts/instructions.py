"""The files of a project that hosts give their models in every conversation."""

import os

from daybook.common import limits, sentences

NAMES = (
    "CLAUDE.md",
    "CLAUDE.local.md",
    ".claude/CLAUDE.md",
    "AGENTS.md",
    "AGENTS.override.md",
    "GEMINI.md",
    ".github/copilot-instructions.md",
)


def lines_in(worktree: str) -> list[str]:
    """Their paragraphs, list items and sentences. A link out of the project is not followed."""
    found: list[str] = []
    inside = os.path.join(os.path.realpath(worktree), "")
    for path in dict.fromkeys(os.path.realpath(os.path.join(worktree, name)) for name in NAMES):
        if not path.startswith(inside) or not os.path.isfile(path) or not os.access(path, os.R_OK):
            continue
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            parts = list(sentences.split(file.read(limits.SETTINGS_BYTES)))
        by_line: dict[int, list[str]] = {}
        for part in parts:
            by_line.setdefault(part.line, []).append(part.text)
        found += [*(part.text for part in parts), *map(" ".join, by_line.values())]
    return list(dict.fromkeys(found))
