"""The daily journals, read from the newest back and only as far as a question needs."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from datetime import date, timedelta
from functools import cached_property
from itertools import groupby
from pathlib import Path

from daybook.common import files, limits
from daybook.store import global_facts, journal, skim, sources, tombstones
from daybook.store.entry import FACT
from daybook.store.store import Store
from daybook.work import turns as placed
from daybook.work.contents import Contents, Journal, read
from daybook.work.turns import Turn

_FOLDER = "memory"
_NAME = rf"[^/]+/{_FOLDER}/(\d{{4}}-\d\d-\d\d)[^/]*\.md"
_REPLACES = "replaces:"
_TURNS_IN_A_HURRY = 600
_NEVER = "9999-99-99"
# How much to search past a conversation's last trace.
_PATIENCE_BYTES = 1 << 19


def _size(path: str) -> int:
    with suppress(OSError):
        return os.path.getsize(path)
    return 0


class Shelf:
    """It gives no entry that was forgotten, replaced, revised or taken back.

    With `chat` it gives only that chat's turns. Else it gives no chat's, unless `with_chats`.
    `unasked` is for what a hook injects: only what the user trusts, and without the middle of a
    very long branch or conversation.
    """

    def __init__(
        self, store: Store, chat: str = "", *, unasked: bool = False, with_chats: bool = False
    ) -> None:
        self._is_unasked = unasked
        self._with_chats = with_chats
        self.problems: list[str] = []  # of the files that could not be read
        self.store = store
        self.chat = chat
        self._contents = Contents(store)
        self._texts: dict[str, str] = {}
        self._skimmed: dict[tuple[str, tuple[str, ...]], list[Turn]] = {}
        self._marks: dict[str, str] = {}
        self.forgotten = tombstones.read(store)
        self._gone = set(self.forgotten)
        self._gone_since = _NEVER  # the day from which `_gone` has the replaced entries too

    @cached_property
    def journals(self) -> list[Journal]:
        """Newest first, and then those that are dated in the future."""
        is_dated = re.compile(_NAME).fullmatch
        named = (
            (name, is_dated(name), path) for name, path in sources.listed(self.store, (_FOLDER,))
        )
        found = [Journal(dated[1], name, path) for name, dated, path in named if dated]
        latest = str(date.today() + timedelta(1))  # somewhere it is tomorrow
        found.sort(reverse=True)
        return sorted(found, key=lambda each: each.day > latest)

    def keep_contents(self, deadline: float) -> None:
        with suppress(OSError):
            self._contents.update(self.journals, deadline)

    def days(self, first: str = "", last: str = "", mark: str = "") -> Iterator[list[Turn]]:
        """The turns of each day in this period that has any, newest day first.

        With a `journal.mark`, turns that lack it may be left out.
        """
        marks = (mark,) if mark else ()
        within = (each for each in self.journals if first <= each.day <= (last or _NEVER))
        holding = (each for each in within if not mark or self._holds(each, mark))
        for _, journals in groupby(holding, key=lambda each: each.day):
            if found := self._turns(journals, marks):
                yield found

    def on_branch(self, branch: str) -> list[Turn]:
        marks = (journal.mark("branch", branch),)
        holding = [each for each in self.journals if self._holds(each, *marks)]
        found = self._turns(self._affordable(holding, marks), marks)
        return [turn for turn in found if turn.anchor.branch == branch]

    def of_session(self, start: str) -> list[Turn]:
        """The turns of each conversation whose id starts like this."""
        mark = journal.mark("session", start).rstrip()
        found = (turn for day in self.days(mark=mark) for turn in day)
        return placed.in_order(turn for turn in found if turn.anchor.session.startswith(start))

    def whole(self, some: Collection[Turn]) -> list[Turn]:
        """All the turns of the conversations that these belong to."""
        sessions = {turn.anchor.session for turn in some} - {""}
        marks = tuple(journal.mark("session", session) for session in sessions)
        days = {turn.day for turn in some}
        start = next((n for n, each in enumerate(self.journals) if each.day in days), 0)
        later, earlier = self.journals[:start], self.journals[start:]
        traced = {*self._tracing(later[::-1], marks, days), *self._tracing(earlier, marks, days)}
        journals = self._affordable([each for each in self.journals if each in traced], marks)
        found = [turn for turn in self._turns(journals, marks) if turn.anchor.session in sessions]
        return placed.in_order([*found, *(turn for turn in some if not turn.anchor.session)])

    def facts(self) -> list[Turn]:
        """The remembered facts, however old."""
        mark = journal.mark("kind", FACT)
        holding = sorted(each for each in self.journals if self._holds(each, mark))
        size = self.store.settings.index.chunk_size
        found = [
            Turn(one, each.day, size, each.name)
            for each in holding
            if placed.is_day(each.day)
            for one in skim.entries(
                self._text(each.name, each.path, skim.holding(read(each.path), mark))
            )
            if one.anchor.kind == FACT and not self.chat
        ]
        return self._current(found, since=holding[0].day) if found else []

    def in_journals(self, paths: Collection[str]) -> list[Turn]:
        """The turns and the facts of these journals, with their revisions from the same days."""
        days = {each.day for each in self.journals if each.path in paths}
        journals = [each for each in self.journals if each.day in days]
        return self._turns(journals) if self.chat else self._in_force(journals, ())

    def _affordable(self, journals: list[Journal], marks: tuple[str, ...]) -> list[Journal]:
        """In a hurry: as many of the newest as there is time for, and the oldest."""
        left = _TURNS_IN_A_HURRY
        for number, each in enumerate(journals if self._is_unasked else ()):
            if left <= 0:
                return [*journals[:number], journals[-1]]
            left -= len(self._entries(each, marks))
        return journals

    def _tracing(
        self, journals: list[Journal], marks: tuple[str, ...], days: set[str]
    ) -> Iterator[Journal]:
        """The journals with any of the marks. Far from the last one, the contents must do."""
        patience = _PATIENCE_BYTES
        wanted = {mark.rstrip() for mark in marks}
        for each in journals if marks else ():
            if patience > 0 or each.day in days:
                held = self._marks_in(each)
                patience -= _size(each.path)
            else:
                held = self._contents.last_seen(each)
            if held and not wanted.isdisjoint(held.split(" ")):
                patience = _PATIENCE_BYTES
                yield each

    def _marks_in(self, each: Journal) -> str:
        if each.path not in self._marks:
            listed = self._contents.marks(each)
            self._marks[each.path] = listed or skim.marks_in(read(each.path))
        return self._marks[each.path]

    def _holds(self, each: Journal, mark: str) -> bool:
        held = self._texts.get(each.path) or self._contents.marks(each)
        if held is None:
            return mark.encode() in read(each.path)
        return mark in held

    def _text(self, name: str, path: str, data: bytes) -> str:
        is_private = name.startswith(sources.PRIVATE)
        try:
            text = files.decode(data, sources.shown(self.store, name)).text
        except files.UnreadableError as error:
            if is_private or self.store.trust.is_named_safely(Path(path)):
                self.problems.append(str(error))
            return ""
        if text.count("\n#") > limits.HEADINGS:
            return ""
        return (
            self.store.trust.vetted(Path(path), text)
            if self._is_unasked and not is_private
            else text
        )

    def sections(self, source: sources.Source) -> list[journal.Section]:
        """Of a note, which is no journal."""
        return journal.parse(self._text(source.name, source.path, read(source.path)))

    def _entries(self, each: Journal, marks: tuple[str, ...] = ()) -> list[Turn]:
        for key in ((each.path, ()), (each.path, marks)):
            if key in self._skimmed:
                return self._skimmed[key]
        if not placed.is_day(each.day):
            return []
        if each.path not in self._texts:
            self._texts[each.path] = self._text(each.name, each.path, read(each.path))
        size = self.store.settings.index.chunk_size
        found = [
            Turn(one, each.day, size, each.name)
            for one in skim.entries(self._texts[each.path], marks)
        ]
        self._skimmed[each.path, marks] = found
        return found

    def _turns(self, journals: Iterable[Journal], marks: tuple[str, ...] = ()) -> list[Turn]:
        found = [entry for entry in self._in_force(journals, marks) if not entry.anchor.kind]
        if self.chat:
            return [turn for turn in found if turn.anchor.is_turn and turn.anchor.chat == self.chat]
        return [turn for turn in found if self._with_chats or not turn.anchor.chat]

    def _in_force(self, journals: Iterable[Journal], marks: tuple[str, ...]) -> list[Turn]:
        journals = sorted(journals)
        found = [entry for each in journals for entry in self._entries(each, marks)]
        return self._current(found, since=journals[0].day) if found else []

    def _current(self, found: list[Turn], since: str) -> list[Turn]:
        gone = self.gone(since)
        by_revision = sorted(found, key=lambda entry: entry.revision)
        current = {entry.anchor.id: entry for entry in by_revision if entry.anchor.id}
        return placed.in_order(
            entry
            for entry in found
            if current.get(entry.anchor.id, entry) is entry
            and not entry.anchor.rewound
            and not (gone and entry.names.among(gone))
        )

    def gone(self, since: str) -> set[str]:
        """The forgotten entries, and those that a fact has replaced on this day or later."""
        since = min(since, str(date.today()))
        if since >= self._gone_since:
            return self._gone
        if self._gone_since == _NEVER:
            self._gone |= self._replaced_elsewhere()
        for each in self.journals:
            if since <= each.day < self._gone_since and self._holds(each, _REPLACES):
                self._gone |= {entry.anchor.replaces for entry in self._entries(each, (_REPLACES,))}
        self._gone.discard("")
        self._gone_since = since
        return self._gone

    def lately_gone(self, journals: int) -> set[str]:
        """Like `gone`, as far back as this many journals."""
        days = [each.day for each in self.journals[:journals]]
        return self.gone(min(days, default=""))

    def _replaced_elsewhere(self) -> set[str]:
        """By a global fact, or in a wing."""
        found = {section.anchor.replaces for section in global_facts.sections()}
        for name, path in sources.listed(self.store, ("wings",)):
            if "/wings/" in name and _REPLACES.encode() in (data := read(path)):
                entries = skim.entries(self._text(name, path, data), (_REPLACES,))
                found |= {one.anchor.replaces for one in entries}
        return found
