"""Following one live conversation: where reading stopped, and what the transcript does not hold yet."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from daybook import hosts
from daybook.capture import record as records
from daybook.capture import writer
from daybook.capture.record import Record
from daybook.common import limits
from daybook.common.records import read_table, write_table
from daybook.errors import DaybookError
from daybook.hosts.turn import Conversation, Event, Turn
from daybook.store import copies, failures
from daybook.store.store import Store

_KEEP_DAYS = 45  # hosts delete transcripts after 30
_BATCH = 100
_HELD = 2000


def without_retries(turns: Iterable[Turn]) -> Iterator[Turn]:
    """Drop a prompt that got no answer and was then sent again."""
    last = None
    for turn in turns:
        if last and (last.steps or not turn.prompt.startswith(last.prompt)):
            yield last
        last = turn
    if last:
        yield last


def save_all(store: Store, conversation: Conversation, turns: Iterable[Turn]) -> list[Record]:
    """In batches, so that neither memory nor the time the lock is held grows with the transcript."""
    new: list[Record] = []
    batch: list[Turn] = []
    for turn in without_retries(turns):
        batch.append(turn)
        if len(batch) == _BATCH:
            new += writer.save(store, conversation, batch)
            batch = []
    return new + writer.save(store, conversation, batch)


def _is_current(turn: Turn, key: str, pending: object) -> bool:
    """Whether a payload is about this turn. Older hosts give no id to compare; a turn that has its reply is over."""
    if not key or key in turn.aliases:
        return True
    unanswered = not turn.steps or turn.steps[-1].kind != "say"
    return unanswered and (
        not pending or pending == records.clean(turn.prompt, limits.COPY_MESSAGE)
    )


class Session:
    def __init__(self, store: Store, conversation: Conversation) -> None:
        self.store, self.conversation = store, conversation
        self.path = store.aside / "sessions" / f"{copies.file_stem(conversation.session)}.json"
        self.state = read_table(self.path)
        if self.state.get("path") != conversation.path or not isinstance(
            self.state.get("cursor"), int
        ):
            self.state["cursor"] = 0

    @property
    def held(self) -> list[str]:
        """The ids of the turns in the model's context. In a fork, some were journalled under another session."""
        return list(self.state.get("held", []))

    def save(self) -> None:
        with suppress(
            OSError
        ):  # without it the next hook reads the transcript from the start, and nothing is lost
            write_table(self.path, self.state | self.conversation._asdict())

    def begin(self, event: Event) -> list[Record]:
        """A prompt was sent. If the turn before it never stopped, as after Esc, it is captured now."""
        unread = self.state.get("open") or not self.state["cursor"]
        self.state |= {"open": True, "settled": False, "key": event.key}
        # Kept until the turn stops, in case no transcript has it by then.
        self.state["prompt"] = records.clean(event.prompt, limits.COPY_MESSAGE) if event.key else ""
        return self.capture(event) if unread else []

    def pass_over(self, event: Event) -> None:
        """daybook is turned off. Only the turns' ids are noted, so that no later hook catches up on them."""
        keys = [event.key] * bool(event.key)
        for turn in self._turns(event, stopped=True):
            keys.append(turn.key)
            self.state["cursor"] = turn.cursor
        self.state |= {
            "off": sorted({*self.state.get("off", []), *self._ids(keys)}),
            "prompt": "",
            "settled": True,
        }
        self.save()

    def _ids(self, keys: Iterable[str]) -> list[str]:
        return [records.entry_id(self.conversation.host, key) for key in keys]

    def _turns(self, event: Event, stopped: bool) -> Iterable[Turn]:
        if event.turns is not None:
            return event.turns if stopped else []
        return hosts.get(self.conversation.host).turns(self.conversation, self.state["cursor"])

    def capture(self, event: Event, *, stopped: bool = False, ended: bool = False) -> list[Record]:
        """Journal what is new. The last turn is read again next time, since it may still grow."""
        read: list[tuple[str, int]] = []  # each turn's key and cursor
        off = set(self.state.get("off", [])) - set(self._ids([event.key] * stopped))
        turns = self._complete(self._turns(event, stopped), event, stopped, ended, read)
        new = save_all(
            self.store,
            self.conversation,
            (t for t in turns if off.isdisjoint(self._ids(t.aliases))),
        )
        # Only after the write: turns that could not be saved must be read again.
        self.state["cursor"] = read[-1][1] if read else self.state["cursor"]
        ids = self._ids(key for key, _ in read)
        unseen = [
            name for name in ids if name != self.state.get("last")
        ]  # a compaction may have let that one go
        self.state["held"] = list(dict.fromkeys([*self.held, *unseen]))[-_HELD:]
        self.state["last"] = ids[-1] if ids else self.state.get("last")
        if stopped or ended:
            self.state |= {"open": False, "prompt": "", "settled": ended or event.turns is not None}
        return new

    def _complete(
        self,
        turns: Iterable[Turn],
        event: Event,
        stopped: bool,
        ended: bool,
        read: list[tuple[str, int]],
    ) -> Iterator[Turn]:
        last = None
        for turn in turns:
            if last:
                yield last
            last = turn
            read.append((turn.key, turn.cursor))
        pending = self.state.get("prompt") if self.state.get("key") == event.key else ""
        current = last is not None and _is_current(last, event.key, pending)
        if (
            stopped and pending and not current
        ):  # the transcript has not even the prompt, or there is none
            if last:
                yield last
            last, current = Turn(event.key, str(pending), None), True
        if last and stopped and current:
            # The transcript can lag the stop event, whose payload always has the reply.
            said = next((step.text for step in reversed(last.steps[-1:]) if step.kind == "say"), "")
            if not (said and event.reply.strip().endswith(said)):
                last.say(event.reply)
            if self.store.project.repository:
                branch, last.commit = self.store.project.repository.head()
                last.branch = branch or last.branch
        if last and (last.steps or ended):
            yield last


def catch_up(store: Store, seconds: float, skip: str = "") -> list[Record]:
    """Capture what other conversations missed: they were killed, interrupted, or met a full disk."""
    new: list[Record] = []
    deadline = time.process_time() + seconds
    for path in store.aside.glob("sessions/*.json"):
        if time.process_time() > deadline:
            break
        state = read_table(path)
        conversation = Conversation(*(str(state.get(field, "")) for field in Conversation._fields))
        if path.stat().st_mtime < time.time() - _KEEP_DAYS * 86400:
            path.unlink(missing_ok=True)
        elif (
            not state.get("settled")
            and conversation.session != skip
            and conversation.host in hosts.NAMES
        ):
            transcript = Path(conversation.path)
            changed = transcript.stat().st_mtime if transcript.is_file() else 0
            idle = max(changed, path.stat().st_mtime) < time.time() - 3600
            if idle or changed != state.get("changed"):
                session = Session(store, conversation)
                try:
                    new += session.capture(Event(conversation), ended=idle)
                except (
                    OSError,
                    DaybookError,
                ) as error:  # the other conversations still get their turn
                    failures.record(store, "capture", error)
                    continue
                session.state["changed"] = changed
                session.save()
    return new
