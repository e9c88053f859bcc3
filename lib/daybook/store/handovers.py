"""A conversation's hand-over note as markdown, and back."""

import re
from typing import NamedTuple

from daybook.store.entry import Anchor

DONE = "done"
OPEN = "open"
ABANDONED = "abandoned"
STATUSES = (DONE, OPEN, ABANDONED, "answered")
_STATUS = "Status: "
_LEFT = "Left: "
_EDITED = "File: "
_JOB = "Job: "
_FIELDS = (_STATUS, _LEFT, _EDITED, _JOB)


class Job(NamedTuple):
    """A run of turns in which one kind of job was done."""

    name: str = ""
    first: str = ""
    last: str = ""
    corrections: tuple[str, ...] = ()  # the turns in which the user corrected the agent

    @property
    def line(self) -> str:
        text = f"{self.name} [{self.first}] to [{self.last}]"
        cited = " ".join(f"[{name}]" for name in self.corrections)
        return f"{text}, corrected in {cited}" if cited else text

    @classmethod
    def of(cls, line: str) -> "Job":
        first, last, *corrections = [*re.findall(r"\[(\w+)\\?\]", line), "", ""]
        name = line.partition("[")[0].strip(" \\")
        return cls(name, first, last, tuple(filter(None, corrections)))


class Handover(NamedTuple):
    anchor: Anchor  # it names the turns that were read, and what they closed and overturned
    title: str
    note: str
    status: str = ""
    left: tuple[str, ...] = ()
    edited: tuple[str, ...] = ()  # of abandoned work, whose files call for a warning
    jobs: tuple[Job, ...] = ()

    @property
    def lines(self) -> list[str]:
        status = [_STATUS + self.status] if self.status else []
        left, edited = (_LEFT + item for item in self.left), (_EDITED + p for p in self.edited)
        return [self.note, *status, *left, *edited, *(_JOB + job.line for job in self.jobs)]


def parse(anchor: Anchor, heading: str, text: str) -> Handover:
    first, *rest = text.split("\n")

    def field(label: str) -> tuple[str, ...]:
        return tuple(line.removeprefix(label) for line in rest if line.startswith(label))

    note = " ".join([first, *(line for line in rest if not line.startswith(_FIELDS))])
    status = "".join(field(_STATUS)[:1])
    jobs = tuple(map(Job.of, field(_JOB)))
    return Handover(anchor, heading, note, status, field(_LEFT), field(_EDITED), jobs)
