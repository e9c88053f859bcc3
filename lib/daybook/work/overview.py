"""Short forms for a session's start: a line for each piece, and a compacted conversation."""

from daybook import wordings
from daybook.common import sentences
from daybook.common.text import one_line
from daybook.store.entry import Entry
from daybook.work import brief, goals, layout, left
from daybook.work.layout import Block, Line, Shown
from daybook.work.pieces import Piece, Work

_BRANCH = 60  # characters
_TITLE_LINE = 130
_WIDTH = 820
_REPLY = 260
_LAST_PROMPT = 80
_OPEN_ITEM = 70
_GOAL = 450
_INSTRUCTION = 220
_FEWEST = 4  # pieces
_WITH_OUTCOME = 3  # the newest pieces also tell how they came out


class Listing:
    """One titled line for each piece. `pieces` has the newest first."""

    def __init__(self, work: Work, pieces: list[Piece], title: str) -> None:
        self._title = title
        abridged = [piece.abridged() for piece in pieces]
        self._titled = [_titled(work, piece) for piece in abridged]
        self._outcomes = [_outcome(work, piece) for piece in abridged[:_WITH_OUTCOME]]

    def within(self, room: int) -> Shown:
        """An outcome is told whole or not at all. Of the other lines, the unfinished stay."""
        for count in reversed(range(len(self._outcomes) + 1)):
            told = list(map(_with_outcome, self._titled, self._outcomes[:count]))
            lines = [*told, *self._titled[count:]]
            shown = layout.fit([Block(self._title, lines, _WIDTH)], room)
            if len(shown.ids) >= min(len(lines), _FEWEST):
                break
        return shown


def _titled(work: Work, piece: Piece) -> Line:
    place = piece.last.day
    if piece.branch:
        place += f" on {one_line(piece.branch, _BRANCH)}"
    goal, title = goals.first(piece.from_start), work.title(piece.from_start)
    items = left.unfinished(work, piece)
    note = f"unfinished: {one_line(items[0].text, _OPEN_ITEM)}" if items else ""
    is_whole = bool(goal.text) and title == sentences.flat(goal.text)
    return Line(f"{place}: {title}", goal.id, note, int(bool(items)), has_outcome=is_whole)


def _outcome(work: Work, piece: Piece) -> Line | None:
    """How it ended, and never how its first answer began."""
    own = [turn for turn in piece.turns if turn.conversation == piece.last.conversation]
    for note in brief.note_on(work, own):
        return note._replace(text=f"→ {note.text.partition(' ')[2]}")
    last = next((turn for turn in reversed(own) if not _is_small_talk(turn)), piece.last)
    if not last.reply:
        return None
    text = f"→ {sentences.prose(last.reply)}"
    if last.id != goals.first(piece.from_start).id:
        text = f"… {brief.exchange(last, _LAST_PROMPT)}"
    return Line(sentences.within(text, _REPLY), last.id, has_outcome=True)


def _is_small_talk(turn: Entry) -> bool:
    """Such as "thanks", and unlike "no"."""
    says_little = not goals.request(turn).weight and len(turn.reply) < sentences.SUBSTANTIAL
    return says_little and not (turn.edits or turn.commits or wordings.forbids(turn.prompt))


def _with_outcome(line: Line, outcome: Line | None) -> Line:
    if not outcome:
        return line
    note = "; ".join(filter(None, (outcome.note, line.note)))
    return outcome._replace(text=f"{line.text} {outcome.text}", note=note, weight=2)


def after_compaction(work: Work, turns: list[Entry], room: int) -> Shown:
    """What a host's summary loses: the user's exact words, and what is still open."""
    piece = Piece("", turns).abridged()
    made = brief.of(work, piece)
    told = {line.id for line in [*made.goal, *made.decided]}
    asked = [
        Line(f'"{goals.request(turn).text}"', turn.id)
        for turn in piece.turns
        if turn.id not in told and turn.prompt and goals.request(turn).weight
    ]
    blocks = [
        Block(
            "Asked in this conversation",
            made.goal,
            min(_GOAL, room // 4),
            is_list=False,
        ),
        Block("Approved plan", made.plan, min(_GOAL, room // 5), is_list=False, rank=1),
        Block("The user's instructions in it", made.decided, _INSTRUCTION, keeps_newest=True),
        Block("Also said", asked, _TITLE_LINE, keeps_newest=True, rank=2),
        Block("Still open", made.left, _TITLE_LINE),
    ]
    # The replies are not told, so auto-recall may still point to these turns.
    return layout.fit(blocks, room)._replace(ids=[], named=())
