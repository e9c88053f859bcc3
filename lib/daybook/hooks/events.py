"""The full path of each hook: capture, what is told, and leaving things ready for the next."""

import json
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from daybook import hosts, inject
from daybook.capture import off_record, state
from daybook.capture.session import Session
from daybook.common import budget, calls, detach, injection, paths, records
from daybook.common.calls import EVENTS
from daybook.errors import BusyError, DaybookError
from daybook.hooks import background, signposts
from daybook.hooks.reading import Reading
from daybook.hosts import rows
from daybook.hosts.host import Answer, Host
from daybook.hosts.turn import Event, Row
from daybook.hosts.verbs import asks_recall
from daybook.inject.told import Told
from daybook.store import config, failures, layout
from daybook.store.store import Store

if TYPE_CHECKING:
    from daybook.index.refresh import Index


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
_GETTING_READY = 0.6  # seconds of processor time; the background run reads the rest
_LOOKING_AT_HOSTS = 0.2  # likewise; `status` looks at all
_SHORT_WAIT = 0.5  # seconds for the store's lock; a later hook catches up


def run(
    name: str, flags: list[str], payload: bytes, answered: Mapping[str, Any] | None = None
) -> None:
    """`answered` has the fields of what a quick hook has told already."""
    host = hosts.get(hosts.DEFAULT)
    try:
        host = _host(flags)
        _run(name, host, flags, payload, None if answered is None else Told(**answered))
    except (Exception, budget.OutOfTime) as error:
        with suppress(Exception):
            store = Store(os.environ.get(host.launch_variable))
            failures.record(store, f"the {name} hook", error)


def _say(output: str) -> None:
    if output:
        print(output, flush=True)


def _times(name: str) -> _Times:
    return _WHILE_A_PERSON_WAITS if name in _AWAITED else _AFTER_A_TURN


def _host(flags: list[str]) -> Host:
    if "--host" in flags:
        _, *following = flags[flags.index("--host") :]
        return hosts.get(following[0] if following else "")
    return hosts.running_plugin() if "--plugin" in flags else hosts.get(hosts.DEFAULT)


def _run(name: str, host: Host, flags: list[str], given: bytes, answered: Told | None) -> None:
    payload = rows.table(given.decode("utf-8-sig", "replace"))
    if not host.sent(payload):
        return
    if name == "approve":
        _say("" if config.disabled() else host.approve(payload))
        return
    with budget.until(_times(name).break_capture):
        event = host.event(payload) if name in EVENTS else None
    if not event and name in ("tool", "session_start"):
        _in_mid_turn(name, host, flags, payload)
    if not event or not event.conversation.session:
        return
    path, cwd = paths.native(event.conversation.path), paths.native(event.conversation.cwd)
    event = event._replace(conversation=event.conversation._replace(path=path, cwd=cwd))
    store = Store(cwd or None, workspace=host.has_workspaces, is_start=True)
    if "--plugin" in flags and _is_also_in_settings(host, store, "stop"):
        return
    if name == "user_prompt" and not host.awaits_start_hook:
        state.wait_for_start(store, event.conversation.session)
    hook = _Hook(name, _reading(store, host, flags, payload), event, answered)
    context, notice, *_ = hook.handle()
    chat = event.conversation.chat
    if answered is None:  # a notice can name private files, and others read a chat
        _say(host.answer(name, Answer(context, "" if chat else injection.inert(notice), chat=chat)))
    if name not in _AWAITED:
        hook.get_ready()


def _reading(store: Store, host: Host, flags: list[str], payload: Row) -> Reading:
    return Reading(store, host, signposts.name_of(calls.Call(payload).cwd, flags))


def _in_mid_turn(name: str, host: Host, flags: list[str], payload: Row) -> None:
    """Around a tool call, or at the start of a subagent. Nothing is captured."""
    moment = host.moment(payload)
    if not moment or not moment.conversation.session:
        return
    if (moment.call.event == calls.SUBAGENT) != (name == "session_start"):
        return
    store = Store(paths.native(moment.conversation.cwd) or None, workspace=host.has_workspaces)
    store.wait = _SHORT_WAIT
    if "--plugin" in flags and _is_also_in_settings(host, store, "tool"):
        return
    from daybook.hooks.mid_turn import MidTurn  # the other hooks do without it

    reading, context = _reading(store, host, flags, payload), ""
    with suppress(budget.OutOfTime), budget.until(_WHILE_A_PERSON_WAITS.end):
        context = MidTurn(reading, moment).answer()
    if reading.is_behind:
        background.start(store)
    failures.resolve(store, f"the {name} hook")
    _say(host.answer(name, Answer(context, event=moment.call.event, payload=payload)))


def _is_also_in_settings(host: Host, store: Store, hook: str) -> bool:
    """With both the plugin and the hooks that `setup` writes, only the latter run."""
    settings = map(records.read_table, host.hook_files(store.project.folder))
    ours = f"hook {hook} --host {host.name}"
    return any(ours in json.dumps(found.get("hooks")) for found in settings)


class _Hook:
    def __init__(self, name: str, reading: Reading, event: Event, answered: Told | None) -> None:
        self._name = name
        self._reading = reading
        self._store = store = reading.store
        self._answered = answered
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

    def get_ready(self) -> None:
        """After a turn: bring the index up to date, and leave a wake-up for the next start."""
        store = self._store
        if not (store.settings.enabled and store.root.is_dir()):
            return
        if store.settings.index.background and detach.hold(str(store.user_state_dir), _SHORT_WAIT):
            detach.leave()
        with self._logged("indexing", self._times.end):
            self._reading.using(self._compose, _GETTING_READY)
            failures.resolve(store, "indexing")
            if self._reading.is_behind or self._name == "session_end":
                background.start(store)
        with self._logged("background work", self._times.end):
            background.start_reflecting(store, at_once=self._name == "session_end")

    def _record(self, kind: str, told: Told) -> None:
        if told.text:
            from daybook.inject import record  # a hook that says nothing does without it

            session = self._event.conversation.session
            record.add(self._store, session, kind, told, self._session.state.last_ended)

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
        self._follow_receipts()
        if self._name in _NOT_LOOKED_AT:
            store.back_up(_NOT_LOOKED_AT[self._name])
        if store.settings.summary.enabled and any(new.values()):
            background.queue_summaries(store, new)
        if session.is_behind:
            background.start(store)

    def _look_up_again(self) -> None:
        folder, session = str(self._store.user_state_dir), self._event.conversation.session
        with suppress(OSError):
            os.remove(signposts.looked_up_file(folder, session))

    def _claim(self) -> None:
        """The agent's commands must find this project, and not one above it."""
        project = self._store.project
        if not project.git_state_dir and self._name == "session_start":
            project.claim()  # afresh, since another folder may have come to have its name
            self._store.open()
        elif not project.git_state_dir:
            self._store.claim()

    def _follow_receipts(self) -> None:
        for fact in self._session.facts:
            if fact.quote:
                from daybook.reflect import quoting  # slow to import, and seldom needed

                quoting.redeem(self._store, fact, self._event.conversation.session)
            elif fact.replaces and not fact.everywhere:
                from daybook.notes import proposals  # slow to import, and seldom needed

                proposals.correct(self._store, fact.replaces, fact.id, fact.text)

    def _compose(self, index: "Index") -> tuple[Told, list[str]]:
        """The wake-up, and the files that it had to leave out."""
        from daybook import quiet_hosts  # capture does without these
        from daybook.index.timeline import Timeline
        from daybook.inject import news, reminders, wakeup

        store, (_, session, _, _, chat) = self._store, self._event.conversation
        of_hosts = quiet_hosts.notice(store, time.process_time() + _LOOKING_AT_HOSTS)
        if not store.settings.recall.wake_up:
            return Told(), []
        compacted = session if self._event.compacted else ""
        timeline = Timeline(index, chat, unasked=True)
        text, shown, unreadable, watched = wakeup.compose(timeline, store.settings.wing, compacted)
        why = "compaction" if compacted else "start"
        told = Told(injection.wrap(text), tuple(shown.ids), why, shown.named)
        has_notice = unreadable or store.notices.path.exists() or store.config.problems
        is_news = has_notice or failures.untold(store) or news.is_due(store)
        if not (chat or compacted or is_news or reminders.is_due(store)):
            self._reading.keep(index, told, timeline.quoted, [*watched, *of_hosts])
        return told, unreadable

    def _wake_up(self) -> Answer:
        store, known = self._store, self._session.state
        compaction = self._event.compaction or known.compaction
        if self._event.compacted:
            known = known._replace(shown=(), named=())
        self._session.state = known._replace(compaction=compaction, owes_wake_up=False)
        told, unreadable, waiting = self._answered or Told(), list[str](), ""
        is_heard = self._answered is None and not self._event.conversation.chat
        with self._logged("wake-up", self._times.end):
            if self._answered is None:
                told, unreadable = self._reading.using(self._compose)
            self._note_shown(told)
            self._record(inject.WAKE_UP, told)
            if is_heard:
                waiting = self._for_the_user()
        with self._logged("background work", self._times.end):
            background.start_for_duties(store)
            background.start_reflecting(store)
            background.start(store)
        if not is_heard:
            return Answer(told.text)
        lines = [*store.notices.take(), *unreadable, *failures.untold(store)]
        notices = [f"daybook: {line}" for line in dict.fromkeys(lines)]
        with suppress(OSError):
            failures.acknowledge(store)
        return Answer(told.text, " ".join(filter(None, [waiting, *notices])))

    def _for_the_user(self) -> str:
        """What was learned, and what waits for their decision."""
        from daybook.index.timeline import Timeline  # the other hooks do without these
        from daybook.inject import news, reminders

        learned = ""
        if news.is_due(self._store):
            learned = self._reading.using(lambda index: news.take(Timeline(index)))
        return " ".join(filter(None, (reminders.reminder(self._store), learned)))

    def _note_shown(self, told: Told) -> None:
        """Auto-recall does not tell what the model has in front of it."""
        known = self._session.state
        named = (name for name in told.named if name not in known.shown)
        still_named = (name for name in known.named if name not in told.ids or name in told.named)
        self._session.state = known._replace(
            shown=tuple(dict.fromkeys([*known.shown, *told.ids])), named=(*still_named, *named)
        )

    def _auto_recall(self) -> Answer:
        told = self._answered or self._pointers()
        self._note_shown(told)
        self._record(inject.PROMPT, told)
        if self._reading.is_behind:
            background.start(self._store)
        failures.resolve(self._store, "auto-recall")
        return Answer(told.text)

    def _pointers(self) -> Told:
        prompt, reading = self._event.prompt, self._reading
        recall = self._store.settings.recall
        if not (recall.auto or recall.lessons) or asks_recall(prompt):
            return Told()
        from daybook.index import terms  # the other hooks do without these

        if not terms.telling_words(prompt[: terms.SMALL_TALK]):
            return Told()
        from daybook.index.gone import checkout_of
        from daybook.inject import pointers

        known, branch = self._session.state._asdict(), self._store.project.branches.feature
        at = pointers.situation(prompt, known, branch, paths.command(), checkout_of(self._store))

        def job(index: "Index") -> Told:
            index.withhold_untrusted()
            paths = reading.instructions
            return pointers.for_prompt(index.catalog, at, paths, points=recall.auto)[0]

        return reading.using(job)
