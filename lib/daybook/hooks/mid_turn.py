"""The tool hook's full path, and the start of a subagent. Neither decides on a permission."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from daybook import hosts, inject, shell
from daybook.capture import state
from daybook.common import calls, files, paths, stamps
from daybook.errors import BusyError
from daybook.hooks import signposts
from daybook.hooks.reading import Reading
from daybook.hosts.turn import Moment
from daybook.hosts.verbs import is_recall
from daybook.index.timeline import Timeline
from daybook.inject import facts, lessons, on_edit, on_failure, record
from daybook.inject.lessons import Lessons, Picked
from daybook.inject.told import Listener, Told

_LOCK_WAIT = 0.5  # seconds


class MidTurn:
    def __init__(self, reading: Reading, moment: Moment) -> None:
        self._reading = reading
        self._store = reading.store
        self._conversation, self._call = moment

    def answer(self) -> str:
        """The text to inject."""
        store, call, recall = self._store, self._call, self._store.settings.recall
        if not store.settings.enabled:
            self._reading.point_nowhere()
            return ""
        if call.event == calls.SUBAGENT:
            return self._told(inject.SUBAGENT, facts.for_subagent) if recall.subagents else ""
        if call.opens_an_entry:
            record.opened(store, call.command)  # in a sandbox, the command itself could not
        if not signposts.cues(call):
            return ""
        if call.files:
            return self._told(inject.FILE, self._before_edit)
        return self._told(inject.FAILURE if call.output else inject.COMMAND, self._on_command)

    def _told(self, kind: str, tell: Callable[[Timeline], Told]) -> str:
        chat = self._conversation.chat
        told = self._reading.using(lambda index: tell(Timeline(index, chat, unasked=True)))
        if told.text:
            session = self._conversation.session
            after = state.read(state.file_of(self._store, session)).last_ended
            record.add(self._store, session, kind, told, after)
        return told.text

    def _before_edit(self, timeline: Timeline) -> Told:
        project = self._store.project
        real = (os.path.realpath(paths.native(path)) for path in self._claim())
        relative = [paths.portable(path, project.worktree, project.folder) for path in real]
        inside = list(filter(paths.is_in_project, relative))
        told = self._lessons(timeline, lambda known, listener: known.for_files(inside, listener))
        if self._store.settings.recall.files:
            told = told.followed_by(on_edit.tell(timeline, inside, self._listener()))
        return told._replace(files=tuple(inside))

    def _on_command(self, timeline: Timeline) -> Told:
        call = self._call
        is_unsure = call.event != calls.FAILURE  # it may have printed a log, and succeeded
        if is_recall(call.command) or (is_unsure and shell.only_looks(call.command)):
            return Told()
        errors = [cue for cue in self._claim() if cue != call.command]
        told = self._lessons(timeline, lambda known, heard: known.for_command(call.command, heard))
        return told.followed_by(self._after_failure(timeline, errors)) if errors else told

    def _after_failure(self, timeline: Timeline, errors: list[str]) -> Told:
        call = self._call
        told = self._lessons(timeline, lambda known, heard: known.for_errors(call.output, heard))
        if not self._store.settings.recall.failures:
            return told
        return told.followed_by(on_failure.tell(timeline, errors, self._listener()))

    def _lessons(
        self, timeline: Timeline, pick: Callable[[Lessons, Listener], list[Picked]]
    ) -> Told:
        """Each is told once. A subagent has a state of its own for that."""
        store, session = self._store, self._conversation.session
        if not store.settings.recall.lessons:
            return Told()
        path = state.file_of(store, session)
        if self._is_subagent:
            path = Path(f"{self._looked_up}.json")
        known = state.read(path)
        listener = self._listener()._replace(held=known.shown, turns=known.held)
        learned = Lessons(timeline.index.catalog, hosts.instructions(store.project.worktree))
        told = lessons.tell(pick(learned, listener), timeline.checkout)
        state.write(path, known, known._replace(shown=(*known.shown, *told.ids)))
        return told

    @property
    def _is_subagent(self) -> bool:
        return bool(self._call.agent) or self._call.session != self._conversation.session

    @property
    def _looked_up(self) -> Path:
        folder, call = str(self._store.user_state_dir), self._call
        return Path(signposts.looked_up_file(folder, call.session, call.agent))

    def _claim(self) -> list[str]:
        """The cues that this conversation has not looked up yet. Calls can run side by side."""
        call, folder = self._call, str(self._store.user_state_dir)
        path = self._looked_up
        with suppress(OSError, BusyError), files.lock(path.with_name("lock"), _LOCK_WAIT):
            new = signposts.new_cues(folder, call)
            if new:
                files.append_lines(path, list(map(stamps.digest, new)))
            return list(new)
        return []  # silence is better than the same words at every call

    def _listener(self) -> Listener:
        session, chat = self._conversation.session, self._conversation.chat
        if self._is_subagent:  # it lacks its parent's turns
            return Listener(paths.command(), chat)
        known = state.read(state.file_of(self._store, session))
        return Listener(paths.command(), chat, "" if known.compacted else session, set(known.held))
