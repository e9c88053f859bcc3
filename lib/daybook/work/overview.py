"""Short forms for a session's start: a line for each piece, and a compacted conversation."""

from daybook.common import sentences
from daybook.common.text import one_line
from daybook.store.entry import Entry
from daybook.work import brief, goals, layout, progress
from daybook.work.layout import Block, Line, Shown
from daybook.work.pieces import Piece

_BRANCH = 60  # characters
_TITLE_LINE = 130
_WIDTHS = (300, 220, 150)
_OPEN_ITEM = 70
_GOAL = 450
_INSTRUCTION = 220
_WITH_OUTCOME = 3  # the newest pieces also tell how they came out


class Listing:
    """One titled line for each piece. `pieces` has the newest first."""

    def __init__(self, pieces: list[Piece], title: str) -> None:
        self._title = title
        self._lines = [_line(piece.abridged(), number) for number, piece in enumerate(pieces)]

    def within(self, room: int) -> Shown:
        """Lines get shorter before any is left out, and then the unfinished stay."""
        for width in _WIDTHS:
            shown = layout.fit([Block(self._title, self._lines, width)], room)
            if len(shown.ids) == len(self._lines):
                break
        return shown


def _line(piece: Piece, number: int) -> Line:
    goal = goals.first(piece.from_start)
    place = piece.last.day
    if piece.branch:
        place += f" on {one_line(piece.branch, _BRANCH)}"
    text = f"{place}: {goals.title([goal])}"
    is_newest = number < _WITH_OUTCOME
    reply = sentences.prose(goal.reply) if is_newest else ""
    if reply:
        text += f" → {reply}"
    left = progress.unfinished(piece.turns, piece.is_followed)
    note = f"unfinished: {one_line(left[0].text, _OPEN_ITEM)}" if left else ""
    is_whole = bool(reply) or (bool(goal.text) and text.endswith(sentences.flat(goal.text)))
    return Line(text, goal.id, note, int(is_newest) + int(bool(left)), has_outcome=is_whole)


def after_compaction(turns: list[Entry], room: int) -> Shown:
    """What a host's summary loses: the user's exact words, and what is still open."""
    piece = Piece("", turns).abridged()
    made = brief.of(piece)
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
