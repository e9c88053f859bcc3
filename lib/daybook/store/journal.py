"""A markdown file as entries: finding them under their headings, adding one and replacing one."""

import re
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from daybook.common import files, limits
from daybook.common.text import plain
from daybook.store import bullets
from daybook.store.entry import Anchor, Entry

_BULLET = r"\s*(?:[-*+]|\d+[.)])\s"
CITATION = r"\[([0-9a-f]{12,16})\]"  # of an entry, in a note or a summary
_HEADING = re.compile(r"(#{1,6})[ \t]+(\S.*)")
_COMMENT = re.compile(r"<!--\s*((?:session|id):.*)-->\s*$")
_PATH_FIELD = re.compile(r" (transcript|rollout|db):(.*)")
_FENCE = r"(`{3,})[^`]*$|(~{3,})"
_ORIGIN_KEYS = ("session", "turn", "transcript")  # the first comment, which MemSearch reads too
_GROUP_LEVEL = 2  # `#` and `##` headings group the entries that have no anchor


class Section(NamedTuple):
    """An entry in its place: a heading and what stands under it. Lines count from 1."""

    heading: str
    anchor: Anchor
    lines: list[str]  # the body, line for line
    start_line: int
    body_line: int
    end_line: int
    group: int  # the line of the nearest `#` or `##` heading

    @property
    def entry(self) -> Entry:
        return bullets.parse(self.anchor, self.lines)

    @property
    def flat(self) -> str:
        """The body that chunks are cut from. Their hashes are given out, so it never changes."""
        lines = self.lines
        while len(lines) > 1 and not lines[-1].strip():
            lines = lines[:-1]
        return bullets.unindented(lines) if self.anchor.id else "\n".join(lines)

    @property
    def text(self) -> str:
        """The body, for people and models to read."""
        return self.shown(self.flat, self.body_line)

    def shown(self, piece: str, line: int) -> str:
        """A piece of `flat` that begins in this line of the file, for people and models to read."""
        if self.anchor.id:
            first = line - self.body_line
            own = self.lines[first : first + piece.count("\n") + 1]
            return bullets.shown(self.anchor, own, piece)
        return plain(piece)


def is_only_a_time(heading: str) -> bool:
    """As in every journal."""
    return bool(re.fullmatch(r"(?:Session )?[\d:. -]*", heading))


def _encode(value: str) -> str:
    return quote(value, safe="/:+~@,", errors="replace").replace("--", "-%2D")


def _comments(anchor: Anchor) -> Iterator[str]:
    pairs = anchor.pairs()
    origin = {key: pairs.pop(key) for key in _ORIGIN_KEYS if key in pairs}
    for first_key, fields in (("session", origin), ("id", pairs)):
        if fields:
            fields = {first_key: ""} | fields  # a comment is known by its first key
            text = " ".join(f"{key}:{_encode(value)}" for key, value in fields.items())
            yield f"<!-- {text} -->"


def _clock(anchor: Anchor) -> str:
    return anchor.at.partition("T")[2][:5] or "00:00"


def render(entry: Entry) -> str:
    heading = f"### {_clock(entry.anchor)}"
    return "\n".join([heading, *_comments(entry.anchor), bullets.render(entry)])


def append(text: str, entry: Entry) -> str:
    """Add an entry at the end. A turn that changes the conversation gets a heading for it."""
    if text and not text.endswith("\n\n"):
        text = text.removesuffix("\n") + "\n\n"
    if entry.anchor.session and entry.anchor.session != _last_session(text):
        text += f"## Session {_clock(entry.anchor)}\n\n"
    return f"{text}{render(entry)}\n"


def _last_session(text: str) -> str:
    last = parse(text[text.rfind("\n### ") + 1 :])
    return last[-1].anchor.session if last else ""


def markdown_of(text: str, section: Section) -> str:
    return "\n".join(text.split("\n")[section.start_line - 1 : section.end_line])


def replace(text: str, section: Section, markdown: str) -> str:
    """Swap one entry for other markdown."""
    lines = text.split("\n")
    return "\n".join([*lines[: section.start_line - 1], markdown, *lines[section.end_line :]])


def remove(text: str, section: Section, *, keep_gap: bool = False) -> str:
    lines = text.split("\n")
    after = lines[section.end_line :]
    if after and not after[0] and not keep_gap:
        del after[0]
    return "\n".join(lines[: section.start_line - 1] + after)


def without_anchor(markdown: str) -> str:
    heading, *rest = markdown.split("\n")
    while rest and (_COMMENT.match(rest[0]) or not rest[0].strip()):
        del rest[0]
    return "\n".join([heading, *rest])


def with_anchor(markdown: str, anchor: Anchor) -> str:
    """One entry's markdown with another anchor, and with its text exactly as it was."""
    heading, _, body = without_anchor(markdown).partition("\n")
    return "\n".join([heading, *_comments(anchor), body])


def points(lines: Sequence[str]) -> list[list[str]]:
    """A note's or a summary's lines, each bullet with those into which an editor has wrapped it."""
    found: list[list[str]] = []
    for line in lines:
        if found and _goes_on(found[-1], line):
            found[-1].append(line)
        else:
            found.append([line])
    return found


def _goes_on(point: list[str], line: str) -> bool:
    if not re.match(_BULLET, point[0]) or re.match(rf"{_BULLET}|\s*$|#", line):
        return False
    return not re.search(CITATION, point[-1]) or bool(re.match(rf"\s*{CITATION}", line))


def standing(text: str, forgotten: Container[str]) -> str:
    """A note without its citations of forgotten entries, or the points that rest only on those."""
    kept = []
    for point in map("\n".join, points(text.split("\n"))):
        cited = re.findall(CITATION, point)
        if not cited or not all(name in forgotten for name in cited):
            kept.append(re.sub(f" ?{CITATION}", lambda m: "" if m[1] in forgotten else m[0], point))
    return "\n".join(kept)


def mentions_id(text: str, entry_id: str) -> bool:
    """A quick test that spares parsing a file."""
    return f"id:{entry_id}" in text


def has_any_anchor(path: str, fields: dict[str, str]) -> bool:
    """With one of these values. It searches the bytes, and parses nothing."""
    marks = (f" {key}:{_encode(value)} ".encode() for key, value in fields.items() if value)
    with suppress(OSError), open(path, "rb") as file:
        data = file.read(limits.NOTE_BYTES)
        return any(mark in data for mark in marks)
    return False


def has_turn(text: str, session: str, turn: str) -> bool:
    return f"<!-- session:{session} turn:{turn} " in text


def _fields(comment: str) -> dict[str, str]:
    # MemSearch writes its path last and unquoted, so that one value runs to the end.
    path = _PATH_FIELD.search(comment)
    words = comment[: path.start()] if path else comment
    fields = dict(word.split(":", 1) for word in words.split() if ":" in word)
    if path:
        fields["transcript"] = path[2].strip()
    if "%" in comment:
        return {key: unquote(value) for key, value in fields.items()}
    return fields


def front_matter_end(lines: list[str]) -> int:
    opens = len(lines) > 2 and lines[0].rstrip() == "---" and re.match(r"[\w-]+:", lines[1])
    if opens:
        for n in range(1, len(lines)):
            if lines[n].rstrip() in ("---", "..."):
                return n + 1
    return 0


def _is_anchored(lines: list[str], n: int) -> bool:
    below = next((line for line in lines[n + 1 : n + 3] if line.strip()), "")
    return lines[n].startswith("### ") and bool(_COMMENT.match(below))


def _closes(fence: str, line: str) -> bool:
    return line.lstrip().startswith(fence) and not line.strip().strip(fence[0])


def _headings(lines: list[str], first: int) -> list[int]:
    found = []
    fence = ""
    for n in range(first, len(lines)):
        line = lines[n]
        if line.startswith("#") and _HEADING.match(line):
            # An anchored entry ends a fence left open by hand, which would else swallow the day.
            if not fence or _is_anchored(lines, n):
                found.append(n)
                fence = ""
        elif fence:
            if _closes(fence, line):
                fence = ""
        elif line.startswith(("```", "~~~")) and (opened := re.match(_FENCE, line)):
            fence = opened[1] or opened[2]
    return found


def _read_anchor(lines: list[str], start: int, end: int) -> tuple[Anchor, int]:
    """The anchor below a heading, and the line at which the body begins."""
    pairs: dict[str, str] = {}
    while start < end:
        if comment := _COMMENT.match(lines[start]):
            pairs = _fields(comment[1]) | pairs
        elif lines[start].strip():
            break
        start += 1
    return Anchor.of(pairs), start


def _is_gap(line: str, anchor: Anchor) -> bool:
    return not line.strip() and not (anchor.id and bullets.is_continuation(line))


def parse(text: str) -> list[Section]:
    """Every section that has text. Front matter is left out."""
    lines = text.split("\n")
    first = front_matter_end(lines)
    starts = _headings(lines, first)
    if first not in starts[:1]:
        starts.insert(0, first)
    sections = []
    group = 0
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        heading = _HEADING.match(lines[start]) if start < end else None
        if heading and len(heading[1]) <= _GROUP_LEVEL:
            group = start + 1
        anchor, body = _read_anchor(lines, start + 1 if heading else start, end)
        while end > body and _is_gap(lines[end - 1], anchor):
            end -= 1
        if body < end:
            title = heading[2].strip() if heading else ""
            own = bullets.as_written(lines[body:end]) if anchor.id else lines[body:end]
            sections.append(Section(title, anchor, own, start + 1, body + 1, end, group))
    return sections


def read(path: Path) -> list[Section]:
    return parse(text_of(path))


def text_of(path: Path) -> str:
    text = files.read(path).text
    if text.count("\n#") > limits.HEADINGS:
        fix = "Split it into smaller files"
        raise files.UnreadableError(f"{path} has over {limits.HEADINGS:,} headings. {fix}")
    return text
