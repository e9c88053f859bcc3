"""Which file a new entry goes to. Files are edited in memory, and then each is written once."""

import re
from itertools import count
from typing import NamedTuple

from daybook.common import files, limits
from daybook.errors import UsageError
from daybook.store import journal
from daybook.store.entry import Entry
from daybook.store.journal import Section
from daybook.store.store import Store


class Found(NamedTuple):
    file: str
    section: Section
    markdown: str


class Journals:
    """The files of one day, or of one wing. The caller holds the store's write lock."""

    def __init__(self, store: Store, folder: str, stem: str) -> None:
        self._store = store
        self._stem = f"{folder}/{stem}"
        self._saved: dict[str, files.Text] = {}
        self._unreadable: set[str] = set()
        for path in sorted(store.folder.path(folder).glob(f"{stem}*.md")):
            name = f"{folder}/{path.name}"
            try:
                if path.is_symlink():
                    raise files.UnreadableError
                self._saved[name] = files.read(path)
            except files.UnreadableError:
                self._unreadable.add(name)
        self._texts = {name: saved.text for name, saved in self._saved.items()}

    def find(self, entry_id: str) -> Found | None:
        for name, text in self._texts.items():
            if not journal.mentions_id(text, entry_id):
                continue
            for section in journal.parse(text):
                if section.anchor.id == entry_id:
                    return Found(name, section, journal.markdown_of(text, section))
        return None

    def has_turn(self, session: str, turn: str) -> bool:
        return any(journal.has_turn(text, session, turn) for text in self._texts.values())

    def add(self, entry: Entry) -> None:
        name = self._open_file()
        self._texts[name] = journal.append(self._texts.get(name, ""), entry)

    def replace(self, old: Found, markdown: str) -> None:
        self._texts[old.file] = journal.replace(self._texts[old.file], old.section, markdown)

    def _open_file(self) -> str:
        """A file that is full, or that is not UTF-8, is left alone and the next one is begun."""
        suffix = self._store.author.suffix
        name = f"{self._stem}{suffix}"
        numbers = count(2)
        while name in self._unreadable or len(self._texts.get(name, "")) >= limits.JOURNAL_BYTES:
            name = f"{self._stem}.{next(numbers)}{suffix}"
        return name

    def write(self) -> None:
        for name, text in self._texts.items():
            saved = self._saved.get(name, files.Text(""))
            if text != saved.text:
                self._store.folder.write(name, saved.encode(text))


def of_day(store: Store, day: str) -> Journals:
    return Journals(store, "memory", day)


def of_wing(store: Store, wing: str) -> Journals:
    return Journals(store, f"wings/{check_wing(wing)}", "memory")


def check_wing(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,63}", name):
        rule = "Use up to 64 letters, digits, '_', '-' or '.'"
        raise UsageError(f"{name!r} is not a wing name. {rule}")
    return name
