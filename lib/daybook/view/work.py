"""Conversations, and pieces of work with their briefs, as the page shows them."""

from typing import NamedTuple

from daybook.common import sentences
from daybook.common.text import one_line
from daybook.store.entry import Entry
from daybook.view import markup
from daybook.view.markup import Markup
from daybook.view.reading import Selection
from daybook.work import brief, left, pieces, resume
from daybook.work.layout import Line
from daybook.work.pieces import Piece, Work

# In characters
_LINE = 420
_NOTE = 700
_LONG_WORD = 16

_ASKED_OF_GIT = 8  # the newest pieces. Each costs several runs of git


class PageConversation(NamedTuple):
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


class PagePiece(NamedTuple):
    key: str  # the same in the next page, so links last
    title: str
    branch: str
    ids: list[str]
    brief: dict[str, list[Cited]]


def conversations(work: Work, reading: Selection) -> list[PageConversation]:
    in_force = {turn.id for turn in reading.in_force}
    found = []
    for turns in pieces.conversations(
        each for each in reading.entries.values() if each.conversation
    ):
        anchor = turns[-1].anchor
        title = _title(work, [turn for turn in turns if turn.id in in_force] or turns)
        ids = [turn.id for turn in turns]
        reopen = resume.reopen_command(work, turns[-1])
        found.append(PageConversation(turns[0].conversation, anchor.session, title, reopen, ids))
    return found


def _cut_cleanly(text: str) -> str:
    """A text that was cut ends with a whole word, and leaves no code open."""
    if not text.endswith("…"):
        return text
    start, _, last = text.rpartition(" ")
    kept = start.rstrip(".,;: ") if start and len(last) < _LONG_WORD else text.removesuffix("…")
    return f"{kept}…`" if kept.count("`") % 2 else f"{kept}…"


def _title(work: Work, turns: list[Entry]) -> str:
    return _cut_cleanly(work.title(turns).replace("`", ""))


def _cited(line: Line, part: str) -> Cited:
    width = _NOTE if part in ("note", "earlier") else _LINE
    text = markup.of_line(_cut_cleanly(one_line(line.text, width)))
    return Cited(text, line.note, line.id, is_aside=line.weight < 0)


def _ending(last: Entry) -> dict[str, list[Line]]:
    """The last request and its answer, each in a row of its own."""
    asked = sentences.flat(last.prompt)
    told = map(sentences.flat, last.text.splitlines())  # by hand, or by another tool
    answer = sentences.prose(last.reply) or " · ".join(filter(None, told))
    return {
        "asked": [Line(f'"{asked}"', last.id)] if asked else [],
        "ended": [Line(answer or "No reply is recorded.", last.id)],
    }


def _undated(lines: list[Line]) -> list[Line]:
    """The page dates each line itself."""
    return [line._replace(text=line.text.partition(" ")[2]) for line in lines]


def _for_people(made: brief.Brief, piece: Piece, title: str) -> dict[str, list[Line]]:
    """Without what the page shows beside the brief: its title, and when and where it ended."""
    parts = made._replace(
        goal=[line._replace(text=line.text.removeprefix(f"{title}. ")) for line in made.goal],
        note=_undated(made.note),
        earlier=_undated(made.earlier),
        later=_undated(made.later),
    )._asdict()
    del parts["heading"], parts["before"], parts["understood"]
    return parts | _ending(piece.last)


def _surely_left(work: Work, piece: Piece) -> list[Line]:
    """What `log --open` lists. A conversation's tasks go with the piece in which it ended."""
    ids = {turn.id for turn in piece.turns}
    whole = (work.timeline.conversations([turns[0].conversation]) for turns in piece.conversations)
    ended_here = (turns for turns in whole if turns and turns[-1].id in ids)
    return [line for turns in ended_here for line in left.in_conversation(work, turns)]


def shown(work: Work, piece: Piece, made: brief.Brief) -> PagePiece:
    title = _title(work, piece.turns)
    listed = _surely_left(work, piece) if made.left else []
    surely = [line for line in made.left if line in listed]
    perhaps = [line for line in made.left if line not in surely]
    parts = _for_people(made, piece, title) | {"left": surely, "perhaps": perhaps}
    return PagePiece(
        key=piece.branch if piece.branch and not piece.is_one_of_many else piece.turns[0].id,
        title=title,
        branch=piece.branch,
        ids=[turn.id for turn in piece.turns],
        brief={
            part: [_cited(line, part) for line in lines] for part, lines in parts.items() if lines
        },
    )


def briefs(work: Work, reading: Selection) -> list[tuple[Piece, brief.Brief]]:
    """Newest first. Git is asked of older ones only whether what they left is still open."""
    found = work.among(reading.in_force)
    work.read_accounts(turn.conversation for turn in reading.in_force)
    quick = work.without_git()
    newest = [(piece, brief.of(work, piece)) for piece in found[:_ASKED_OF_GIT]]
    return newest + [
        (piece, brief.of(quick, piece)._replace(left=left.of(work, piece)))
        for piece in found[_ASKED_OF_GIT:]
    ]
