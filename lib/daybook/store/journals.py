"""Which file a new entry goes to. Files are edited in memory, and then each is written once."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from daybook.common import files, limits
from daybook.errors import DaybookError, UsageError
from daybook.store import journal
from daybook.store.author import PRIVATE_SUFFIX, numbered
from daybook.store.entry import Entry
from daybook.store.journal import Section
from daybook.store.store import Store

_REVISION_DIGITS = 9


class Found(NamedTuple):
    file: str
    section: Section
    markdown: str


def _revision(found: Found) -> int:
    stated = found.section.anchor.revision
    return int(stated[:_REVISION_DIGITS]) if stated.isdecimal() else 0


def _journals_in(folder: Path, stem: str) -> list[str]:
    names = os.listdir(folder) if folder.is_dir() else []
    return [name for name in names if name.startswith(stem) and name.endswith(".md")]


class Journals:
    """The files of one day, or of one wing. The caller holds the store's write lock.

    A file that git has a version of is never changed, so a turn cannot get in git's way.
    """

    def __init__(self, store: Store, folder: str, stem: str) -> None:
        self._store = store
        self._stem = f"{folder}/{stem}"
        self._saved: dict[str, files.Text] = {}
        names = {f"{folder}/{name}" for name in _journals_in(store.folder.home(folder), stem)}
        names.update(name for name in store.mirror.only_here() if name.startswith(self._stem))
        for name in sorted(names):
            with suppress(DaybookError):  # a link, or not UTF-8: it is left alone
                self._saved[name] = store.folder.read(name)
        self._texts = {name: saved.text for name, saved in self._saved.items()}
        self._open = ""

    def find(self, entry_id: str) -> Found | None:
        """The entry's highest revision."""
        return max(self._revisions(entry_id), key=_revision, default=None)

    def _revisions(self, entry_id: str) -> Iterator[Found]:
        for name, text in self._texts.items():
            if not journal.mentions_id(text, entry_id):
                continue
            for section in journal.parse(text):
                if section.anchor.id == entry_id:
                    yield Found(name, section, journal.markdown_of(text, section))

    def has_turn(self, session: str, turn: str) -> bool:
        return any(journal.has_turn(text, session, turn) for text in self._texts.values())

    def add(self, entry: Entry) -> None:
        name = self._open_file()
        self._texts[name] = journal.append(self._texts.get(name, ""), entry)

    def replace(self, old: Found, markdown: str) -> None:
        """In place if the file may change, and else as a higher revision in the open file."""
        if _at_revision(markdown, old.section.anchor.revision) == old.markdown:
            return
        if self._store.folder.is_sealed(old.file):
            old = self._add_revision(old)
        markdown = _at_revision(markdown, old.section.anchor.revision)
        self._texts[old.file] = journal.replace(self._texts[old.file], old.section, markdown)

    def _add_revision(self, old: Found) -> Found:
        anchor = old.section.anchor._replace(revision=str(_revision(old) + 1))
        self.add(old.section.entry._replace(anchor=anchor))
        text = self._texts[self._open]
        added = journal.parse(text)[-1]
        return Found(self._open, added, journal.markdown_of(text, added))

    def _open_file(self) -> str:
        """The newest of our files, or the next if that one is sealed, full or unreadable."""
        if self._open and not self._is_full(self._open):
            return self._open
        author = self._store.author
        suffix = author.suffix if self._store.sharing.is_on else PRIVATE_SUFFIX
        unused = author.next_number(self._stem, suffix, taken=self._texts)
        newest = numbered(self._stem, unused - 1, suffix)
        if newest in self._texts and not self._is_closed(newest):
            self._open = newest
        else:
            self._open = numbered(self._stem, unused, suffix)
        return self._open

    def _is_full(self, name: str) -> bool:
        return len(self._texts.get(name, "")) >= limits.JOURNAL_BYTES

    def _is_closed(self, name: str) -> bool:
        return self._is_full(name) or self._store.folder.is_sealed(name)

    def write(self) -> None:
        for name, text in self._texts.items():
            saved = self._saved.get(name, files.Text(""))
            if text != saved.text:
                self._store.author.begin(name)
                self._store.folder.write(name, saved.encode(text))


def _at_revision(markdown: str, revision: str) -> str:
    sections = journal.parse(markdown)
    if not sections or sections[0].anchor.revision == revision:
        return markdown
    return journal.with_anchor(markdown, sections[0].anchor._replace(revision=revision))


def of_day(store: Store, day: str) -> Journals:
    return Journals(store, "memory", day)


def of_wing(store: Store, wing: str) -> Journals:
    return Journals(store, f"wings/{check_wing(wing)}", "memory")


def check_wing(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,63}", name):
        rule = "Use up to 64 letters, digits, '_', '-' or '.'"
        raise UsageError(f"{name!r} is not a wing name. {rule}")
    return name
