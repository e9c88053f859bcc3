"""A conversation's hand-over note as markdown, and back."""

from typing import NamedTuple

from daybook.store.entry import Anchor

OPEN = "open"
STATUSES = ("done", OPEN, "abandoned", "answered")
_STATUS = "Status: "
_LEFT = "Left: "


class Handover(NamedTuple):
    anchor: Anchor  # it names the turns that were read, and what they closed and overturned
    title: str
    note: str
    status: str = ""
    left: tuple[str, ...] = ()

    @property
    def lines(self) -> list[str]:
        status = [_STATUS + self.status] if self.status else []
        return [self.note, *status, *(_LEFT + item for item in self.left)]


def parse(anchor: Anchor, heading: str, text: str) -> Handover:
    first, *rest = text.split("\n")
    status = next((line.removeprefix(_STATUS) for line in rest if line.startswith(_STATUS)), "")
    left = tuple(line.removeprefix(_LEFT) for line in rest if line.startswith(_LEFT))
    note = " ".join([first, *(line for line in rest if not line.startswith((_STATUS, _LEFT)))])
    return Handover(anchor, heading, note, status, left)
