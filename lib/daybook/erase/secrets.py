"""Finding what today's redaction would remove from a store. Nothing here writes."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from daybook.capture import state
from daybook.common import files, parallel, paths
from daybook.erase import masking, places
from daybook.erase.masking import Clean, Masked, Spot
from daybook.erase.places import Place
from daybook.redaction import Redactor, redact
from daybook.store import failures, layout, redacted
from daybook.store.store import Store

_WORTH_SHARING = 30  # files, among several processes
_HELD_BY_HOOKS = ("prompt", "remarks")  # the rest of their state is ids and positions


class Secret(NamedTuple):
    file: str
    line: int
    context: str  # with a mark where the secret is


class Holder(NamedTuple):
    """A file, and how to redact one of its kind."""

    place: Place
    mask: Callable[[str, Clean], Masked]
    is_ours: bool = True  # else it is the user's own, outside the store


class Survey(NamedTuple):
    findings: list[Secret]
    holders: list[Holder]  # the files with those findings
    unreachable: list[str]  # what cannot be redacted
    redactor: Redactor  # it knows the values


def _holder(place: Place) -> Holder:
    if places.is_swap(place):
        return Holder(place, masking.whole, place.is_ours)
    if place.has_entries:
        return Holder(place, masking.markdown, place.is_ours)
    if place.top == layout.TRANSCRIPTS:
        return Holder(place, masking.rows)
    if place.top == layout.PROPOSALS or place.path.name == "meta.json":
        return Holder(place, masking.table)
    return Holder(place, masking.plain)


def _aside(path: Path) -> Place:
    name = paths.portable(str(path))
    return Place(name, path, name)


def _holders(store: Store) -> list[Holder]:
    found = [_holder(place) for place in places.every(store)]
    for path in sorted(state.every_file(store)):
        found.append(Holder(_aside(path), partial(masking.table, only=_HELD_BY_HOOKS)))
    return [*found, Holder(_aside(failures.log_path(store)), masking.table)]


def _telling_parts(holder: Holder) -> list[str] | None:
    """Where a secret is recognised without knowing its value. None if the file is unreadable."""
    recognised = []

    def look(part: str) -> str:
        if redact(part) != part:
            recognised.append(part)
        return part

    try:
        holder.mask(places.read(holder.place).text, look)
    except (OSError, files.UnreadableError):
        return None
    return recognised


def survey(store: Store, *, only_markdown: bool = False) -> Survey:
    """Every file is read twice: a value is masked also where it stands before its name is given."""
    redactor = Redactor(redacted.read(store))
    redactor.learn_surroundings(os.environ, {store.project.folder, store.project.worktree})
    result = Survey([], [], [], redactor)
    holders = [each for each in _holders(store) if each.place.has_entries or not only_markdown]
    read = parallel.mapped(_telling_parts, holders, is_long=len(holders) > _WORTH_SHARING)
    readable = []
    for holder, parts in zip(holders, read, strict=True):
        if parts is None:
            result.unreachable.append(places.unchecked(holder.place))
            continue
        for part in parts:
            redactor.learn(part)
        readable.append((holder, bool(parts)))
    # The telling files last, so that after a crash the values can still be learned from them.
    for holder, is_telling in sorted(readable, key=lambda pair: pair[1]):
        text = places.read(holder.place).text
        # JSON can spell a value in a way that shows only once it is parsed.
        if is_telling or "\\u" in text or redactor.mask(text) != text:
            _add(result, holder, holder.mask(text, redactor.redact).spots)
    result.findings.sort()
    return result


def _add(result: Survey, holder: Holder, spots: list[Spot]) -> None:
    if not spots:
        return
    if holder.is_ours:
        result.findings.extend(Secret(holder.place.shown, *spot) for spot in spots)
        result.holders.append(holder)
        return
    lines = ", ".join(str(spot.line) for spot in spots)
    problem = f"{holder.place.shown} has a secret (line {lines}), and lies outside the store"
    result.unreachable.append(f"{problem}. Edit it by hand: until then the index has it too")
