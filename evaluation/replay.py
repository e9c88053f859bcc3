"""Real prompts, sent again in time order to a store that holds only what existed then."""

import shutil
import subprocess
from collections import deque
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from daybook.capture.state import State
from daybook.index import refresh, terms
from daybook.index.timeline import Timeline
from daybook.inject import pointers, wakeup
from daybook.store import journal
from daybook.store.store import Store
from evaluation.history import History, Moment


class Prompt(NamedTuple):
    moment: Moment
    earlier: list[Moment]  # in its conversation
    excluded: frozenset[str]  # its conversation, and the forks of that


class Outcome(NamedTuple):
    prompt: Prompt
    woken: list[str]  # the entries that the wake-up cited
    pointed: list[str]  # and those that the prompt hook did
    text: str


class Past:
    """A project whose journals grow as the clock moves on."""

    def __init__(self, history: History, folder: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        subprocess.run(["git", "init", "--quiet", str(folder)], check=True)
        self._folder = folder
        self._coming = deque(history.endings())
        self._texts: dict[str, str] = {}

    @property
    def store(self) -> Store:
        return Store(self._folder)

    def at(self, moment: Moment) -> Store:
        head = f"ref: refs/heads/{moment.branch or 'main'}\n"
        (self._folder / ".git/HEAD").write_text(head)
        changed = set()
        while self._coming and self._coming[0][0] < moment.sent:
            _, entry = self._coming.popleft()
            name = f"memory/{entry.anchor.at[:10]}.md"
            self._texts[name] = journal.append(self._texts.get(name, ""), entry)
            changed.add(name)
        store = self.store
        with store.writing(quick=True):
            for name in changed:
                store.folder.write(name, self._texts[name].encode())
        return store


def run(history: History, prompts: list[Prompt], folder: Path) -> Iterator[Outcome]:
    """The wake-up runs when a prompt's conversation begins, and the hook when it is sent."""
    past = Past(history, folder)
    openings = {history.conversations[prompt.moment.session][0] for prompt in prompts}
    asked = {prompt.moment: prompt for prompt in prompts}
    moments = openings | asked.keys()
    woken = {}
    for moment in sorted(moments, key=lambda each: (each.sent, each not in openings, each)):
        with mock.patch("time.time", return_value=moment.sent):
            store = past.at(moment)
            if moment in openings:
                woken[moment.session] = refresh.using(
                    store, [], lambda index: wakeup.compose(Timeline(index))
                )
            if prompt := asked.get(moment):
                yield _send(history, store, prompt, woken[moment.session])


def _send(history: History, store: Store, prompt: Prompt, wake_up: wakeup.WakeUp) -> Outcome:
    forks = [each.id for name in prompt.excluded for each in history.conversations.get(name, [])]
    woken = wake_up.shown.ids
    answered = [each.id for each in prompt.earlier if each.ended > each.sent]
    state = State(
        session=prompt.moment.session,
        last=answered[-1] if answered else "",
        held=tuple(moment.id for moment in prompt.earlier),
        shown=(*woken, *forks),
        named=tuple(name for name in wake_up.shown.named if name not in forks),
    )
    moment = prompt.moment
    if not terms.telling_words(moment.prompt[: terms.SMALL_TALK]):  # as the hook does
        return Outcome(prompt, woken, [], "")
    branch = "" if store.project.branches.is_trunk(moment.branch) else moment.branch
    at = pointers.situation(moment.prompt, state._asdict(), branch, "daybook")
    at = at._replace(now=datetime.fromtimestamp(moment.sent))
    picks = refresh.using(store, [], lambda index: pointers.pick(index.catalog, at))
    told = pointers.tell(picks, at.listener)
    return Outcome(prompt, woken, list(told.ids), told.text)
