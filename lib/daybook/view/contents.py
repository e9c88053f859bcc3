"""All that the page knows, as one record. web/memory.js reads it."""

import os
import shutil
import sys
from collections.abc import Mapping
from datetime import datetime
from functools import partial
from typing import NamedTuple

from daybook import __version__, status, wordings
from daybook.common import paths
from daybook.index import refresh
from daybook.index.refresh import Index
from daybook.index.timeline import Timeline
from daybook.inject import reminders
from daybook.store.store import Store
from daybook.view import entries, known, markup, reading, told, waiting, weeks, work
from daybook.view.reading import Days, Room
from daybook.work.pieces import Work

_MOVES_THE_STORE = ("DAYBOOK_DIR", "MEMSEARCH_DIR")
_LATEST = 200  # injections


class WakeUp(NamedTuple):
    text: str
    is_on: bool
    branch: str


class Contents(NamedTuple):
    project: str
    folder: str
    version: str
    made: str
    program: list[str]  # the words with which each command begins
    stop_words: list[str]
    has_markdown: bool
    is_trusted: bool
    asked: Days
    covered: Days
    is_cut: bool
    problems: list[str]
    entries: list[dict[str, object]]
    conversations: list[work.PageConversation]
    pieces: list[work.PagePiece]
    # An export has none of these.
    forgotten: list[str]
    commits: list[str]  # those of the cited ids that are no entry's
    known: known.Knowledge
    weeks: list[weeks.Week]
    wake_up: WakeUp | None
    injections: list[told.Injection]
    waiting: waiting.Waiting
    health: Mapping[str, object] | None


def _daybook() -> list[str]:
    if shutil.which("daybook"):
        return ["daybook"]
    if paths.launcher().exists():
        return [paths.launcher().as_posix()]
    return [sys.executable, (paths.ROOT / "scripts/_boot.py").as_posix()]


def _program() -> list[str]:
    """It finds the same store from a terminal with other variables."""
    variables = [f"{name}={os.environ[name]}" for name in _MOVES_THE_STORE if os.environ.get(name)]
    return ["env", *variables, *_daybook()] if variables else _daybook()


def gather(store: Store, asked: Days, room: Room, *, is_export: bool = False) -> Contents:
    """An export may be given to others, so it has the entries and nothing of this machine."""
    if is_export:
        return refresh.using(store, [], partial(_exported, asked, room))
    problems: list[str] = []
    # In an index of its own, from which what is not trusted is withheld.
    as_told = refresh.using(store, [], known.as_told)
    what_waits = waiting.of(store, problems)
    made = refresh.using(store, [], partial(_for_its_owner, asked, room, as_told, what_waits))
    return made._replace(problems=[*made.problems, *problems], health=status.report(store))


def _exported(asked: Days, room: Room, index: Index) -> Contents:
    timeline = Timeline(index, with_chats=True)
    return _of_entries(timeline, reading.read(timeline, asked, (), room, is_export=True))


def _for_its_owner(
    asked: Days, room: Room, as_told: known.Told, what_waits: waiting.Waiting, index: Index
) -> Contents:
    store, timeline = index.store, Timeline(index, with_chats=True)
    injections = told.injections(timeline)
    latest = injections[:_LATEST]
    cited = {*as_told.shown, *what_waits.cited}
    cited.update(name for each in latest for name in (*each.ids, each.turn) if name)
    read = reading.read(timeline, asked, cited, room, is_export=False)
    cited.update(read.changed_by.values())
    others = timeline.ever(ids=cited - read.entries.keys())
    is_on = store.settings.enabled and store.settings.recall.wake_up
    return _of_entries(timeline, read)._replace(
        folder=store.project.folder.as_posix(),
        program=_program(),
        is_trusted=not reminders.awaits_trust(store),
        forgotten=sorted(index.forgotten),
        commits=[place.id for place in others if place.source not in index.sources],
        known=known.of(timeline, read, as_told, injections),
        weeks=weeks.of(timeline, [each.lesson for each in as_told.lessons], injections),
        wake_up=WakeUp(as_told.wake_up, is_on, store.project.branches.current),
        injections=latest,
        waiting=what_waits,
    )


def _of_entries(timeline: Timeline, read: reading.Selection) -> Contents:
    all_work = Work(timeline, asks_git=not read.is_export, with_accounts=not read.is_export)
    briefs = work.briefs(all_work, read)
    decisions = [line for _, made in briefs for line in made.decided]
    return Contents(
        project=timeline.store.project.folder.name,
        folder=".",
        version=__version__,
        made=datetime.now().astimezone().isoformat(timespec="seconds"),
        program=["daybook"],
        stop_words=sorted(wordings.STOP_WORDS),
        has_markdown=markup.is_available(),
        is_trusted=True,
        asked=read.asked,
        covered=read.covered,
        is_cut=read.is_cut,
        problems=read.problems,
        entries=entries.every(timeline, read, decisions),
        conversations=work.conversations(all_work, read),
        pieces=[work.shown(all_work, piece, made) for piece, made in briefs],
        forgotten=[],
        commits=[],
        known=known.Knowledge([], [], []),
        weeks=[],
        wake_up=None,
        injections=[],
        waiting=waiting.Waiting([], [], []),
        health=None,
    )
