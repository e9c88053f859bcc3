"""All that the page knows, as one record. web/memory.js reads it."""

import os
import shutil
import sys
from collections.abc import Mapping
from datetime import datetime
from functools import partial
from typing import NamedTuple

from daybook import __version__, status
from daybook.common import paths
from daybook.index import refresh
from daybook.index.refresh import Index
from daybook.index.timeline import Timeline
from daybook.store.store import Store
from daybook.view import entries, markup, reading, told, waiting, work
from daybook.view.reading import Days, Room
from daybook.work.pieces import Work

_MOVES_THE_STORE = ("DAYBOOK_DIR", "MEMSEARCH_DIR")


class Contents(NamedTuple):
    project: str
    folder: str
    version: str
    made: str
    program: list[str]  # the words with which each command begins
    has_markdown: bool
    asked: Days
    covered: Days
    is_cut: bool
    problems: list[str]
    entries: list[dict[str, object]]
    conversations: list[work.PageConversation]
    pieces: list[work.PagePiece]
    notes: list[str]  # the ids of the sections that the wake-up draws on
    told: told.Injected
    waiting: waiting.Waiting
    health: Mapping[str, object] | None  # none in an export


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
    problems: list[str] = []
    what_is_told = told.NOTHING if is_export else refresh.using(store, [], told.of)
    what_waits = waiting.Waiting([], []) if is_export else waiting.of(store, problems)
    page = partial(_gather, asked, room, what_is_told, what_waits, is_export)
    made = refresh.using(store, [], page)
    health = None if is_export else status.report(store)
    return made._replace(problems=[*made.problems, *problems], health=health)


def _gather(
    asked: Days,
    room: Room,
    what_is_told: told.Injected,
    what_waits: waiting.Waiting,
    is_export: bool,
    index: Index,
) -> Contents:
    store, timeline = index.store, Timeline(index, with_chats=True)
    cited = what_is_told.cited | what_waits.cited
    read = reading.read(timeline, asked, cited, room, is_export=is_export)
    all_work = Work(timeline, asks_git=not is_export, with_accounts=not is_export)
    briefs = work.briefs(all_work, read, is_export=is_export)
    decisions = [line for _, made in briefs for line in made.decided]
    return Contents(
        project=store.project.folder.name,
        folder="." if is_export else store.project.folder.as_posix(),
        version=__version__,
        made=datetime.now().astimezone().isoformat(timespec="seconds"),
        program=["daybook"] if is_export else _program(),
        has_markdown=markup.is_available(),
        asked=asked,
        covered=read.covered,
        is_cut=read.is_cut,
        problems=read.problems,
        entries=entries.every(timeline, read, decisions),
        conversations=work.conversations(all_work, read),
        pieces=work.every(all_work, briefs),
        notes=told.notes(store, read),
        told=what_is_told,
        waiting=what_waits,
        health=None,
    )
