"""Real conversations, sent again in time order to a store that holds only what existed then."""

import os
import shutil
import subprocess
from collections import defaultdict, deque
from collections.abc import Callable, Container, Iterator
from datetime import datetime
from functools import partial
from itertools import pairwise, takewhile
from pathlib import Path
from unittest import mock

from daybook import DaybookError, Memory
from daybook.capture.state import State
from daybook.index import refresh, terms
from daybook.index.timeline import Timeline
from daybook.inject import lessons, pointers, wakeup
from daybook.inject.told import Listener, Told
from daybook.llm import providers
from daybook.reflect import due, printed
from daybook.store import journal, layout
from daybook.store.store import Store
from evaluation.history import History, Moment
from evaluation.reflections import Answers

_CALL_TAKES = 30  # seconds

Watcher = Callable[[Timeline, Moment], object]  # is called at the start of each conversation


def git(folder: Path, *words: object) -> str:
    command = ["git", "-C", str(folder), *map(str, words)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


class Past:
    """A project whose journals grow as the clock moves on. With a `clone`, so does its trunk."""

    def __init__(self, history: History, folder: Path, clone: Path | None) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        git(folder.parent, "init", "--quiet", "--initial-branch=main", folder)
        self._folder = folder
        self._coming = deque(history.endings())
        self._moments = [each for own in history.conversations.values() for each in own]
        self._accounts = list(history.accounts)
        self._texts: dict[str, str] = {}
        self._trunk: deque[list[str]] = deque()
        if clone:
            git(folder, "fetch", "--quiet", "--no-tags", clone, "HEAD")
            log = git(folder, "log", "--first-parent", "--reverse", "--format=%ct %H", "FETCH_HEAD")
            self._trunk.extend(map(str.split, log.splitlines()))
        with self.store.writing(quick=True):  # a copy is reached only through its entry
            shutil.copytree(history.copies, self.store.root / layout.TRANSCRIPTS)

    @property
    def store(self) -> Store:
        return Store(self._folder)

    def at(self, moment: Moment) -> Store:
        head = f"ref: refs/heads/{moment.branch or 'main'}\n"
        (self._folder / ".git/HEAD").write_text(head)
        while self._trunk and int(self._trunk[0][0]) < moment.sent:
            (self._folder / ".git/refs/heads/main").write_text(f"{self._trunk.popleft()[1]}\n")
        changed = set()
        while self._coming and self._coming[0][0] < moment.sent:
            _, entry = self._coming.popleft()
            name = f"memory/{entry.anchor.at[:10]}.md"
            self._texts[name] = journal.append(self._texts.get(name, ""), entry)
            changed.add(name)
            for anchor, markdown in self._accounts:
                if (anchor.session, anchor.at) == (entry.anchor.session, entry.anchor.at):
                    name = f"{layout.ACCOUNTS}/{anchor.at[:7]}.md"
                    self._texts[name] = f"{self._texts.get(name, '')}{markdown}\n\n"
                    changed.add(name)
        store = self.store
        self._mark_open_turns(store, moment.sent)
        with store.writing(quick=True):
            for name in changed:
                store.folder.write(name, self._texts[name].encode())
        return store

    def _mark_open_turns(self, store: Store, now: float) -> None:
        """As the prompt hook does, until the stop hook."""
        folder = store.user_state_dir / layout.OPEN_TURNS
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        for moment in (each for each in self._moments if each.sent < now < each.ended):
            (folder / moment.session).touch()
            os.utime(folder / moment.session, (moment.sent, moment.sent))


def _own_moments(past: History) -> Iterator[list[Moment]]:
    """Each conversation's, without the turns that it repeats as a fork."""
    ended = {entry.anchor.id: when for when, entry in past.endings()}
    for session, moments in past.conversations.items():
        kept = (each._replace(ended=ended[each.id]) for each in moments if each.id in ended)
        if own := [each for each in kept if past.entries[each.id].anchor.session == session]:
            yield own


def _endings(past: History) -> Iterator[tuple[float, Moment]]:
    """When each conversation was read: once it had ended, and whenever it had fallen idle."""
    for own in _own_moments(past):
        if past.entries[own[0].id].anchor.scripted:
            continue
        for moment, following in pairwise(own):
            if following.sent - moment.ended > due.IDLE + _CALL_TAKES:
                yield moment.ended + due.IDLE + _CALL_TAKES, moment
        yield own[-1].ended + _CALL_TAKES, own[-1]


class Replay:
    """With no `answers` there is no reflection."""

    def __init__(
        self, past: History, folder: Path, answers: Answers | None, clone: Path | None = None
    ) -> None:
        self._history = past
        self._past = Past(past, folder, clone)
        self._answers = answers
        self._states: dict[str, State] = {}
        self.memory = Memory(folder)
        self.woken: dict[str, Told] = {}  # by conversation
        self.heard: dict[str, list[Told]] = defaultdict(list)  # and all that it was told after that
        self.prompted: dict[str, Told] = {}  # by turn
        self.before: dict[str, list[Told]] = {}  # all that it had been told when it was answered
        self.tokens: list[int] = []
        self.refusals: list[str] = []
        self.changes = 0

    def run(self, sessions: Container[str] | None = None, watch: Watcher | None = None) -> None:
        """The hooks run only in these conversations, if any are named."""
        turns = (each for own in _own_moments(self._history) for each in own)
        events = [(t.sent, False, t) for t in turns if sessions is None or t.session in sessions]
        events += [(when, True, moment) for when, moment in _endings(self._history)]
        for when, is_ending, moment in sorted(events):
            with mock.patch("time.time", return_value=when):
                store = self._past.at(moment._replace(sent=when))
                if is_ending:
                    self._reflect(moment.session)
                else:
                    refresh.using(store, [], partial(self._turn, moment=moment, watch=watch))

    def _reflect(self, session: str) -> None:
        while self._answers and (offer := self.memory.reflect_next(session=session))["due"]:
            key = due.progress_of(self._past.store, session).offered[-1]
            prompt = printed.offer(offer)
            given = self._answers.to(key, prompt)
            if given is None:
                self.refusals.append("no answer is kept")
                return
            self.tokens.append(providers.estimated(given, prompt).tokens)
            try:
                outcomes = self.memory.reflect_save(given)["lessons"]
            except DaybookError as error:
                self.refusals.append(str(error))
                return
            self.changes += len(outcomes)
            self.refusals += [each["why"] for each in outcomes if not each["saved"]]

    def _tell(self, session: str, told: Told) -> None:
        if told.text:
            state = self._states[session]
            named = tuple(name for name in state.named if name not in told.ids)
            self._states[session] = state._replace(shown=(*state.shown, *told.ids), named=named)
            self.heard[session].append(told)

    def _start(self, timeline: Timeline, session: str) -> None:
        text, shown, *_ = wakeup.compose(timeline)
        self._states[session] = State(session=session, shown=tuple(shown.ids), named=shown.named)
        self.woken[session] = Told(text, tuple(shown.ids), named=shown.named)

    def _turn(self, index: refresh.Index, moment: Moment, watch: Watcher | None) -> None:
        """As the hooks would see it: the prompt, and then its edits, commands and errors."""
        session, store, entry = moment.session, index.store, self._history.entries[moment.id]
        if session not in self._states:
            self._start(Timeline(index), session)
            if watch:
                watch(Timeline(index), moment)
        moments = self._history.conversations[session]
        held = tuple(each.id for each in takewhile(lambda each: each.id != moment.id, moments))
        self._states[session] = self._states[session]._replace(held=held, last="".join(held[-1:]))
        if terms.telling_words(moment.prompt[: terms.SMALL_TALK]):
            known = self._states[session]._asdict()
            at = pointers.situation(moment.prompt, known, store.project.branches.feature, "daybook")
            at = at._replace(now=datetime.fromtimestamp(moment.sent))
            self.prompted[moment.id] = pointers.for_prompt(index.catalog, at, [], points=True)[0]
            self._tell(session, self.prompted[moment.id])
        learned = lessons.Lessons(index.catalog, [])
        for path in entry.edits:
            self._tell(session, lessons.tell(learned.for_files([path], self._listener(session))))
        for run in entry.commands:
            self._tell(
                session, lessons.tell(learned.for_command(run.text, self._listener(session)))
            )
            self._tell(
                session, lessons.tell(learned.for_errors(run.error, self._listener(session)))
            )
        self.before[moment.id] = [self.woken[session], *self.heard[session]]

    def _listener(self, session: str) -> Listener:
        state = self._states[session]
        return Listener("daybook", held=state.shown, turns=state.held)
