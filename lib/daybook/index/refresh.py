"""Bringing the index up to date with the markdown, whatever state it is found in."""

import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import TypeVar

from daybook.common import files
from daybook.common.records import write_table
from daybook.errors import BusyError, DaybookError, explain
from daybook.index import documents
from daybook.index.catalog import Catalog, marks
from daybook.store import sources, tombstones
from daybook.store.project import NAME
from daybook.store.store import Store

T = TypeVar("T")
FILE = "index/catalog.db"
_SLICE = 0.5  # seconds of work in one transaction, and so the most that a crash can cost
_CANNOT_WRITE = ("READONLY", "CANTOPEN", "FULL", "IOERR", "PERM", "BUSY", "LOCKED", "PROTOCOL")


def _cannot_write(error: BaseException) -> bool:
    name = getattr(error, "sqlite_errorname", "")
    return isinstance(error, OSError | BusyError) or any(word in name for word in _CANNOT_WRITE)


class Index:
    """An open, current catalog. `notices` collects what the user should hear."""

    def __init__(self, store: Store, notices: list[str], wait: float = 1.5) -> None:
        """`wait` is how many seconds another process may keep us from the file."""
        self.store, self.notices, self.wait = store, notices, wait
        with suppress(OSError):
            if store.open():
                notices.append(
                    f"{store.root} had been removed, and was restored from {store.mirror}"
                )
        store.check_format()
        self.sources = sources.discover(store)
        self.forgotten = tombstones.read(store)
        self.stale: set[str] = set()  # files that a deadline left unread
        self.catalog: Catalog

    def open(self, *, create: bool = True) -> None:
        try:
            path = self.store.folder.path(FILE)
            self.store.folder.path(f"{FILE}-journal")
            if not self.store.trust.granted and self.store.trust.came_with_clone(
                f"{NAME}/{FILE}"
            ):  # it could hold anything
                raise DaybookError(
                    f"the index that came with the repository is not used. Remove {NAME}/index from git"
                )
        except DaybookError as error:
            self.notices.append(str(error))
            self.catalog = Catalog(None)
            return
        existed = path.exists()
        if not existed and self.sources and create:
            self.store.create()
        self.catalog = Catalog(
            path if existed or (self.sources and create) else None, 2 * self.wait
        )
        if existed and self.catalog.is_new and self.store.folder.path("index/state.json").exists():
            self.notices.append("the index was empty, and is rebuilt from the markdown")

    def write(self, change: Callable[[], T]) -> T:
        """Make a change in one transaction: in the file if that can be written, else in a copy in memory."""
        try:
            with self.catalog.transaction(write=True):
                return change()
        except sqlite3.Error as error:
            if not _cannot_write(error) or not self.catalog.path:
                raise
            self.note_unwritable(error)
        self.catalog.move_to_memory()
        return self.write(change)

    def note_unwritable(self, error: BaseException) -> None:
        if isinstance(error, BusyError) or "locked" in str(error):
            self.notices.append("the index is busy, so this search updated a copy in memory")
        elif "full" in explain(error):
            self.notices.append(
                "the disk is full, so the index was updated in memory only. Free some space"
            )

    def changed(self) -> list[str]:
        """Files that were added, edited or deleted, or whose entries were forgotten."""
        known = dict(self.catalog.db.execute("SELECT name, signature FROM files"))
        names = known.keys() - self.sources.keys()
        names |= {name for name in self.sources if known.get(name) != self._signature(name)}
        applied = set(self.catalog.get("forgotten").split())
        if applied - self.forgotten:
            names |= self.sources.keys()
        if new := list(self.forgotten - applied):
            names |= set(
                self.catalog.column(f"SELECT file FROM docs WHERE entry IN ({marks(new)})", *new)
            )
        return sorted(names)

    def _signature(self, name: str) -> str:
        return f"{self.sources[name].signature}:{self.store.config['index.chunk_size']}"

    def update(self, deadline: float | None = None) -> None:
        """Refresh the keywords: in full, or for a hook until its deadline, which is in processor time."""
        if not (names := self.changed()):
            return
        if self.catalog.path:
            try:
                with files.lock(
                    self.store.folder.path("index/lock"), wait=0 if deadline else self.wait
                ):
                    if not self.sources.keys() >= set(
                        names
                    ):  # a file that looks deleted may be newer than our list
                        self.sources = sources.discover(self.store)
                    self._read(sorted(set(names).intersection(self.changed())), deadline)
                self.record()
                return
            except (OSError, BusyError) as error:
                self.note_unwritable(error)
            if deadline:
                self.stale = set(names)
                return
            self.catalog.move_to_memory()
        self._read(self.changed(), deadline)

    def _read(self, names: list[str], deadline: float | None) -> None:
        loose: list[int] = []

        def some() -> int:
            end = min(time.process_time() + _SLICE, deadline or float("inf"))
            for done, name in enumerate(names, 1):
                loose.extend(self._read_one(name))
                if time.process_time() > end and done < len(names):
                    return done
            # Only now, so that text which moved from one file to another keeps its vector.
            self.catalog.drop_unused(loose)
            self.catalog.put("forgotten", " ".join(sorted(self.forgotten)))
            return len(names)

        while names and not (deadline and time.process_time() > deadline):
            names = names[self.write(some) :]
        self.stale = set(names)

    def _read_one(self, name: str) -> list[int]:
        if name not in self.sources:
            return self.catalog.set_file(name, [], None)
        try:
            found = list(
                documents.read(
                    self.sources[name], self.store.settings.index.chunk_size, self.forgotten
                )
            )
        except (OSError, DaybookError) as error:
            return self.catalog.set_file(name, [], self._signature(name), explain(error))
        return self.catalog.set_file(name, found, self._signature(name))

    def failed(self) -> dict[str, str]:
        return dict(self.catalog.db.execute("SELECT name, error FROM files WHERE error != ''"))

    def record(self) -> None:
        """Write index/state.json, for people and their scripts. Nothing reads it back."""
        failed, backlog = self.failed(), self.catalog.backlog()
        state = {
            "status": "degraded" if failed else "partial" if backlog or self.stale else "ok",
            "updated_at": datetime.now().astimezone().isoformat(timespec="seconds"),
            "model": self.catalog.get("model"),
            "backlog": backlog,
            "failed_files": [{"path": name, "error": error} for name, error in failed.items()],
        }
        if self.catalog.path:
            with suppress(OSError, DaybookError):
                write_table(self.store.folder.path("index/state.json"), state)

    def discard(self) -> None:
        with files.lock(self.store.folder.path("index/lock"), wait=5):
            for name in (f"{FILE}-journal", FILE):
                self.store.folder.path(name).unlink(missing_ok=True)


def using(
    store: Store,
    notices: list[str],
    job: Callable[[Index], T],
    deadline: float | None = None,
    wait: float = 1.5,
) -> T:
    """Run a job on the current index. A damaged file is rebuilt, and one that cannot be used is done without."""
    index = Index(store, notices, wait)
    on_disk = True
    for last in (False, False, True):
        opened = False
        try:
            if on_disk and not last:
                index.open()
            else:
                index.catalog = Catalog(None)
            opened = True
            index.update(deadline)
            return job(index)
        # Garbled pages do not always upset SQLite: they can come back as values of the wrong type.
        except (sqlite3.Error, OSError, ValueError, TypeError, AttributeError) as error:
            if last or not on_disk or (opened and isinstance(error, OSError)):
                raise
            problem = error
        finally:
            if opened:
                index.catalog.db.close()
        if _cannot_write(problem):
            index.note_unwritable(problem)
            on_disk = False
        else:
            notices.append(
                f"the index could not be used ({problem}), and is rebuilt from the markdown"
            )
            try:
                index.discard()
            except (OSError, BusyError):
                on_disk = False
    raise AssertionError("the last attempt returns or raises")
