"""What a correction replaces."""

from typing import NamedTuple

from daybook.common.text import one_line
from daybook.errors import UsageError
from daybook.index import links, terms
from daybook.index.catalog import Filter
from daybook.index.refresh import Index
from daybook.search import expand
from daybook.store import sources

_QUOTED = 80  # characters


class Replaced(NamedTuple):
    id: str
    is_global: bool
    is_personal: bool
    lines: str = ""  # of a note: the ids of the points that are meant, with commas between them


def meant(index: Index, name: str, correction: str) -> Replaced:
    """An entry that was replaced before stands for what now holds in its place."""
    named = expand.expand(index, name)
    places = [] if named.is_remote else expand.locate(index, name)[:1]
    notes = [each for each in places if each.source.wing or _is_durable(each.source.name)]
    lines: list[str] = []
    if notes and not named.anchor.id:
        lines = _points(index, notes[0], correction)
        earlier = index.catalog.replacing_point(lines[0]) if len(lines) == 1 else ""
    else:
        earlier = "" if named.anchor.is_turn else named.id
    current = index.catalog.current(earlier, Filter()) if earlier else None
    is_personal = bool(named.anchor.personal) or any(
        sources.is_personal(each.source.name) for each in places
    )
    if current and current.entry != named.id:
        return Replaced(current.entry, expand.expand(index, current.entry).is_global, is_personal)
    return Replaced(named.id, named.is_global, is_personal, ",".join(lines))


def _is_durable(source: str) -> bool:
    return bool(sources.note_of(sources.inner(source)))


def _points(index: Index, note: expand.Located, correction: str) -> list[str]:
    """Those that share most with the correction. If none shares a word, the section is meant."""
    texts = {name: " ".join(lines) for name, lines in links.points_of(note.section)}
    texts = {name: text for name, text in texts.items() if text.strip()}
    subject = set(terms.stem([terms.words(correction, query=True)])[0])
    held = dict(zip(texts, terms.held_in(list(texts.values()), subject), strict=True))

    def weight(name: str) -> float:
        """A word that several points have does not tell them apart."""
        return sum(1 / sum(word in own for own in held.values()) for word in held[name])

    best = max(map(weight, texts), default=0)
    chosen = [name for name in texts if weight(name) == best]
    quoted = "; ".join(one_line(texts[name].lstrip("-* "), _QUOTED) for name in chosen)
    if best and not set.intersection(*(set(held[name]) for name in chosen)):
        raise UsageError(f"that could correct any of these, so use more words of one: {quoted}")
    if len(texts) > 1:
        index.notices.append(f"of that note, this is no longer told: {quoted}")
    return chosen
