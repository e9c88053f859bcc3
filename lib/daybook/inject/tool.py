"""The tool hook, past the gate, and the start of a subagent. Neither decides on a permission."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from daybook import inject, shell
from daybook.capture import state
from daybook.common import calls, files, paths
from daybook.errors import BusyError
from daybook.hooks import gate
from daybook.hosts.turn import Moment
from daybook.inject import facts, on_edit, on_failure, record, sieve
from daybook.inject.sieve import Sieve
from daybook.inject.told import Listener, Told
from daybook.shell import error_lines
from daybook.store.store import Store
from daybook.work.shelf import Shelf

Cue = TypeVar("Cue")

_SIFTING = 0.35  # seconds of processor time for journals that have changed
_LOCK_WAIT = 0.5  # seconds


class Hook:
    def __init__(self, store: Store, moment: Moment) -> None:
        self._store = store
        self._conversation, self._call = moment
        self._sieve = Sieve(store)

    @property
    def is_behind(self) -> bool:
        return self._sieve.is_behind

    def answer(self) -> str:
        """The text to inject."""
        store, call = self._store, self._call
        if call.event == calls.SUBAGENT:
            return self._recorded(inject.SUBAGENT, "standing facts", self._for_subagent())
        sieve.put_up_signpost(store, call.cwd)
        if call.opens_an_entry and store.settings.enabled:
            record.opened(store, call.command)  # in a sandbox, the command itself could not
        if not sieve.is_wanted(store) or not gate.cues(call):
            return ""
        self._sieve.update(time.process_time() + _SIFTING)
        if call.files:
            return self._recorded(inject.FILE, "names the file", self._before_edit())
        return self._recorded(inject.FAILURE, "same error", self._after_failure())

    def _recorded(self, kind: str, why: str, told: Told) -> str:
        record.add(self._store, self._conversation.session, kind, why, *told)
        return told.text

    def _for_subagent(self) -> Told:
        settings = self._store.settings
        if not (settings.enabled and settings.recall.subagents):
            return Told()
        text, ids = facts.for_subagent(self._store, self._conversation.chat)
        return Told(text, tuple(ids))

    def _before_edit(self) -> Told:
        call = self._call
        new = self._claim({gate.file_mark(call, path): path for path in call.files})
        if not new or not self._store.settings.recall.files:
            return Told()
        project = self._store.project
        real = (os.path.realpath(paths.native(os.path.join(call.cwd, path))) for path in new)
        relative = [paths.portable(path, project.worktree, project.folder) for path in real]
        inside = [path for path in relative if not path.startswith(("/", "~"))]
        return on_edit.tell(self._shelf(), self._sieve, inside, self._listener())

    def _after_failure(self) -> Told:
        call = self._call
        is_unsure = call.event == calls.AFTER  # it may have printed a log, and succeeded
        if shell.is_recall(call.command) or (is_unsure and shell.only_looks(call.command)):
            return Told()
        new = self._claim(
            {gate.error_mark(sign): sign for sign in error_lines.in_output(call.output)}
        )
        if not new or not self._store.settings.recall.failures:
            return Told()
        return on_failure.tell(self._shelf(), self._sieve, new, self._listener())

    def _claim(self, by_mark: dict[str, Cue]) -> list[Cue]:
        """Those that this conversation has not looked up yet. Calls can run side by side."""
        call = self._call
        path = Path(gate.looked_up_file(str(self._store.user_state_dir), call.session, call.agent))
        with suppress(OSError, BusyError), files.lock(path.with_name("lock"), _LOCK_WAIT):
            known = gate.read(str(path))
            new = [mark for mark in by_mark if mark not in known]
            if new:
                files.append_lines(path, new)
            return [by_mark[mark] for mark in new]
        return []  # silence is better than the same words at every call

    def _shelf(self) -> Shelf:
        return Shelf(self._store, self._conversation.chat, unasked=True)

    def _listener(self) -> Listener:
        session, chat = self._conversation.session, self._conversation.chat
        if self._call.agent or self._call.session != session:  # a subagent lacks its parent's turns
            return Listener(chat=chat)
        known = state.read(state.file_of(self._store, session))
        return Listener("" if known.compacted else session, set(known.held), chat)
