"""The user's global facts: one journal in their own folder, which every project reads.

No project's files hold a copy, other than its index, so git has no way to it.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from daybook.common import files, paths
from daybook.store import journal, layout
from daybook.store.entry import Entry
from daybook.store.journal import Section

SOURCE = "~global/facts.md"  # its name among a project's sources


def folder() -> Path:
    return paths.data_dir() / "global"


def file() -> Path:
    return folder() / "facts.md"


@contextmanager
def writing() -> Iterator[None]:
    with files.lock(folder() / "lock"):
        ignores = folder() / layout.IGNORES
        if not ignores.exists():  # the home folder may be a repository
            files.write(ignores, b"*\n")
        yield


def add(entry: Entry) -> bool:
    """False if it is there already."""
    with writing():
        old = files.read(file())
        if journal.mentions_id(old.text, entry.anchor.id):
            return False
        files.write(file().resolve(), old.encode(journal.append(old.text, entry)))
    return True


def sections() -> list[Section]:
    """A file that cannot be read is empty here. `status` and every search name it."""
    with suppress(OSError, files.UnreadableError):
        return journal.read(file())
    return []
