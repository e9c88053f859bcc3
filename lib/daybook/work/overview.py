"""Short forms for a session's start: a line for each piece, and a compacted conversation."""

from daybook.common.text import one_line
from daybook.work import brief, goals, layout, standing, wording
from daybook.work.layout import Section, Shown
from daybook.work.pieces import Piece
from daybook.work.standing import Line
from daybook.work.turns import Turn

_BRANCH = 60  # characters
_TITLE_LINE = 130
_GIST_LINE = 260
_GOAL = 450
_INSTRUCTION = 220
_WITH_OUTCOME = 3  # the newest pieces also tell how they came out


def of_pieces(pieces: list[Piece], title: str, room: int) -> Shown:
    """`pieces` has the newest first. Where not all fit, the unfinished stay."""
    lines = [_line(piece, number) for number, piece in enumerate(pieces)]
    return layout.fit([Section(title, lines, _GIST_LINE)], room)


def _line(piece: Piece, number: int) -> Line:
    goal = goals.find(piece.turns, piece.branch)
    place = piece.last.day
    if piece.branch:
        place += f" on {one_line(piece.branch, _BRANCH)}"
    text = f"{place}: {goals.title_of(goal, piece.turns)}"
    reply = wording.prose(goal.turn.entry.reply)
    if number < _WITH_OUTCOME and goal.is_stated and reply:
        text += f" → {reply}"
    left = standing.unfinished(piece.turns, piece.is_followed)
    note = f"unfinished: {one_line(left[0].text, _BRANCH)}" if left else ""
    weight = 2 if number < _WITH_OUTCOME else int(bool(left))
    return Line(text, goal.turn.id, note, weight)


def after_compaction(turns: list[Turn], room: int) -> Shown:
    """What a host's summary loses: the user's exact words, and what is still open."""
    piece = Piece("", turns)
    made = brief.of(piece)
    told = {line.id for line in [*made.goal, *made.decided]}
    asked = [
        Line(f'"{goals.asked(turn)}"', turn.id)
        for turn in turns
        if turn.id not in told and turn.entry.prompt and wording.substance(goals.asked(turn))
    ]
    sections = [
        Section("This conversation's goal", made.goal, min(_GOAL, room // 4), is_list=False),
        Section("Approved plan", made.plan, min(_GOAL, room // 5), is_list=False, rank=1),
        Section("The user's instructions in it", made.decided, _INSTRUCTION, keeps_newest=True),
        Section("Also asked", asked, _TITLE_LINE, keeps_newest=True, rank=2),
        Section("Still open", made.left, _TITLE_LINE),
    ]
    return layout.fit(sections, room)
