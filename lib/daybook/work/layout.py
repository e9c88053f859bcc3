"""Fitting sections of cited lines into a budget, so that none crowds out another."""

from typing import NamedTuple

from daybook.common import injection
from daybook.common.text import one_line

_MORE_ROOM = len(" (99 of 99999):")


class Line(NamedTuple):
    text: str
    id: str = ""  # the entry that it rests on
    note: str = ""  # a qualification, which is never cut
    weight: int = 0  # where not all fit, the heavier stay


class Section(NamedTuple):
    title: str
    lines: list[Line]
    width: int  # of each line's text
    is_list: bool = True  # else its one line follows the title
    keeps_newest: bool = False  # among lines of the same weight
    most: int | None = None  # lines
    rank: int = 0  # where there is not room for a line of each, the lower are served first


class Shown(NamedTuple):
    """Text that is safe to inject, and the entries that it cites."""

    lines: list[str]
    ids: list[str]

    @property
    def size(self) -> int:
        return sum(len(line) + 1 for line in self.lines)


def cited(line: Line, width: int) -> str:
    text = one_line(injection.inert(line.text), width)
    if line.note:
        text += f" ({injection.inert(line.note)})"
    return f"{text} [{line.id}]" if line.id else text


def _by_priority(section: Section) -> list[int]:
    places = list(range(len(section.lines)))
    if section.keeps_newest:
        places.reverse()
    return sorted(places, key=lambda place: -section.lines[place].weight)[: section.most]


def fit(sections: list[Section], room: int) -> Shown:
    """The sections take turns to add a line each."""
    waiting = [_by_priority(section) for section in sections]
    chosen: list[list[int]] = [[] for _ in sections]
    turn_order = sorted(zip(sections, waiting, chosen, strict=True), key=lambda each: each[0].rank)
    while any(waiting):
        for section, queue, places in turn_order:
            if not queue:
                continue
            cost = len(cited(section.lines[queue[0]], section.width)) + len("- \n")
            if not places or not section.is_list:
                cost += len(section.title)
            if not places and section.is_list:
                cost += _MORE_ROOM
            if cost > room:
                queue.clear()
                continue
            room -= cost
            places.append(queue.pop(0))
    shown = Shown([], [])
    for section, places in zip(sections, chosen, strict=True):
        lines = [section.lines[place] for place in sorted(places)]
        shown.lines.extend(_render(section, lines))
        shown.ids.extend(line.id for line in lines if line.id)
    return shown


def is_whole(sections: list[Section], shown: Shown) -> bool:
    """Whether `fit` had room for every line."""
    lines = [section.lines[: section.most] for section in sections]
    titles = [section for section in sections if section.lines and section.is_list]
    return len(shown.lines) == sum(map(len, lines)) + len(titles)


def _render(section: Section, lines: list[Line]) -> list[str]:
    texts = [cited(line, section.width) for line in lines]
    if not texts:
        return []
    if not section.is_list:
        return [f"{section.title}: {text}" for text in texts]
    title = section.title
    if len(lines) < len(section.lines):
        title += f" ({len(lines)} of {len(section.lines)})"
    return [f"{title}:", *(f"- {text}" for text in texts)]


def shares(wants: list[int], room: int) -> list[int]:
    """Equal shares of the room, with what one does not want going to the others."""
    given = [0 for _ in wants]
    by_size = sorted(range(len(wants)), key=lambda place: wants[place])
    for served, place in enumerate(by_size):
        given[place] = min(wants[place], room // (len(wants) - served))
        room -= given[place]
    return given
