"""What the other hosts' own memories hold about this project."""

import re

from daybook.common import sentences
from daybook.index import overlap
from daybook.index.timeline import Established, Timeline
from daybook.store import bullets
from daybook.store.finding import HOST_NOTE
from daybook.work import layout
from daybook.work.layout import Block, Line, Shown

_TITLE = "From another agent's own memory, not reviewed by the user"
_WIDTH = 320  # characters
_MOST = 12
_LINK = r"\]\(([^()\s]+\.md)\)"


class Listing:
    """Each once, and the newest first. Those of the listener's own host are withheld."""

    def __init__(self, timeline: Timeline) -> None:
        notes = timeline.of_kind(HOST_NOTE)[::-1]
        sources = {note.source for note in notes}
        self._indexes = [note.id for note in notes if _only_points(note, sources)]
        self._lines = _lines(timeline, [note for note in notes if not _only_points(note, sources)])

    def within(self, room: int) -> Shown:
        shown = layout.fit([Block(_TITLE, self._lines, _WIDTH)], room)
        return shown._replace(ids=[*shown.ids, *self._indexes]) if shown.lines else shown


def _lines(timeline: Timeline, notes: list[Established]) -> list[Line]:
    written = timeline.index.catalog.stated() if notes else []
    found = []
    for note in notes:
        text = sentences.flat(note.finding.text)
        if overlap.is_said_in(text, written):
            continue
        written.append(text)
        remark = timeline.checkout.remark(text)
        found.append(Line(bullets.as_note(text), note.id, remark, has_outcome=True))
        if len(found) == _MOST:
            break
    return found


def _only_points(note: Established, sources: set[str]) -> bool:
    """As a line of the host's index does, to a file that is told itself."""
    folder = note.source.rpartition("/")[0]
    return any(f"{folder}/{name}" in sources for name in re.findall(_LINK, note.finding.text))
