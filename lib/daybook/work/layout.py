"""Fitting blocks of cited lines into a budget, so that none crowds out another."""

from typing import NamedTuple

from daybook.common import injection, sentences
from daybook.common.text import plain

_MORE_ROOM = len(" (99 of 99999):")


class Line(NamedTuple):
    text: str
    id: str = ""  # the entry that it rests on
    note: str = ""  # a qualification, which is never cut
    weight: int = 0  # where not all fit, the heavier stay
    has_outcome: bool = False  # else, or if it is cut, a pointer may still tell its entry


class Block(NamedTuple):
    title: str
    lines: list[Line]
    width: int  # of each line's text
    is_list: bool = True  # else its one line follows the title
    keeps_newest: bool = False  # among lines of the same weight
    most: int | None = None  # lines
    rank: int = 0  # where there is not room for a line of each, the lower are served first


class Shown(NamedTuple):
    """Text, and the entries that it cites."""

    lines: list[str]
    ids: list[str]
    named: tuple[str, ...] = ()  # those of them whose outcome it leaves untold

    @property
    def size(self) -> int:
        """Once it is made safe to inject."""
        return sum(len(injection.inert(line)) + 1 for line in self.lines)


def cited(line: Line, width: int) -> str:
    text = sentences.within(plain(line.text), width)
    if line.note:
        text += f" ({plain(line.note)})"
    return f"{text} [{line.id}]" if line.id else text


def _by_priority(block: Block) -> list[int]:
    places = list(range(len(block.lines)))
    if block.keeps_newest:
        places.reverse()
    return sorted(places, key=lambda place: -block.lines[place].weight)[: block.most]


def fit(blocks: list[Block], room: int) -> Shown:
    """The blocks take turns to add a line each."""
    waiting = [_by_priority(block) for block in blocks]
    chosen: list[list[int]] = [[] for _ in blocks]
    turn_order = sorted(zip(blocks, waiting, chosen, strict=True), key=lambda each: each[0].rank)
    while any(waiting):
        for block, queue, places in turn_order:
            if not queue:
                continue
            cost = Shown([f"- {cited(block.lines[queue[0]], block.width)}"], []).size
            if not places or not block.is_list:
                cost += len(block.title)
            if not places and block.is_list:
                cost += _MORE_ROOM
            if cost > room:
                queue.clear()
                continue
            room -= cost
            places.append(queue.pop(0))
    shown = Shown([], [])
    told: set[str] = set()
    for block, places in zip(blocks, chosen, strict=True):
        lines = [block.lines[place] for place in sorted(places)]
        shown.lines.extend(_render(block, lines))
        shown.ids.extend(line.id for line in lines if line.id)
        told.update(line.id for line in lines if line.has_outcome and len(line.text) <= block.width)
    return shown._replace(named=tuple(name for name in shown.ids if name not in told))


def is_whole(blocks: list[Block], shown: Shown) -> bool:
    """Whether `fit` had room for every line."""
    lines = [block.lines[: block.most] for block in blocks]
    titles = [block for block in blocks if block.lines and block.is_list]
    return len(shown.lines) == sum(map(len, lines)) + len(titles)


def _render(block: Block, lines: list[Line]) -> list[str]:
    texts = [cited(line, block.width) for line in lines]
    if not texts:
        return []
    if not block.is_list:
        return [f"{block.title}: {text}" for text in texts]
    title = block.title
    if len(lines) < len(block.lines):
        title += f" ({len(lines)} of {len(block.lines)})"
    return [f"{title}:", *(f"- {text}" for text in texts)]
