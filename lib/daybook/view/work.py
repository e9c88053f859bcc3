"""Conversations, and pieces of work with their briefs, as the page shows them."""

from typing import NamedTuple

from daybook.common.text import one_line
from daybook.view import markup
from daybook.view.markup import Markup
from daybook.view.reading import Reading
from daybook.work import brief, goals, pieces, resume, standing, wording
from daybook.work.layout import Line
from daybook.work.pieces import Piece, Work
from daybook.work.turns import Turn

# In characters
_LINE = 420
_LONG_WORD = 16

_ASKED_OF_GIT = 8  # the newest pieces. Each costs several runs of git


class Conversation(NamedTuple):
    key: str
    session: str  # empty for entries that were written by hand
    title: str
    reopen: str  # the host's command
    ids: list[str]


class Cited(NamedTuple):
    text: Markup
    note: str
    id: str
    is_aside: bool  # left out where there is little room


class Shown(NamedTuple):
    key: str
    title: str
    branch: str
    ids: list[str]
    brief: dict[str, list[Cited]]
    open: list[Cited]


def conversations(work: Work, reading: Reading) -> list[Conversation]:
    names = {item.turn: name for name, item in reading.items.items() if item.is_talk}
    in_force = set(_in_force(reading))
    found = []
    for turns in pieces.conversations(names):
        anchor = turns[-1].anchor
        title = _title([turn for turn in turns if turn in in_force] or turns)
        ids = [names[turn] for turn in turns]
        reopen = resume.reopen_command(work, turns[-1])
        found.append(Conversation(turns[0].conversation, anchor.session, title, reopen, ids))
    return found


def _in_force(reading: Reading) -> list[Turn]:
    """The period's turns, without those that were replaced or taken back."""
    replaced = {item.turn.anchor.replaces for item in reading.items.values()}
    within = (item for name, item in reading.items.items() if name in reading.within)
    turns = (item.turn for item in within if item.is_talk)
    return [turn for turn in turns if not turn.anchor.rewound and not turn.names.among(replaced)]


def _cut_cleanly(text: str) -> str:
    """A text that was cut ends with a whole word, and leaves no code open."""
    if not text.endswith("…"):
        return text
    start, _, last = text.rpartition(" ")
    kept = start.rstrip(".,;: ") if start and len(last) < _LONG_WORD else text.removesuffix("…")
    return f"{kept}…`" if kept.count("`") % 2 else f"{kept}…"


def _title(turns: list[Turn], branch: str = "") -> str:
    return _cut_cleanly(goals.title(turns, branch).replace("`", ""))


def _cited(line: Line) -> Cited:
    text = markup.of_line(_cut_cleanly(one_line(line.text, _LINE)))
    return Cited(text, line.note, line.id, is_aside=line.weight < 0)


def _ending(last: Turn) -> dict[str, list[Line]]:
    """The last request and its answer, each in a row of its own."""
    asked = wording.flat(last.entry.prompt)
    told = map(wording.flat, last.entry.text.splitlines())  # by hand, or by another tool
    answer = wording.prose(last.entry.reply) or " · ".join(filter(None, told))
    return {
        "asked": [Line(f'"{asked}"', last.id)] if asked else [],
        "ended": [Line(answer or "No reply is recorded.", last.id)],
    }


def _for_people(made: brief.Brief, piece: Piece, title: str) -> dict[str, list[Line]]:
    """Without what the page shows beside the brief: its title, and when and where it ended."""
    parts = made._replace(
        goal=[line._replace(text=line.text.removeprefix(f"{title}. ")) for line in made.goal],
        later=[line._replace(text=line.text.partition(" ")[2]) for line in made.later],
    )._asdict()
    del parts["heading"], parts["before"]
    return parts | _ending(piece.last)


def _shown(piece: Piece, made: brief.Brief, names: dict[Turn, str]) -> Shown:
    title = _title(piece.turns, piece.branch)
    parts = _for_people(made, piece, title)
    return Shown(
        key=piece.branch or names[piece.turns[0]],  # the same in the next page, so links last
        title=title,
        branch=piece.branch,
        ids=[names[turn] for turn in piece.turns],
        brief={name: list(map(_cited, lines)) for name, lines in parts.items() if lines},
        open=list(map(_cited, standing.unfinished(piece.turns, piece.is_followed))),
    )


def briefs(work: Work, reading: Reading, *, with_later: bool) -> list[tuple[Piece, brief.Brief]]:
    """Newest first. `with_later` adds what has happened since, which lies outside the period."""
    found = work.among(_in_force(reading))
    count = _ASKED_OF_GIT if with_later else 0
    newest = [(piece, resume.whole_brief(work, piece)) for piece in found[:count]]
    return newest + [(piece, brief.of(piece)) for piece in found[count:]]


def every(reading: Reading, with_briefs: list[tuple[Piece, brief.Brief]]) -> list[Shown]:
    names = {item.turn: name for name, item in reading.items.items()}
    return [_shown(piece, made, names) for piece, made in with_briefs]
