"""Real prompts, sent again in time order to a store that holds only what existed then."""

import shutil
import subprocess
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from daybook.capture.state import State
from daybook.index import refresh
from daybook.inject import auto, echo, wakeup
from daybook.store import journal
from daybook.store.store import Store
from daybook.work import wording
from daybook.work.pieces import Work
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


class _Past:
    """A project whose journals grow as the clock moves on."""

    def __init__(self, history: History, folder: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        subprocess.run(["git", "init", "--quiet", str(folder)], check=True)
        self._folder = folder
        self._coming = deque(history.endings())
        self._texts: dict[str, str] = {}

    def at(self, moment: Moment) -> Store:
        head = f"ref: refs/heads/{moment.branch or 'main'}\n"
        (self._folder / ".git/HEAD").write_text(head)
        changed = set()
        while self._coming and self._coming[0][0] < moment.sent:
            _, entry = self._coming.popleft()
            name = f"memory/{entry.anchor.at[:10]}.md"
            self._texts[name] = journal.append(self._texts.get(name, ""), entry)
            changed.add(name)
        store = Store(self._folder)
        with store.writing():
            for name in changed:
                store.folder.write(name, self._texts[name].encode())
        return store


def run(history: History, prompts: list[Prompt], folder: Path) -> Iterator[Outcome]:
    """The wake-up runs when a prompt's conversation begins, and the hook when it is sent."""
    past = _Past(history, folder)
    openings = {history.conversations[prompt.moment.session][0] for prompt in prompts}
    asked = {prompt.moment: prompt for prompt in prompts}
    moments = openings | asked.keys()
    woken = {}
    for moment in sorted(moments, key=lambda each: (each.sent, each not in openings, each)):
        with mock.patch("time.time", return_value=moment.sent):
            store = past.at(moment)
            if moment in openings:
                woken[moment.session] = wakeup.compose(Work(store))
            if prompt := asked.get(moment):
                yield _send(history, store, prompt, woken[moment.session])


def _send(history: History, store: Store, prompt: Prompt, wake_up: wakeup.WakeUp) -> Outcome:
    refresh.using(store, [], lambda _: None)  # as the background job does between turns
    forks = [each.id for name in prompt.excluded for each in history.conversations.get(name, [])]
    woken = wake_up.ids
    answered = [each.id for each in prompt.earlier if each.ended > each.sent]
    state = State(
        session=prompt.moment.session,
        before=answered[-1] if answered else "",
        held=tuple(moment.id for moment in prompt.earlier),
        shown=(*woken, *forks),
        named=tuple(name for name in woken if name not in forks),
        said=echo.marks(wake_up.text),
    )
    if wording.is_small_talk(prompt.moment.prompt):  # as the hook does
        return Outcome(prompt, woken, [], "")
    recalled = auto.recall(store, prompt.moment.prompt, state)
    return Outcome(prompt, woken, recalled.ids, recalled.text)
