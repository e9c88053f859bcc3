"""What each hook does. It never hurts its host: it is bounded, logs its failures, and exits 0."""

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import NamedTuple

from daybook import hosts, inject
from daybook.capture import off_record, state
from daybook.capture.session import Session
from daybook.common import budget, calls, injection, paths, records
from daybook.errors import BusyError, DaybookError
from daybook.hooks import background
from daybook.hosts import rows
from daybook.hosts.host import EVENTS, Answer, Host
from daybook.hosts.turn import Event, Row
from daybook.hosts.verbs import asks_recall
from daybook.store import config, failures, layout
from daybook.store.store import Store


class _Times(NamedTuple):
    """In seconds of processor time."""

    capture_for: float  # then it pauses, between two turns
    break_capture: float  # from the start of the process, as is the end
    end: float


_WHILE_A_PERSON_WAITS = _Times(capture_for=0.25, break_capture=0.6, end=0.9)
_AFTER_A_TURN = _Times(capture_for=0.6, break_capture=2.6, end=2.7)
_AWAITED = ("session_start", "user_prompt")
# These hooks back up hand edits, other than in these folders. Nobody edits the many copies.
_NOT_LOOKED_AT = {
    "session_start": (layout.TRANSCRIPTS, *layout.HISTORIES),
    "session_end": (layout.TRANSCRIPTS,),
}
_SIFTING = 0.05  # seconds of processor time; the background run reads the rest
_SHORT_WAIT = 0.5  # seconds for the store's lock; a later hook catches up


def main(argv: list[str], payload: bytes | None = None) -> None:
    """`argv` is the hook's name and its flags. argparse's exit code 2 would block the prompt."""
    if os.environ.get("DAYBOOK_CHILD"):  # a model that we started ourselves
        return
    name, *flags = " ".join(argv).replace("=", " ").split() or [""]
    host = hosts.get(hosts.DEFAULT)
    try:
        host = _host(flags)
        given = sys.stdin.buffer.read() if payload is None else payload
        if output := _run(name, host, given, from_plugin="--plugin" in flags):
            print(output, flush=True)
    except (Exception, budget.OutOfTime) as error:
        with suppress(Exception):
            store = Store(os.environ.get(host.launch_variable))
            failures.record(store, f"the {name} hook", error)


def _times(name: str) -> _Times:
    return _WHILE_A_PERSON_WAITS if name in _AWAITED else _AFTER_A_TURN


def _host(flags: list[str]) -> Host:
    if "--host" in flags:
        _, *following = flags[flags.index("--host") :]
        return hosts.get(following[0] if following else "")
    return hosts.running_plugin() if "--plugin" in flags else hosts.get(hosts.DEFAULT)


def _run(name: str, host: Host, given: bytes, from_plugin: bool) -> str:
    payload = rows.table(given.decode("utf-8-sig", "replace"))
    if not host.sent(payload):
        return ""
    if name == "approve":
        return "" if config.disabled() else host.approve(payload)
    with budget.until(_times(name).break_capture):
        event = host.event(payload) if name in EVENTS else None
    if not event and name in ("tool", "session_start"):
        return _in_mid_turn(name, host, payload, from_plugin)
    if not event or not event.conversation.session:
        return ""
    path, cwd = paths.native(event.conversation.path), paths.native(event.conversation.cwd)
    event = event._replace(conversation=event.conversation._replace(path=path, cwd=cwd))
    store = Store(cwd or None, workspace=host.has_workspaces, is_start=True)
    if from_plugin and _is_also_in_settings(host, store, "stop"):
        return ""
    if name == "user_prompt" and not host.awaits_start_hook:
        state.wait_for_start(store, event.conversation.session)
    context, notice, *_ = _Hook(name, store, event).handle()
    if event.conversation.chat:  # a notice can name private files, and others read this chat
        notice = ""
    return host.answer(name, Answer(context, injection.inert(notice), chat=event.conversation.chat))


def _in_mid_turn(name: str, host: Host, payload: Row, from_plugin: bool) -> str:
    """Around a tool call, or at the start of a subagent. Nothing is captured."""
    moment = host.moment(payload)
    if not moment or not moment.conversation.session:
        return ""
    if (moment.call.event == calls.SUBAGENT) != (name == "session_start"):
        return ""
    cwd = paths.native(moment.conversation.cwd)
    store = Store(cwd or None, workspace=host.has_workspaces)
    if from_plugin and _is_also_in_settings(host, store, "tool"):
        return ""
    from daybook.inject.tool import Hook  # the other hooks do without it

    hook, context = Hook(store, moment), ""
    with suppress(budget.OutOfTime), budget.until(_WHILE_A_PERSON_WAITS.end):
        context = hook.answer()
    if hook.is_behind:
        background.start(store)
    failures.resolve(store, f"the {name} hook")
    return host.answer(name, Answer(context, event=moment.call.event, payload=payload))


def _is_also_in_settings(host: Host, store: Store, hook: str) -> bool:
    """With both the plugin and the hooks that `setup` writes, only the latter run."""
    settings = map(records.read_table, host.hook_files(store.project.folder))
    ours = f"hook {hook} --host {host.name}"
    return any(ours in json.dumps(found.get("hooks")) for found in settings)


class _Hook:
    def __init__(self, name: str, store: Store, event: Event) -> None:
        self._name = name
        self._store = store
        self._event = event
        self._times = _times(name)
        self._pause = time.process_time() + self._times.capture_for
        if name in _AWAITED:
            store.wait = _SHORT_WAIT

    @cached_property
    def _session(self) -> Session:
        """Made once the store is open, because that may move it."""
        return Session(self._store, self._event.conversation, self._pause)

    def handle(self) -> Answer:
        if not config.disabled():
            with self._logged("capture", self._times.break_capture):
                self._store.open()  # first, because its settings may move with it
                off_record.decide(self._store)
        if self._event.compaction not in ("", self._session.state.compaction):
            self._event = self._event._replace(compacted=True, wakes=True)
        try:
            if self._store.config.is_paused:
                return self._paused()
            if self._store.settings.enabled:
                return self._on_the_record()
            if self._name != "session_start":
                with suppress(budget.OutOfTime), budget.until(self._times.end):
                    self._session.pass_over(self._event)
            return Answer()
        finally:
            self._session.state = self._session.state._replace(started=self._name != "session_end")
            self._session.save()

    def _paused(self) -> Answer:
        """Every start says why, and so does the first prompt that is held back."""
        with self._logged("capture", self._times.end):
            self._session.hold_back(self._event)
        cause = self._store.config.unreadable[0]
        notice = f"daybook: {cause}. Nothing is captured until that is mended."
        is_due = self._name in _AWAITED and self._store.notices.is_first_time(
            f"{self._session.state.session} {notice}"
        )
        return Answer(notice=notice if is_due or self._name == "session_start" else "")

    @contextmanager
    def _logged(self, job: str, deadline: float) -> Iterator[None]:
        """One part's failure must not stop the next part."""
        try:
            with budget.until(deadline):
                yield
        except budget.OutOfTime:
            self._ran_out_of_time(job)
        except Exception as error:
            failures.record(self._store, job, error)

    def _ran_out_of_time(self, job: str) -> None:
        with suppress(OSError):
            # The stop hook, which has longer, sees to a turn, and the background run to the rest.
            if self._name in _AWAITED or job != "capture":
                background.start(self._store)
                return
            problem = "a turn was too large for a hook. If it stays missing, run `daybook import`"
            failures.record(self._store, job, DaybookError(problem))
            self._session.save()
            background.start_catching_up(self._store)

    def _on_the_record(self) -> Answer:
        with self._logged("capture", self._times.break_capture):
            self._capture()
        if self._name == "session_start":
            return self._at_start()
        if self._name == "user_prompt":
            return self._at_prompt()
        if self._name == "stop" and self._store.root.is_dir():
            with self._logged("upkeep for the tool hook", self._times.end):
                self._sift()
        return Answer()

    def _at_start(self) -> Answer:
        if self._event.wakes is False:
            self._session.state = self._session.state._replace(owes_wake_up=True)
            return Answer()
        return self._wake_up()

    def _at_prompt(self) -> Answer:
        answer = Answer()
        if self._event.wakes or self._session.state.owes_wake_up:
            answer = self._wake_up()
        with self._logged("auto-recall", self._times.end), suppress(BusyError):
            texts = (answer.context, self._auto_recall().context)
            answer = answer._replace(context="\n".join(filter(None, texts)))
        return answer

    def _sift(self) -> None:
        """Now, while nobody waits, and not at the next turn's first edit."""
        from daybook.inject import sieve  # the other hooks do without it

        sieve.put_up_signpost(self._store, self._event.conversation.cwd)
        if sieve.update(self._store, time.process_time() + _SIFTING):
            background.start(self._store)

    def _record(self, kind: str, why: str, text: str, ids: list[str]) -> None:
        if text:
            from daybook.inject import record  # a hook that says nothing does without it

            record.add(self._store, self._event.conversation.session, kind, why, text, ids)

    def _capture(self) -> None:
        store, session, event = self._store, self._session, self._event
        if self._name in _AWAITED:
            with suppress(OSError):  # capture says so, if there is anything to capture
                self._claim()
        if self._name == "user_prompt":
            session.begin(event)
        else:
            session.capture(event, stopped=self._name == "stop", ended=self._name == "session_end")
        if event.compacted:  # the model no longer has the earlier turns, so they may be recalled
            session.state = session.state._replace(held=(), compacted=True)
            self._look_up_again()
        new = {event.conversation.session: session.new}
        if self._name == "session_start":
            from daybook.capture import catch_up  # the other hooks do without it

            new |= catch_up.run(store, self._pause, skip=event.conversation.session)
        elif session.new:
            failures.resolve(store, "capture")
        self._correct_notes()
        if self._name in _NOT_LOOKED_AT:
            store.back_up(_NOT_LOOKED_AT[self._name])
        if store.settings.summary.enabled and any(new.values()):
            background.queue_summaries(store, new)
        if session.is_behind:
            background.start(store)

    def _look_up_again(self) -> None:
        from daybook.hooks import gate  # most hooks do without it

        with suppress(OSError):
            os.remove(
                gate.looked_up_file(
                    str(self._store.user_state_dir), self._event.conversation.session
                )
            )

    def _claim(self) -> None:
        """The agent's commands must find this project, and not one above it."""
        project = self._store.project
        if not project.git_state_dir and self._name == "session_start":
            project.claim()  # afresh, since another folder may have come to have its name
            self._store.open()
        elif not project.git_state_dir:
            self._store.claim()

    def _correct_notes(self) -> None:
        for fact in self._session.facts:
            if fact.replaces and not fact.everywhere:
                from daybook.notes import proposals  # slow to import, and seldom needed

                proposals.correct(self._store, fact.replaces, fact.id, fact.text)

    def _wake_up(self) -> Answer:
        from daybook.inject import wakeup  # the other hooks do without these
        from daybook.work.pieces import Work

        store, chat = self._store, self._event.conversation.chat
        compacted = self._event.conversation.session if self._event.compacted else ""
        known = self._session.state
        compaction = self._event.compaction or known.compaction
        self._session.state = known._replace(compaction=compaction, owes_wake_up=False)
        context = waiting = ""
        unreadable: list[str] = []
        with self._logged("wake-up", self._times.end):
            work = Work(store, chat, unasked=True)
            if store.settings.recall.wake_up:
                told = wakeup.compose(work, store.settings.wing, compacted)
                context = injection.wrap(told.text)
                self._note_shown(told.ids, told.text)
                why = "compaction" if compacted else "start"
                self._record(inject.WAKE_UP, why, context, told.ids)
            unreadable = work.shelf.problems
            waiting = "" if chat else wakeup.reminder(store)
            work.shelf.keep_contents(self._times.break_capture)
        with self._logged("background work", self._times.end):
            background.start_for_duties(store)
            background.start(store)
        if chat:
            return Answer(context)
        lines = [*store.notices.take(), *unreadable, *failures.untold(store)]
        notices = [f"daybook: {line}" for line in dict.fromkeys(lines)]
        with suppress(OSError):
            failures.acknowledge(store)
        return Answer(context, " ".join(filter(None, [waiting, *notices])))

    def _note_shown(self, ids: list[str], text: str) -> None:
        """Auto-recall does not tell what the model has in front of it."""
        from daybook.inject import echo  # the other hooks do without it

        known = self._session.state
        if self._event.compacted:
            known = known._replace(shown=(), named=(), said="")
        new = [entry for entry in ids if entry not in known.shown]
        self._session.state = known._replace(
            shown=(*known.shown, *new),
            named=(*known.named, *new),
            said=echo.marks(text, known.said),
        )

    def _auto_recall(self) -> Answer:
        store, event, known = self._store, self._event, self._session.state
        if not (store.settings.recall.auto and event.prompt):
            return Answer()
        from daybook.work import wording  # the other hooks do without it

        if asks_recall(event.prompt) or wording.is_small_talk(event.prompt):
            return Answer()
        from daybook.inject import auto  # it brings the index, which small talk does without

        pointers = auto.recall(store, event.prompt, known)
        self._session.state = known._replace(
            shown=(*known.shown, *pointers.ids),
            named=tuple(entry for entry in known.named if entry not in pointers.ids),
        )
        self._record(inject.PROMPT, "; ".join(pointers.reasons), pointers.text, pointers.ids)
        if pointers.behind:
            background.start(store)
        failures.resolve(store, "auto-recall")
        return Answer(pointers.text)
