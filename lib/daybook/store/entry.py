"""What the markdown holds for a turn, a fact or a note's section."""

import time
from datetime import datetime
from typing import Literal, NamedTuple

from daybook.common import accounts
from daybook.store.finding import Finding

FACT = "fact"
SUMMARY = "summary"
LESSON = "lesson"
HANDOVER = "handover"  # a model's note on a whole conversation
LEARNED = (LESSON, HANDOVER, *accounts.KINDS)  # a model wrote these, from turns
COMMIT = "commit"  # these two are read from git, and stand in no markdown
REVERT = "revert"
OF_GIT = (COMMIT, REVERT)
PASSED = "passed"
FAILED = "failed"
UNCLEAR = "unclear"  # it gave no exit code of its own, and no summary
CLOCK_SKEW = 3600  # seconds by which another machine may be ahead

RemarkKind = Literal["message", "answer", "refusal"]


class Anchor(NamedTuple):
    """Where an entry came from. What is not known is empty."""

    session: str = ""
    turn: str = ""  # the host's own id
    transcript: str = ""
    id: str = ""
    host: str = ""  # of a fact: the one whose agent saved it. Empty if a person did
    kind: str = ""  # such as FACT; empty for a turn or a note
    branch: str = ""
    commit: str = ""
    author: str = ""
    wing: str = ""
    replaces: str = ""
    lines: str = ""  # of a note that it replaces: the ids of the points that it ends
    check: str = ""  # how the turn's last test or build went: PASSED, FAILED or UNCLEAR
    tasks: str = ""  # how many items were left open, if the turn changed the task list
    rewound: str = ""  # set if the user took the turn back
    chat: str = ""  # where others than the user speak; empty for a private conversation
    scripted: str = ""  # set if a program gave the prompt, and no person typed it
    fork: str = ""  # a turn of the conversation that this one was forked from
    # Of a hand-over note or a host's account, each with commas between them
    read: str = ""  # the turns that it was written from
    closes: str = ""  # conversations whose open work they finished
    overturns: str = ""  # entries whose proposal or decision no longer holds
    formerly: str = ""  # chunk hashes of the entry's earlier text, with commas between them
    revision: str = ""  # counts up when an entry is shared again with a newer text
    personal: str = ""  # set on a fact that corrects something which no team is given
    at: str = ""
    extra: tuple[tuple[str, str], ...] = ()  # keys that another tool or a later release wrote

    @property
    def is_turn(self) -> bool:
        return bool(self.session) and not self.kind

    @property
    def heard_in(self) -> str:
        """The shared chat that may see the entry. Only a turn has one."""
        return self.chat if self.is_turn else ""

    @property
    def rank(self) -> int:
        """Where one id stands in several places of a folder, the highest is the entry."""
        return int(self.revision[:9]) if self.revision.isdecimal() else 0

    def pairs(self) -> dict[str, str]:
        """The keys that have a value."""
        known = {key: value for key, value in self._asdict().items() if key != "extra"}
        return {key: value for key, value in (known | dict(self.extra)).items() if value}

    @classmethod
    def of(cls, pairs: dict[str, str]) -> "Anchor":
        extra = tuple((key, value) for key, value in pairs.items() if key not in _KNOWN_KEYS)
        known = {key: value for key, value in pairs.items() if key in _KNOWN_KEYS}
        return cls(**known, extra=extra)


_KNOWN_KEYS = frozenset(Anchor._fields) - {"extra"}


class Remark(NamedTuple):
    """Something that the user said during a turn, after its prompt."""

    kind: RemarkKind
    text: str
    about: str = ""  # the agent's words: the question that was answered, or what was refused


class Run(NamedTuple):
    text: str
    failed: bool = False
    error: str = ""


class Commit(NamedTuple):
    subject: str = ""
    hash: str = ""


class Entry(NamedTuple):
    """A fact, a summary or a note has only `text`. The other parts are a turn's."""

    anchor: Anchor
    text: str = ""  # in a turn: bullets with no label, written by hand or by another tool
    prompt: str = ""
    remarks: tuple[Remark, ...] = ()
    plan: str = ""  # one that the user approved
    reply: str = ""
    unanswered: tuple[str, ...] = ()  # questions on which the agent was still waiting
    open_items: tuple[str, ...] = ()
    edits: tuple[str, ...] = ()
    more_edits: int = 0  # files beyond those that are named
    commits: tuple[Commit, ...] = ()
    commands: tuple[Run, ...] = ()
    progress: str = ""
    summary: str = ""  # a model's
    # Its place, which an entry has once it is read through the index
    id: str = ""
    source: str = ""
    heading: str = ""
    line: int = 0
    when: datetime = datetime.min  # on its writer's clock
    seconds: float = 0.0
    conversation: str = ""  # its session, or the heading that groups it. Empty for a fact or a note
    findings: tuple[Finding, ...] = ()

    @property
    def day(self) -> str:
        return str(self.when.date())

    @property
    def minute(self) -> str:
        return self.when.isoformat(" ")[:16]

    @property
    def is_in_future(self) -> bool:
        return self.seconds > time.time() + CLOCK_SKEW

    @property
    def recency(self) -> tuple[bool, float]:
        """A wrong clock's entries count as the oldest, so that they hide no real work."""
        return not self.is_in_future, self.seconds

    def found(self, kind: str) -> list[Finding]:
        return [finding for finding in self.findings if finding.kind == kind]

    @property
    def user_words(self) -> list[str]:
        said = [self.prompt, *(remark.text for remark in self.remarks)]
        return [text for text in said if text]
