"""The journal format (docs/store.md): writing an entry, and finding the entries in any markdown text."""

import re
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from daybook.store import files, limits

INDENT = "    "
_HEADING = re.compile(r"(#{1,6})[ \t]+(\S.*)")
_FENCE = re.compile(r"(`{3,})[^`]*$|(~{3,})")
_ANCHOR = re.compile(r"<!--\s*((?:session|id):.*)-->\s*$")
_PATH = re.compile(r" (transcript|rollout|db):(.*)")
_ORIGIN = ("session", "turn", "transcript")


class Entry(NamedTuple):
    """A heading and what stands under it. Lines count from 1, and `body` starts at `body_line`."""

    heading: str
    start_line: int
    end_line: int
    body: str
    body_line: int
    anchor: dict[str, str]
    section: int  # the line of the nearest `#` or `##` heading, which groups entries that have no anchor


def item(label: str, text: str) -> str:
    """One bullet. Later lines are indented, so nothing in them can start a heading, an anchor or a fence."""
    first, *rest = text.split("\n")
    return "\n".join([f"- {label}: {first}" if label else f"- {first}", *(line and INDENT + line for line in rest)])


def _encode(value: str) -> str:
    return quote(value, safe="/:+~@,", errors="replace").replace("--", "-%2D")


def render(at: datetime, anchor: dict[str, str], items: list[str]) -> str:
    fields = {key: _encode(value) for key, value in {**anchor, "at": at.isoformat(timespec="seconds")}.items() if value}
    comments = (
        " ".join(f"{key}:{value}" for key, value in fields.items() if (key in _ORIGIN) == origin)
        for origin in (True, False)
    )
    return "\n".join([f"### {at:%H:%M}", *(f"<!-- {text} -->" for text in comments if text), *items])


def append(text: str, entry: str, at: datetime, session: str) -> str:
    """Add an entry at the end, under a new session heading unless the last entry is of the same session."""
    last = text.rfind("\n### ")
    same = last >= 0 and bool(session) and f"<!-- session:{_encode(session)} " in text[last : last + 400]
    heading = f"## Session {at:%H:%M}\n\n" if session and not same else ""
    gap = "" if not text or text.endswith("\n\n") else "\n" if text.endswith("\n") else "\n\n"
    return f"{text}{gap}{heading}{entry}\n"


def replace(text: str, entry: Entry, new: str) -> str:
    """Swap one entry for other text, or for nothing."""
    lines = text.split("\n")
    before, after = lines[: entry.start_line - 1], lines[entry.end_line :]
    return "\n".join([*before, new, *after] if new else [*before, *(after[1:] if after[:1] == [""] else after)])


def _fields(comment: str) -> dict[str, str]:
    # MemSearch writes its path last and unquoted, so that one value runs to the end.
    path = _PATH.search(comment)
    words = comment[: path.start()] if path else comment
    fields = dict(word.split(":", 1) for word in words.split() if ":" in word)
    if path:
        fields["transcript"] = path[2].strip()
    return {key: unquote(value) for key, value in fields.items()} if "%" in comment else fields


def _front_matter_end(lines: list[str]) -> int:
    if len(lines) > 2 and lines[0].rstrip() == "---" and re.match(r"[\w-]+:", lines[1]):
        return next((n + 1 for n in range(1, len(lines)) if lines[n].rstrip() in ("---", "...")), 0)
    return 0


def _headings(lines: list[str], first: int) -> list[int]:
    found = []
    fence = ""
    for n in range(first, len(lines)):
        line = lines[n]
        if line.startswith("#") and _HEADING.match(line):
            # An anchored entry ends a fence that was left open by hand, which would else swallow the day.
            if not fence or (line.startswith("### ") and n + 1 < len(lines) and _ANCHOR.match(lines[n + 1])):
                found.append(n)
                fence = ""
        elif fence:
            if line.lstrip().startswith(fence) and not line.strip().strip(fence[0]):
                fence = ""
        elif line.startswith(("```", "~~~")) and (opened := _FENCE.match(line)):
            fence = opened[1] or opened[2]
    return found


def parse(text: str) -> list[Entry]:
    """Every section that has text. Front matter is left out."""
    lines = text.split("\n")
    first = _front_matter_end(lines)
    starts = _headings(lines, first)
    if starts[:1] != [first]:
        starts.insert(0, first)
    entries = []
    section = 0
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        heading = _HEADING.match(lines[start]) if start < end else None
        if heading and len(heading[1]) <= 2:
            section = start + 1
        body = start + bool(heading)
        anchor: dict[str, str] = {}
        while body < end and ((comment := _ANCHOR.match(lines[body])) or not lines[body].strip()):
            anchor = {**_fields(comment[1]), **anchor} if comment else anchor
            body += 1
        while end > body and not lines[end - 1].strip():
            end -= 1
        if body < end:
            kept = [line.removeprefix(INDENT) for line in lines[body:end]] if "id" in anchor else lines[body:end]
            title = heading[2].strip() if heading else ""
            entries.append(Entry(title, start + 1, end, "\n".join(kept), body + 1, anchor, section))
    return entries


def read(path: Path) -> list[Entry]:
    text = files.read(path).text
    if text.count("\n#") > limits.HEADINGS:
        raise files.UnreadableError(f"{path} has over {limits.HEADINGS:,} headings. Split it into smaller files")
    return parse(text)
