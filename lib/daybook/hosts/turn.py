"""What every host is translated into, and the protocol that a host's module follows."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple, Protocol

Row = dict[str, Any]


class Step:
    """One thing the agent did. `kind` is say, run, edit or tool; a pause is where it stopped and later went on."""

    def __init__(self, kind: str, text: str = "", output: str = "", failed: bool = False) -> None:
        self.kind, self.text, self.output, self.failed = kind, text, output, failed


class Turn:
    """A prompt and all that the agent did about it, as the host recorded it."""

    def __init__(
        self, key: str, prompt: str, at: datetime | None, *, turn: str = "", cursor: int = 0
    ) -> None:
        self.key = key  # the same in every fork of the conversation
        self.turn = turn or key  # the host's own id
        self.prompt = prompt
        self.at = at or datetime.now(UTC)
        self.cursor = cursor  # where to start reading to see this turn again
        self.aliases = {key}  # the ids by which hook payloads name it
        self.steps: list[Step] = []
        self.branch = self.commit = ""
        self._calls: dict[str, list[Step]] = {}

    def say(self, text: str) -> None:
        if text.strip():
            self.steps.append(Step("say", text.strip()))

    def pause(self) -> None:
        self.steps.append(Step("pause"))

    def call(self, call_id: object, steps: list[Step]) -> None:
        self.steps += steps
        self._calls[str(call_id)] = steps

    def result(self, call_id: object, output: str, failed: bool) -> None:
        for step in self._calls.get(str(call_id), []):
            step.output, step.failed = output, failed


class Conversation(NamedTuple):
    host: str
    session: str
    path: str
    cwd: str = ""


class Event(NamedTuple):
    """A hook's payload."""

    conversation: Conversation
    key: str = ""
    prompt: str = ""
    reply: str = ""
    turns: list[Turn] | None = None  # set by a host that sends the messages themselves


class Host(Protocol):
    def home(self) -> Path:
        """The host's own folder."""

    def event(self, payload: Row) -> Event | None:
        """None for an event that is not a person's conversation."""

    def history(self) -> Iterator[Path]:
        """The files that hold this user's past conversations."""

    def conversations(self, path: Path) -> list[Conversation] | None:
        """None if the file is not this host's. Subagents' conversations are left out."""

    def turns(self, conversation: Conversation, cursor: int = 0) -> Iterator[Turn]:
        """The turns from `cursor` on."""
