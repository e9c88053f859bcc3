"""A conversation's hand-over note as markdown, and back."""

from typing import NamedTuple

from daybook.store.entry import Anchor

DONE = "done"
OPEN = "open"
ABANDONED = "abandoned"
STATUSES = (DONE, OPEN, ABANDONED, "answered")
_STATUS = "Status: "
_LEFT = "Left: "
_EDITED = "File: "
_FIELDS = (_STATUS, _LEFT, _EDITED)


class Handover(NamedTuple):
    anchor: Anchor  # it names the turns that were read, and what they closed and overturned
    title: str
    note: str
    status: str = ""
    left: tuple[str, ...] = ()
    edited: tuple[str, ...] = ()  # of abandoned work, whose files call for a warning

    @property
    def lines(self) -> list[str]:
        status = [_STATUS + self.status] if self.status else []
        left, edited = (_LEFT + item for item in self.left), (_EDITED + p for p in self.edited)
        return [self.note, *status, *left, *edited]


def parse(anchor: Anchor, heading: str, text: str) -> Handover:
    first, *rest = text.split("\n")

    def field(label: str) -> tuple[str, ...]:
        return tuple(line.removeprefix(label) for line in rest if line.startswith(label))

    note = " ".join([first, *(line for line in rest if not line.startswith(_FIELDS))])
    status = "".join(field(_STATUS)[:1])
    return Handover(anchor, heading, note, status, field(_LEFT), field(_EDITED))
