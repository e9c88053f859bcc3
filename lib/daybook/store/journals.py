"""Which file a new entry goes to. Files are edited in memory, and then each is written once."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import count
from typing import NamedTuple

from daybook.common import files, limits
from daybook.errors import DaybookError, UsageError
from daybook.store import journal
from daybook.store.entry import Anchor, Entry
from daybook.store.folder import Folder
from daybook.store.journal import Section
from daybook.store.store import Store


class Found(NamedTuple):
    file: str
    section: Section
    markdown: str


def _journals_in(folder: Folder, stem: str) -> list[str]:
    """`stem` is a folder and the start of a name."""
    within, _, start = stem.rpartition("/")
    path = folder.path(within)
    names = sorted(os.listdir(path)) if path.is_dir() else []
    return [f"{within}/{name}" for name in names if name.startswith(start) and name.endswith(".md")]


class Journals:
    """The private files whose names begin alike. The caller holds the store's write lock."""

    def __init__(self, store: Store, folder: str, stem: str) -> None:
        self._store = store
        self._stem = f"{folder}/{stem}"
        self._saved: dict[str, files.Text] = {}
        for name in _journals_in(store.folder, self._stem):
            with suppress(DaybookError):  # a link, or not UTF-8: it is left alone
                self._saved[name] = store.folder.read(name)
        self._texts = {name: saved.text for name, saved in self._saved.items()}

    def find(self, entry_id: str) -> Found | None:
        """The entry's highest revision."""
        found = self._revisions(entry_id)
        return max(found, key=lambda each: each.section.anchor.rank, default=None)

    def _revisions(self, entry_id: str) -> Iterator[Found]:
        for name, text in self._texts.items():
            if not journal.mentions_id(text, entry_id):
                continue
            for section in journal.parse(text):
                if section.anchor.id == entry_id:
                    yield Found(name, section, journal.markdown_of(text, section))

    def has_turn(self, session: str, turn: str) -> bool:
        """Whether MemSearch has journalled it: here, or in the work tree."""
        texts = [*self._texts.values(), *self._shared_texts]
        return any(journal.has_turn(text, session, turn) for text in texts)

    @cached_property
    def _shared_texts(self) -> list[str]:
        texts = []
        for folder in self._store.shared:
            with suppress(DaybookError):
                texts += [folder.read(name).text for name in _journals_in(folder, self._stem)]
        return texts

    def add(self, entry: Entry) -> None:
        name = self._open_file(self._stem)
        self._texts[name] = journal.append(self._texts.get(name, ""), entry)

    def append(self, ending: str, markdown: str) -> None:
        """To the file whose name goes on like this."""
        name = self._open_file(self._stem + ending)
        before = self._texts.get(name, "").rstrip("\n")
        self._texts[name] = "\n\n".join(filter(None, (before, markdown))) + "\n"

    def citing(self, ids: Collection[str]) -> list[Section]:
        """The entries that have any of these, in their anchor or their text."""
        texts = [text for text in self._texts.values() if any(name in text for name in ids)]
        found = (section for text in texts for section in journal.parse(text))
        return [each for each in found if any(n in each.anchor.read + each.flat for n in ids)]

    def replace(self, old: Found, markdown: str) -> None:
        self._texts[old.file] = journal.replace(self._texts[old.file], old.section, markdown)

    def remove(self, old: Found) -> None:
        self._texts[old.file] = journal.remove(self._texts[old.file], old.section)

    def _open_file(self, stem: str) -> str:
        """The last of our files, or the next if that one is full or unreadable."""
        names = (f"{stem}.md" if number == 1 else f"{stem}.{number}.md" for number in count(1))
        last = ""
        while (name := next(names)) in self._texts or os.path.lexists(self._store.root / name):
            last = name
        has_room = last in self._texts and len(self._texts[last]) < limits.JOURNAL_BYTES
        return last if has_room else name

    def write(self) -> None:
        for name, text in self._texts.items():
            saved = self._saved.get(name, files.Text(""))
            if text != saved.text:
                self._store.folder.write(name, saved.encode(text))


def of_day(store: Store, day: str) -> Journals:
    return Journals(store, "memory", day)


def of_wing(store: Store, wing: str) -> Journals:
    return Journals(store, f"wings/{check_wing(wing)}", "memory")


def of_fact(store: Store, anchor: Anchor) -> Journals:
    return of_wing(store, anchor.wing) if anchor.wing else of_day(store, anchor.at[:10])


def check_wing(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,63}", name):
        rule = "Use up to 64 letters, digits, '_', '-' or '.'"
        raise UsageError(f"{name!r} is not a wing name. {rule}")
    return name
