"""Following one live conversation: where reading stopped, and what the transcript lacks."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from daybook import hosts
from daybook.capture import misread, pending, state
from daybook.capture.cleaning import Cleaner
from daybook.capture.off_record import OffRecord
from daybook.capture.writer import Writer
from daybook.common import budget, limits
from daybook.hosts import rows
from daybook.hosts.turn import START, Conversation, Event, Position, Turn, entry_id
from daybook.store.store import Store

_HELD = 2000  # turns
_TASK_LENGTH = 1_000


class Session:
    """Work pauses at the deadline, in processor time, and a later hook goes on from there."""

    def __init__(self, store: Store, conversation: Conversation, deadline: float) -> None:
        self._store = store
        self._conversation = conversation
        self._deadline = deadline
        self._file = state.file_of(store, conversation.session)
        self._saved = state.read(self._file)
        self.state = self._saved._replace(**conversation._asdict())
        if self._saved.path != conversation.path:
            self.state = self.state.at(START)
        self._cleaner = Cleaner(store, conversation, self.state.fingerprints)
        self._writer = Writer(store, conversation, self._cleaner)
        self._committed = self.state
        self.is_behind = False

    @property
    def new(self) -> list[str]:
        """The ids of the entries that were added."""
        return self._writer.new

    def save(self) -> None:
        self.state = self.state._replace(fingerprints=self._cleaner.fingerprints())
        state.write(self._file, self._saved, self.state)
        self._saved = self.state

    def _id(self, key: str) -> str:
        return entry_id(self._conversation.host, key)

    def _turns(self, event: Event, stopped: bool) -> Iterable[Turn]:
        if event.turns is not None:
            return event.turns if stopped else []
        return hosts.get(self._conversation.host).turns(self._conversation, self.state.position)

    def begin(self, event: Event) -> None:
        """A prompt was sent. If the turn before it never stopped, that is captured now."""
        said = self._cleaner.clean(event.prompt, limits.COPY_MESSAGE)
        if said and event.key and event.key == self.state.key and self.state.open:
            if said != self.state.prompt:  # it was sent during the turn
                self.state = self.state._replace(remarks=(*self.state.remarks, said))
            return
        before = self.state.last
        try:
            if self.state.open or not self.state.cursor:
                self.capture(event, superseded=True)
        finally:
            key = event.key or f"{self._conversation.session}:{time.time()}"
            self.state = self.state._replace(key=key, prompt=said, remarks=(), before=before)
            self.state = self.state._replace(open=True, settled=False)
        self._writer.flush()  # the prompt may have shown an earlier turn's word to be a secret

    def pass_over(self, event: Event) -> None:
        """daybook is turned off. Only the turns' ids are noted."""
        off_record = OffRecord()
        self.state = self.state._replace(prompt="", remarks=(), open=False, settled=True)
        if event.key:
            off_record.add([self._id(event.key)])
        seen: list[str] = []
        try:
            for turn in self._turns(event, stopped=True):
                seen.append(self._id(turn.key))
                self.state = self.state.at(turn.position._replace(tasks=()))
        finally:  # also when the hook's time runs out
            off_record.add(seen)

    def capture(
        self, event: Event, *, stopped: bool = False, ended: bool = False, superseded: bool = False
    ) -> None:
        """Journal what is new. The last turn is read again next time, since it may still grow."""
        off_record = OffRecord()
        last = None
        with self._all_or_nothing():
            for turn in self._turns(event, stopped):
                self._look_for_pending(turn)
                if last:
                    self._add(last, off_record, following=turn)
                self._hold(turn)
                is_late = last is not None and budget.is_past(self._deadline)
                last = turn
                if self._writer.is_full or is_late:
                    self._commit(turn.position)
                if is_late:
                    self.is_behind = True
                    self.state = self.state._replace(settled=False, changed=0.0)
                    return
            unfound = (
                self._unfound(event, last, stopped) if stopped or ended or superseded else None
            )
            self._add_last(event, last, unfound, off_record, stopped=stopped, ended=ended)
            self._commit(last.position if last else self.state.position)
        if stopped or ended:
            self.state = self.state._replace(open=False, settled=ended or event.turns is not None)

    @contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        """Turns that could not be written must be read again, and their prompts looked for."""
        self._committed = self.state
        try:
            yield
        except BaseException:
            self.state = self._committed._replace(settled=False, changed=0.0)
            raise

    def _commit(self, position: Position) -> None:
        self._writer.flush()
        clean = self._cleaner.clean
        tasks = tuple((name, clean(text, _TASK_LENGTH)) for name, text in position.tasks)
        self.state = self.state.at(position._replace(tasks=tasks))
        self.state = self._committed = self.state._replace(held=self.state.held[-_HELD:])
        self.save()

    def _hold(self, turn: Turn) -> None:
        name = self._id(turn.key)
        if name != self.state.last and name not in self.state.held:  # a compaction let that one go
            self.state = self.state._replace(held=(*self.state.held, name))
        self.state = self.state._replace(last=name)

    def _add(self, turn: Turn, off_record: OffRecord, following: Turn | None = None) -> None:
        is_off = any(self._id(alias) in off_record for alias in turn.aliases if alias)
        if is_off or self._id(turn.key) == self.state.closed:
            self._writer.take_back(turn.takes_back)
        else:
            self._writer.add(turn, following)

    def _add_last(
        self,
        event: Event,
        last: Turn | None,
        unfound: Turn | None,
        off_record: OffRecord,
        *,
        stopped: bool,
        ended: bool,
    ) -> None:
        if stopped and unfound and event.key in ("", unfound.key):
            self._finish(unfound, event)
        elif stopped and last and _is_about(event, last):
            self._finish(last, event)
        if last and (last.steps or ended or unfound):
            self._add(last, off_record)
        elif last:
            self._writer.take_back(last.takes_back)
        if unfound:
            self._add(unfound, off_record)

    def _finish(self, turn: Turn, event: Event) -> None:
        """The transcript can lag the stop event, whose payload always has the reply."""
        for remark in self.state.remarks:
            turn.user_says(remark)
            self._report_unfound(turn)
        self.state = self.state._replace(remarks=())
        if not (turn.last_words and event.reply.strip().endswith(turn.last_words)):
            turn.say(event.reply)
        if self._store.project.repository:
            branch, turn.commit = self._store.project.head()
            turn.branch = branch or turn.branch

    def _look_for_pending(self, turn: Turn) -> None:
        name, waiting = self._id(turn.key), self.state
        if name == waiting.unfound:
            misread.withdraw(name)
            self.state = self.state._replace(unfound="", closed="")
        if waiting.prompt and (
            turn.key == waiting.key
            or (name != waiting.before and pending.is_in(waiting.prompt, turn))
        ):
            self.state = self.state._replace(prompt="")
        if waiting.remarks:
            missing = tuple(text for text in waiting.remarks if not pending.is_in(text, turn))
            self.state = self.state._replace(remarks=missing)

    def _unfound(self, event: Event, last: Turn | None, stopped: bool) -> Turn | None:
        """A turn for the prompt that the hook saw and the transcript does not show."""
        prompt = self.state.prompt
        self.state = self.state._replace(prompt="")
        if not prompt or not (stopped or (event.turns is None and self._has_transcript())):
            return None  # with no sign of an answer or a transcript, it never reached the agent
        turn = Turn(self.state.key, prompt, None)
        if last and self._id(last.key) == self.state.before:
            self.state = self.state._replace(closed=self.state.before)
        if stopped:
            self._report_unfound(turn)
            self.state = self.state._replace(unfound=self._id(turn.key))
        return turn

    def _has_transcript(self) -> bool:
        path = rows.locate(self._conversation.path)
        return bool(path and path.stat().st_size)

    def _report_unfound(self, turn: Turn) -> None:
        if self._has_transcript():
            misread.note(self._conversation, self._id(turn.key))


def _is_about(event: Event, turn: Turn) -> bool:
    """Some hosts give no id to compare. A turn that has its reply is over."""
    return not event.key or event.key in turn.aliases or not turn.last_words
