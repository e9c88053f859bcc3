"""An entry's parts as markdown bullets, and back. Nothing else knows a label or the indent.

The later lines of a bullet are indented, so no text can start a bullet, a heading or a fence.
docs/reference.md shows the format.
"""

import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from daybook.common.text import plain
from daybook.store.entry import LEARNED, Anchor, Commit, Entry, Remark, RemarkKind, Run

_INDENT = "    "
_LABEL_ROOM = 20  # characters at the start of a line

_USER = "User"
_PLAN = "Plan"
_AGENT = "Agent"
_UNANSWERED = "Unanswered"
_OPEN = "Open"
_EDITED = "Edited"
_COMMITTED = "Committed"
_RAN = "Ran"
_FAILED = "Failed"
_PROGRESS = "Progress"
_SUMMARY = "Summary"
_FACT = "Fact"  # only before free text that would else begin like a label
_REFUSED = "User refused"
_REMARKS: dict[RemarkKind, str] = {
    "message": "User added",
    "answer": "User answered",
    "refusal": _REFUSED,
}
_OCCASIONS: dict[RemarkKind, str] = {"message": "During", "answer": "Asked", "refusal": "Proposed"}

_USERS_LABELS = frozenset({_USER, *_REMARKS.values()})
_LABELS = _USERS_LABELS | {*_OCCASIONS.values(), _PLAN, _AGENT, _UNANSWERED, _OPEN, _EDITED}
_LABELS |= {_COMMITTED, _RAN, _FAILED, _PROGRESS, _SUMMARY, _FACT}
_SEARCHABLE_LABELS = (_FAILED, _REFUSED)  # these say something of their own


class _Bullet(NamedTuple):
    label: str
    text: str


class Passage(NamedTuple):
    """One bullet of an entry as it is shown, or as much of one as a chunk holds."""

    label: str  # for showing; empty if the chunk begins inside the bullet
    text: str

    @property
    def bullet(self) -> str:
        return f"- {self.label}: {self.text}"

    @property
    def is_users(self) -> bool:
        return self.label in _USERS_LABELS

    @property
    def is_reply(self) -> bool:
        return self.label == _AGENT

    @property
    def is_plan(self) -> bool:
        return self.label == _PLAN

    @property
    def is_activity(self) -> bool:
        """Files, commands and remarks on the way, as against what somebody had to say."""
        return self.label in (_EDITED, _RAN, _FAILED, _PROGRESS)

    @property
    def is_occasion(self) -> bool:
        """What the user's next words answer or refuse."""
        return self.label in (_OCCASIONS["answer"], _OCCASIONS["refusal"])


def render(entry: Entry) -> str:
    bullets = list(_bullets(entry)) or [_Bullet("", "")]
    return "\n".join(map(_markdown, bullets))


def listed(lines: Sequence[str]) -> str:
    """Each as a bullet, so that an entry's `text` has them back line for line."""
    return "\n".join(_markdown(_free_text(line)) for line in lines)


def _bullets(entry: Entry) -> Iterator[_Bullet]:
    """The user's words come first, and commands and chatter last."""
    if entry.prompt:
        yield _Bullet(_USER, entry.prompt)
    for remark in entry.remarks:
        if remark.about:
            yield _Bullet(_OCCASIONS[remark.kind], remark.about)
        yield _Bullet(_REMARKS[remark.kind], remark.text)
    if entry.plan:
        yield _Bullet(_PLAN, entry.plan)
    if entry.reply:
        yield _Bullet(_AGENT, entry.reply)
    yield from (_Bullet(_UNANSWERED, question) for question in entry.unanswered)
    yield from (_Bullet(_OPEN, item) for item in entry.open_items)
    if entry.edits or entry.more_edits:
        yield _Bullet(_EDITED, _write_edits(entry.edits, entry.more_edits))
    yield from (_Bullet(_COMMITTED, _write_commit(commit)) for commit in entry.commits)
    yield from map(_write_command, entry.commands)
    if entry.progress:
        yield _Bullet(_PROGRESS, entry.progress)
    if entry.text:
        yield _free_text(entry.text)
    if entry.summary:
        yield _Bullet(_SUMMARY, entry.summary)


def _free_text(text: str) -> _Bullet:
    first_line = text.partition("\n")[0]
    return _Bullet(_FACT if _label_of(f"- {first_line}") else "", text)


def _markdown(bullet: _Bullet) -> str:
    first, *rest = bullet.text.split("\n")
    lines = ["- " + ": ".join(filter(None, (bullet.label, first)))]
    lines += [line and _INDENT + line for line in rest]
    if not lines[-1]:
        lines[-1] = _INDENT  # else it would pass for the gap before the next entry
    return "\n".join(lines)


def _label_of(line: str) -> str:
    """The label with which a line begins, if any."""
    if not line.startswith("- "):
        return ""
    label = line[2:].partition(": ")[0]
    return label if label in _LABELS else ""


def _after_label(line: str, label: str) -> str:
    rest = line.removeprefix("- ").removeprefix(label)
    return rest.removeprefix(": ") if label else rest


def as_written(lines: list[str]) -> list[str]:
    """An entry's lines with our own bullets and indent, whatever a formatter has made of them."""
    if all(line.startswith(("- ", _INDENT)) or not line for line in lines):
        heads = (line[:_LABEL_ROOM] for line in lines if line.startswith("- "))
        if not any(head[2:3].isspace() or "\xa0" in head for head in heads):
            return lines
    later = [line for line in lines if line.startswith(" ") and line.strip()]
    depth = min((len(line) - len(line.lstrip(" ")) for line in later), default=len(_INDENT))
    missing = _INDENT[depth:]
    return [missing + line if line.startswith(" ") else _with_own_bullet(line) for line in lines]


def _with_own_bullet(line: str) -> str:
    labelled = re.match(r"[-*+]\s+([A-Za-z\s]+):(?:\s|$)", line)
    if labelled and (label := " ".join(labelled[1].split())) in _LABELS:
        return "- " + ": ".join(filter(None, (label, line[labelled.end() :])))
    return re.sub(r"^[*+]\s", "- ", line)


def is_continuation(line: str) -> bool:
    return line.startswith(_INDENT)


def _split(lines: Sequence[str]) -> Iterator[_Bullet]:
    starts = [n for n, line in enumerate(lines) if n == 0 or line.startswith("- ")]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        while end > start + 1 and not lines[end - 1]:
            end -= 1
        label = _label_of(lines[start])
        rest = (line.removeprefix(_INDENT) for line in lines[start + 1 : end])
        yield _Bullet(label, "\n".join([_after_label(lines[start], label), *rest]))


def parse(anchor: Anchor, lines: Sequence[str]) -> Entry:
    """Labels count only in a turn, so a fact or a note can never pass for the user's words."""
    if anchor.is_turn:
        return _parse_turn(anchor, list(_split(lines)))
    if not anchor.id:
        return Entry(anchor, text="\n".join(lines))
    texts = list(map(_read_free_text, _split(lines)))
    if anchor.kind in LEARNED:  # each bullet is one line, however an editor has wrapped it
        texts = [" ".join(text.split()) for text in texts]
    return Entry(anchor, text="\n".join(texts))


def _read_free_text(bullet: _Bullet) -> str:
    if not bullet.label or _free_text(bullet.text).label == bullet.label:
        return bullet.text
    return f"{bullet.label}: {bullet.text}"


def _parse_turn(anchor: Anchor, bullets: list[_Bullet]) -> Entry:
    texts: dict[str, list[str]] = {label: [] for label in _LABELS}
    free_text = []
    for bullet in bullets:
        if bullet.label in ("", _FACT):
            free_text.append(bullet.text)
        else:
            texts[bullet.label].append(bullet.text)
    edits, more_edits = _read_edits(", ".join(texts[_EDITED]))
    return Entry(
        anchor,
        text="\n".join(free_text),
        prompt="\n".join(texts[_USER]),
        remarks=tuple(_read_remarks(bullets)),
        plan="\n".join(texts[_PLAN]),
        reply="\n".join(texts[_AGENT]),
        unanswered=tuple(texts[_UNANSWERED]),
        open_items=tuple(texts[_OPEN]),
        edits=edits,
        more_edits=more_edits,
        commits=tuple(map(_read_commit, texts[_COMMITTED])),
        commands=tuple(_read_command(item) for item in bullets if item.label in (_RAN, _FAILED)),
        progress="\n".join(texts[_PROGRESS]),
        summary="\n".join(texts[_SUMMARY]),
    )


def _read_remarks(bullets: list[_Bullet]) -> Iterator[Remark]:
    before = _Bullet("", "")
    for bullet in bullets:
        for kind, label in _REMARKS.items():
            if bullet.label == label:
                about = before.text if before.label == _OCCASIONS[kind] else ""
                yield Remark(kind, bullet.text, about)
        before = bullet


def _write_code(text: str) -> str:
    if text and "`" not in text:
        return f"`{text}`"
    longest_run = max(map(len, re.findall("`+", text)), default=1)
    ticks = "`" * (longest_run + 1)
    return f"{ticks} {text} {ticks}"


def _read_code(text: str) -> tuple[str, str] | None:
    """The code span with which a text begins, and what follows it."""
    ticks = text[: len(text) - len(text.lstrip("`"))]
    if not ticks:
        return None
    pad = "" if ticks == "`" else " "
    code, closed, rest = text.removeprefix(ticks + pad).partition(pad + ticks)
    return (code, rest) if closed else None


def _write_command(command: Run) -> _Bullet:
    text = _write_code(command.text)
    if command.error:
        text += f": {command.error}"
    return _Bullet(_FAILED if command.failed else _RAN, text)


def _read_command(bullet: _Bullet) -> Run:
    text, rest = _read_code(bullet.text) or (bullet.text, "")
    return Run(text, bullet.label == _FAILED, rest.removeprefix(": "))


def _write_commit(commit: Commit) -> str:
    if commit.hash or commit.subject.startswith("`"):
        return f"{_write_code(commit.hash)} {commit.subject}"
    return commit.subject


def _read_commit(text: str) -> Commit:
    if found := _read_code(text):
        return Commit(found[1].removeprefix(" "), found[0])
    return Commit(text)


def _write_edits(paths: Sequence[str], more: int) -> str:
    text = ", ".join(map(_write_path, paths))
    return f"{text} and {more} more" if more else text


def _write_path(path: str) -> str:
    """A path that could be taken for two, or for the count at the end, is quoted."""
    if not path or path.startswith('"') or path.endswith(" more") or ", " in path:
        return json.dumps(path, ensure_ascii=False)
    return path


def _read_edits(text: str) -> tuple[tuple[str, ...], int]:
    more = 0
    if text.endswith(" more"):
        named, _, count = text.removesuffix(" more").rpartition(" and ")
        if count.isdecimal():
            text, more = named, int(count)
    paths = []
    while text:
        path, text = _read_path(text)
        paths.append(path)
    return tuple(paths), more


def _read_path(text: str) -> tuple[str, str]:
    """The first path of a list, and the rest of the list."""
    if text.startswith('"'):
        try:
            path, end = json.JSONDecoder().raw_decode(text)
            return path, text[end:].removeprefix(", ")
        except ValueError:
            pass  # the quote is part of the name
    path, _, rest = text.partition(", ")
    return path, rest


def without_summary(lines: Sequence[str]) -> list[str]:
    """A model's summary is one line, and is added after its entry was written."""
    return [line for line in lines if _label_of(line) != _SUMMARY]


def unindented(lines: Sequence[str]) -> str:
    return "\n".join([line.removeprefix(_INDENT) for line in lines])


def shown(anchor: Anchor, lines: Sequence[str], piece: str) -> str:
    """A piece of the unindented text, made plain, in which only real parts begin with a label.

    `lines` are the entry's own, from the one in which the piece begins.
    """
    result = []
    is_plain = plain(piece) == piece
    for own, line in zip(lines, piece.split("\n"), strict=False):
        label = _label_of(line) if own.startswith(line) else ""
        # Without its control characters, a line can begin like a label, or be several lines.
        first, *others = [line] if is_plain else plain(line).split("\n")
        if not label:
            first = _quoted(first)
        elif label != _FACT and not anchor.is_turn:
            first = f"- {_FACT}: {first[2:]}"
        result.append(first)
        result += map(_quoted, others)
    return "\n".join(result)


def _quoted(line: str) -> str:
    return _INDENT + line if _label_of(line) else line


def passages(text: str) -> list[Passage]:
    """The bullets in text that `shown` gave."""
    found: list[tuple[str, list[str]]] = []
    for line in text.split("\n"):
        if label := _label_of(line):
            found.append((label, [_after_label(line, label)]))
        elif found:
            found[-1][1].append(line)
        else:
            found.append(("", [line]))
    return [Passage(label, "\n".join(lines)) for label, lines in found]


def without_labels(text: str) -> str:
    """The words of an entry that say something."""
    lines = []
    for line in text.split("\n"):
        label = _label_of(line)
        lines.append(_after_label(line, "" if label in _SEARCHABLE_LABELS else label))
    return "\n".join(lines)


def as_users(line: str) -> str:
    return f"{_USER}: {line}"


def looks_like_users(line: str) -> bool:
    return passages(f"- {line}")[0].is_users


def as_note(line: str) -> str:
    """A line from a fact or a note, which must not pass for the user's words."""
    return f"Note: {line}" if looks_like_users(line) else line
