"""Before the first edit of a file: the facts and the user's decisions that name it."""

from collections.abc import Iterator
from typing import NamedTuple

from daybook.common.text import counted, one_line
from daybook.hooks import gate
from daybook.index import chunks
from daybook.inject import facts, rulings, told
from daybook.inject.rulings import Ruling
from daybook.inject.sieve import Sieve, is_daily
from daybook.inject.told import Listener, Told
from daybook.store import global_facts
from daybook.store.entry import FACT, Anchor
from daybook.store.sources import Source
from daybook.work.shelf import Shelf

_MOST = 5  # lines for one call
_DECISIONS = 3  # of those
_LINE = 320  # characters
_NAMED_FILES = 3


class _Found(NamedTuple):
    id: str
    day: str
    origin: str
    ruling: Ruling
    edited: tuple[str, ...] = ()  # by the turn in which it was said
    is_decision: bool = False


def tell(shelf: Shelf, sieve: Sieve, paths: list[str], listener: Listener) -> Told:
    """`paths` are relative to the project."""
    names = {path.rpartition("/")[2] for path in paths}
    holding = sieve.holding(set(map(gate.file_key, names)), names)
    found: dict[str, _Found] = {}
    named: dict[str, None] = {}
    for each in sorted(_candidates(shelf, holding, listener), key=lambda each: each.day)[::-1]:
        for path in paths:
            if any(rulings.means(name, path, each.edited) for name in each.ruling.names):
                found.setdefault(each.ruling.text, each)
                named[path] = None
    if not found:
        return Told()
    standing = [each for each in found.values() if not each.is_decision]
    decisions = [each for each in found.values() if each.is_decision]
    shown = [*standing, *decisions[:_DECISIONS]][:_MOST]
    lines = list(map(_line, shown))
    if missing := len(found) - len(shown):
        lines.append(f"({counted(missing, 'older one')} left out. Search for the file's name.)")
    opening = f"Remembered about {one_line(', '.join(list(named)[:_NAMED_FILES]), _LINE)}."
    return told.compose(opening, lines, [each.id for each in shown], "expand", listener.chat)


def _line(found: _Found) -> str:
    text = one_line(found.ruling.text, _LINE)
    if found.is_decision:
        text = f'"{text}"'
    if found.ruling.occasion:
        text += f" ({found.ruling.occasion})"
    return " ".join(filter(None, ["-", found.day, f"[{found.id}]", f"{found.origin}:", text]))


def _candidates(shelf: Shelf, holding: list[Source], listener: Listener) -> Iterator[_Found]:
    for turn in shelf.in_journals({source.path for source in holding if is_daily(source)}):
        if listener.knows(turn.anchor):
            continue
        is_decision = turn.anchor.kind != FACT
        origin = f"{_speaker(shelf, turn.anchor)} said" if is_decision else "Fact"
        for ruling in rulings.of_entry(turn.entry):
            yield _Found(turn.id, turn.day, origin, ruling, turn.entry.edits, is_decision)
    if shelf.chat:
        return
    for source in holding:
        if source.name == global_facts.SOURCE:
            yield from _global_facts(shelf)
        elif not is_daily(source) and source.wing in ("", shelf.store.settings.wing):
            yield from _in_note(shelf, source)


def _speaker(shelf: Shelf, anchor: Anchor) -> str:
    if anchor.author not in ("", shelf.store.author.name):
        return "A teammate"
    return "Somebody in this chat" if anchor.chat else "The user"


def _global_facts(shelf: Shelf) -> Iterator[_Found]:
    for fact in facts.of_user(shelf.store):
        ruling = Ruling(fact.text, rulings.names_in(fact.text))
        yield _Found(fact.id, fact.day, "Global fact", ruling)


def _in_note(shelf: Shelf, source: Source) -> Iterator[_Found]:
    """A durable note, or an agent's own."""
    origin = f"Wing {source.wing}" if source.wing else source.file.name
    gone = shelf.gone(since="")
    for section in shelf.sections(source):
        names = chunks.names(section, shelf.store.settings.index.chunk_size)
        if not names.among(gone) and not section.anchor.is_turn:
            for ruling in rulings.of_text(section.text):
                yield _Found(names.name, section.anchor.at[:10], origin, ruling)
