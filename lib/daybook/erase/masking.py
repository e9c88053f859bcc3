"""Redacting a file that is already written, so that it keeps its structure. Nothing here writes."""

import json
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from daybook.common.text import one_line
from daybook.erase import rewriting
from daybook.redaction import MARK, PRIVATE
from daybook.store import bullets, journal
from daybook.store.journal import Section

Clean = Callable[[str], str]

_BEFORE = 50  # characters of context
_AFTER = 30
# These fields name and link things, and are never a person's text.
_IDENTIFIERS = frozenset(
    {
        *("anchor", "id", "kind", "host", "session", "turn", "at", "branch", "commit", "hash"),
        *("check", "chat", "name", "status", "sources", "created_at", "updated_at"),
        *("content_hash", "mined_hash", "installed_hash", "installed_hashes", "installed_paths"),
    }
)


class Spot(NamedTuple):
    line: int
    context: str  # as it reads afterwards, so it cannot give the secret away


class Rewritten(NamedTuple):
    section: Section  # as it was
    before: str
    after: str  # the whole entry's markdown


class Masked(NamedTuple):
    text: str
    spots: list[Spot]
    entries: tuple[Rewritten, ...] = ()


def _context(old: str, new: str) -> str:
    pairs = enumerate(zip(old, new, strict=False))
    same = next((n for n, (was, now) in pairs if was != now), len(new))
    places = (new.find(mark, max(same - len(mark), 0)) for mark in (MARK, PRIVATE))
    first = min((place for place in places if place >= 0), default=same)
    start = max(first - _BEFORE, 0)
    shown = one_line(new[start:], _BEFORE + len(MARK) + _AFTER)
    return f"…{shown}" if start else shown


def _spots(old: str, new: str, first_line: int) -> Iterator[Spot]:
    if old == new:
        return
    before, after = old.split("\n"), new.split("\n")
    for change, start, end, new_start, new_end in SequenceMatcher(a=before, b=after).get_opcodes():
        if change != "replace":
            continue
        pairs = zip(before[start:end], after[new_start:new_end], strict=False)
        for line, (was, now) in enumerate(pairs, first_line + start):
            if was != now:
                yield Spot(line, _context(was, now))


def _changed(old: str, new: str, first_line: int = 1) -> Masked:
    spots = list(_spots(old, new, first_line))
    if new != old and not spots:  # only whole lines have gone
        spots = [Spot(first_line, _context(old, new))]
    return Masked(new, spots)


def _cleaned(value: Any, clean: Clean, key: str = "") -> Any:
    """JSON or a record, with each text in it cleaned as it was when it was captured: alone."""
    if key in _IDENTIFIERS:
        return value
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, dict):
        return {name: _cleaned(item, clean, name) for name, item in value.items()}
    if hasattr(value, "_asdict"):
        return value._replace(**_cleaned(value._asdict(), clean))
    if isinstance(value, list | tuple):
        return type(value)(_cleaned(item, clean) for item in value)
    return value


def plain(text: str, clean: Clean) -> Masked:
    return _changed(text, clean(text))


def whole(text: str, clean: Clean) -> Masked:
    """For a file that cannot be edited, and so loses all its text if it has a secret."""
    return (
        Masked(text, []) if clean(text) == text else Masked("", [Spot(1, "(the whole file goes)")])
    )


def _dump(value: object, indent: int | None) -> str:
    text = json.dumps(value, ensure_ascii=False, indent=indent)
    return text.encode(errors="replace").decode()  # JSON can spell half a character


def _json(text: str, clean: Clean, indent: int | None, only: Sequence[str] = ()) -> Masked:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return plain(text, clean)  # it was torn, or edited by hand
    if only and isinstance(value, dict):
        new = value | {key: _cleaned(value[key], clean) for key in only if key in value}
    else:
        new = _cleaned(value, clean)
    if new == value:
        return Masked(text, [])
    return _changed(_dump(value, indent), _dump(new, indent))


def table(text: str, clean: Clean, only: Sequence[str] = ()) -> Masked:
    """A JSON file, or `only` some keys of it."""
    first_key = text.partition("\n")[2]
    indent = len(first_key) - len(first_key.lstrip(" "))
    masked = _json(text, clean, indent or None, only)
    if text.endswith("\n") and not masked.text.endswith("\n"):
        return masked._replace(text=f"{masked.text}\n")
    return masked


def rows(text: str, clean: Clean) -> Masked:
    """JSON Lines."""
    masked = [_json(row, clean, None) for row in text.split("\n")]
    spots = [spot._replace(line=n) for n, row in enumerate(masked, 1) for spot in row.spots]
    return Masked("\n".join(row.text for row in masked), spots)


def markdown(text: str, clean: Clean) -> Masked:
    """Entry by entry, so that nothing which is left open in one can swallow the next.

    A changed entry's anchor loses the hashes of its earlier texts, which had the secret too.
    """
    lines = text.split("\n")
    parts: list[Masked] = []
    entries = []
    done = 0

    def add_gap(end: int) -> None:
        if done < end:  # front matter, and headings with no text of their own
            gap = "\n".join(lines[done:end])
            parts.append(_changed(gap, clean(gap), done + 1))

    for section in journal.parse(text):
        add_gap(section.start_line - 1)
        done = section.end_line
        before = "\n".join(lines[section.start_line - 1 : done])
        part = _changed(before, _entry(section, before, clean), section.start_line)
        if part.spots:
            part = part._replace(text=rewriting.without_former_hashes(part.text, section))
            entries.append(Rewritten(section, before, part.text))
        parts.append(part)
    add_gap(len(lines))
    spots = [spot for part in parts for spot in part.spots]
    return Masked("\n".join(part.text for part in parts), spots, tuple(entries))


def _entry(section: Section, text: str, clean: Clean) -> str:
    if not section.anchor.pairs():
        return clean(text)  # the heading may say what the text below it is
    head = text.split("\n")[: -len(section.lines)]
    if section.heading:
        head[0] = clean(head[0])
    return "\n".join([*head, _body(section, clean)])


def _body(section: Section, clean: Clean) -> str:
    """Part by part. An entry that a person has laid out keeps its layout, and is read as text."""
    body, entry = "\n".join(section.lines), section.entry
    cleaned = _cleaned(entry, clean)  # first in any case, so that `clean` learns from the parts
    if bullets.render(entry) != body:
        return clean(body)
    return body if cleaned == entry else bullets.render(cleaned)
