"""What the hooks remember of one live conversation. It lies outside the store."""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from daybook.common import files, records
from daybook.hosts.turn import Conversation, Position
from daybook.store import copies, layout
from daybook.store.store import Store

_START_WAIT = 3.0  # seconds
_POLL = 0.01


class State(NamedTuple):
    host: str = ""
    session: str = ""
    path: str = ""
    cwd: str = ""
    chat: str = ""

    # Where reading goes on: a Position, with each pair as "FIRST SECOND".
    cursor: int = 0
    earlier: tuple[str, ...] = ()
    tasks: tuple[str, ...] = ()
    fingerprints: tuple[str, ...] = ()  # one-way marks of the secrets that were recognised

    # What the prompt hook saw, redacted, until the transcript shows it too.
    key: str = ""
    prompt: str = ""
    remarks: tuple[str, ...] = ()
    before: str = ""  # the turn that had ended by then
    unfound: str = ""  # the last turn that had to be made from a hook's payloads
    closed: str = ""  # the turn before that one, to which the reader would credit its steps

    next_is_off: bool = False  # a prompt with no id was sent while daybook was off
    started: bool = False  # a hook has finished since the host opened the conversation
    open: bool = False  # a turn has begun and has not stopped
    settled: bool = False  # nothing is left to catch up on
    changed: float = 0.0  # the transcript's time when another conversation last caught up on it
    last: str = ""  # the last turn that was read

    held: tuple[str, ...] = ()  # the turns in the model's context; in a fork, other sessions' too
    shown: tuple[str, ...] = ()  # the entries that the wake-up or auto-recall has shown
    named: tuple[str, ...] = ()  # those that only the wake-up has
    compacted: bool = False
    compaction: str = ""  # the last one that was met with a wake-up, as Event names it
    owes_wake_up: bool = False  # at the next prompt

    @property
    def conversation(self) -> Conversation:
        return Conversation(self.host, self.session, self.path, self.cwd, self.chat)

    @property
    def last_ended(self) -> str:
        return self.before if self.open else self.last

    @property
    def position(self) -> Position:
        return Position(self.cursor, _pairs(self.earlier), _pairs(self.tasks))

    def at(self, position: Position) -> "State":
        return self._replace(
            cursor=position.offset,
            earlier=tuple(map(" ".join, position.earlier)),
            tasks=tuple(map(" ".join, position.tasks)),
        )


def _pairs(lines: tuple[str, ...]) -> tuple[tuple[str, str], ...]:
    return tuple(line.partition(" ")[::2] for line in lines)


def file_of(store: Store, session: str) -> Path:
    return store.user_state_dir / layout.SESSIONS / f"{copies.file_stem(session)}.json"


def every_file(store: Store) -> Iterator[Path]:
    return store.user_state_dir.glob(f"{layout.SESSIONS}/*.json")


def read(path: Path) -> State:
    return records.read(State, path)


def wait_for_start(store: Store, session: str) -> None:
    """Until the start hook has saved what it told, so that the prompt hook does not repeat it."""
    deadline = time.monotonic() + _START_WAIT
    while not read(file_of(store, session)).started and time.monotonic() < deadline:
        time.sleep(_POLL)


def write(path: Path, before: State, after: State) -> None:
    """Only what has changed, because another process may be catching up on the same conversation.

    If it cannot be written, the next hook reads the transcript again, and nothing is lost.
    """
    old = before._asdict()
    changes = {field: value for field, value in after._asdict().items() if value != old[field]}
    if changes:
        with suppress(OSError):
            records.write(path, read(path)._replace(**changes))
            if changes.get("open"):
                files.write(_open_mark(path), b"", sync=False)
            elif "open" in changes:
                _open_mark(path).unlink(missing_ok=True)


def remove(path: Path) -> None:
    path.unlink(missing_ok=True)
    _open_mark(path).unlink(missing_ok=True)


def _open_mark(path: Path) -> Path:
    return path.parent.with_name(layout.OPEN_TURNS) / path.stem
