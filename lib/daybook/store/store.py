"""One project's memory: its parts put together, and the lock under which it is changed."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property
from pathlib import Path

from daybook.common import detach, files, paths
from daybook.errors import BusyError, DaybookError, UsageError
from daybook.migrate import relocation
from daybook.store import backup, config, hiding, layout
from daybook.store import project as projects
from daybook.store.author import Author
from daybook.store.backup import Backup
from daybook.store.config import Config
from daybook.store.folder import Folder
from daybook.store.notices import Notices
from daybook.store.trust import Trust

FORMAT = 3
_PATIENCE = 20.0  # seconds
_FOR_A_HOOK = 3.0
_OF_MANY_FILES = (layout.TRANSCRIPTS, *layout.HISTORIES, *layout.JOURNAL_FOLDERS)


class Store:
    """The private store, and where the shared folders are. Making one writes nothing."""

    def __init__(
        self, start: Path | str | None = None, *, workspace: bool = False, is_start: bool = False
    ) -> None:
        """`is_start` says that an agent was started in this very folder."""
        self.project = projects.locate(start, workspace=workspace, is_start=is_start)
        self.wait = _PATIENCE  # how long another writer may keep us waiting
        self.is_backed_up = True  # after the last write
        self._is_a_backup = False
        self._has_waited = False
        self._look()

    def _look(self) -> None:
        project = self.project
        self.config = Config(project)
        self.settings = self.config.settings
        self.chosen_dir = config.chosen_dir(project, self.settings)
        self._stand_at(self.chosen_dir or self._own_root())
        self.trust = Trust(project, self.root)
        for folder in filter(None, [self.chosen_dir, *(each.root for each in self.shared)]):
            self.config.add_project(folder / layout.SETTINGS)
        self._inherit()
        self.config.conclude()

    def _stand_at(self, root: Path) -> None:
        self.root = root
        self.folder = Folder(root)
        repository = self.project.repository
        self.author = Author(self.folder, repository and repository.common_dir, self.settings)

    def _own_root(self) -> Path:
        """Until it can be moved, which a sandbox may forbid, the store from before `git init`."""
        root = self.project.store_dir
        return root if root.exists() else self.project.store_before_git or root

    def _inherit(self) -> None:
        """Neither a lost store nor a new project below another undoes an opt-out or a `forget`."""
        self.forerunners = list(map(Folder, self.lost_backups()))
        for lost in self.forerunners:
            self.config.inherit_opt_out(lost.root / layout.SETTINGS)
        if not self.project.repository and (folder := self.project.enclosing()):
            above = Store(folder)
            self.config.inherit_from(above.config)
            self.forerunners += [above.folder, *above.shared, *above.forerunners]

    @property
    def shared(self) -> list[Folder]:
        """The work tree's folders. A link there is followed only if it is the user's own."""
        found = () if self._is_a_backup else self.project.shared_dirs
        return [Folder(root) for root in found if root.is_dir() and self._may_enter(root)]

    def shared_target(self) -> Folder:
        """Where a person's act puts something for the team."""
        if not self.project.shared_dirs:
            raise UsageError(
                "the home folder is no project. Run this in the project that you share"
            )
        root = self.project.shared_dirs[0]
        if not self._may_enter(root):
            raise DaybookError(f"{root} is a link that daybook does not follow. Remove it")
        return Folder(root)

    def _may_enter(self, root: Path) -> bool:
        return not root.is_symlink() or (root.resolve() != self.root and self.trust.covers(root))

    @cached_property
    def user_state_dir(self) -> Path:
        """A folder of the user's own, which outlives a broken store."""
        if self.project.is_home and not self.chosen_dir:
            return user_state_dir_of(self.root)
        return user_state_dir_of(self.chosen_dir or self.project.folder / layout.SHARED)

    @cached_property
    def notices(self) -> Notices:
        return Notices(self.user_state_dir / "news.json")

    @property
    def exists(self) -> bool:
        """Whether there is anything to read, here or in the work tree."""
        return self.root.is_dir() or bool(self.shared)

    def lost_backups(self) -> list[Path]:
        return backup.lost(self.project, (self.root, self._own_root()))

    def other_roots(self) -> list[Path]:
        """What is not searched, and still holds this project's text."""
        if not self.chosen_dir:
            return self.lost_backups()
        before_dir = self.without_dir()
        return [before_dir.root, Backup(self.project, before_dir.folder).path, *self.lost_backups()]

    def with_other_roots(self) -> list["Store"]:
        return [self, *map(self.rooted_at, self.other_roots())]

    def rooted_at(self, root: Path) -> "Store":
        """One of those as a store, so that text is taken out of it by the same code."""
        other = self._copy()
        other._is_a_backup = True
        other._stand_at(root)
        return other

    def without_dir(self) -> "Store":
        """The store in its own place, which keeps the settings wherever the rest is."""
        other = self._copy()
        other.chosen_dir = None
        other._stand_at(self._own_root())
        return other

    def _copy(self) -> "Store":
        import copy  # slow to import, and most hooks do without it

        return copy.copy(self)

    def open(self) -> None:
        """Make the store ready to read. Where nothing may be written, it is read as it is."""
        with suppress(OSError, BusyError):
            if not self._has_waited:  # once, since it may hold the write lock at a later call
                detach.wait_for(str(self.user_state_dir), min(self.wait, _FOR_A_HOOK))
                self._has_waited = True
            self._relocate()
            if self.config.names_the_folder:  # so that those settings follow it to another name
                self.claim()
            if self._format() < FORMAT:
                with self.writing():
                    pass
            if self.lost_backups():
                backup.remove_ended(self.project)
                self._name_the_backup()

    def claim(self) -> None:
        """Note that this folder is a project, and under which name."""
        if not self.project.git_state_dir and not self.project.is_claimed:
            self.project.claim()
        self.project.note_folders()

    def _relocate(self) -> None:
        if relocation.follow_rename(self.project):
            self._look()
        if relocation.is_due(self.project):
            try:
                if notice := relocation.run(self.project, self.wait):
                    self.notices.once(notice)
            finally:
                vars(self).pop("user_state_dir", None)
                self._look()

    def _name_the_backup(self) -> None:
        lost = next(filter(backup.has_memory, self.lost_backups()), None)
        if lost and not backup.has_memory(self.root):
            fix = "`daybook import --restore` brings it back, and `daybook forget --all` ends it"
            self.notices.once(f"this project's memory is gone, but {lost} has a backup. {fix}")

    def prepare(self) -> None:
        """Before anything is put in the store's folder."""
        self.claim()
        if self.chosen_dir:
            hiding.hide(self.folder)

    def writing(self, *, quick: bool = False) -> AbstractContextManager[None]:
        """Hold the store's write lock, and back up afterwards.

        `quick` promises that journals, copies and histories change only through `folder`.
        """
        return self._writing(_OF_MANY_FILES if quick else ())

    @contextmanager
    def _writing(self, unchanged: tuple[str, ...]) -> Iterator[None]:
        if self._is_a_backup:
            yield
            return
        self._relocate()
        self._format()  # refuses a newer store before anything is written
        self.prepare()
        with files.lock(self.folder.path(layout.LOCK), self.wait):
            own = Backup(self.project, self.folder, with_settings=not self.chosen_dir)
            own.begin()
            self._bring_to_format()
            files.make_dirs(self.folder.path("memory"))
            self.author.ensure_identity()
            yield
            self._back_up(own, unchanged)

    def _back_up(self, own: Backup, unchanged: tuple[str, ...]) -> None:
        """A store that the user has put outside the project is theirs to look after."""
        if self.chosen_dir and not self.root.is_relative_to(self.project.folder):
            return
        try:
            if not self.project.is_claimed:
                self.project.claim()
            own.follow(unchanged)
            self.is_backed_up = True
        except OSError:  # the next write makes up for it
            self.is_backed_up = False

    def back_up(self, unchanged: tuple[str, ...] = ()) -> None:
        """Follow hand edits, unless somebody is writing: that does the same."""
        if self.folder.has(layout.FORMAT_FILE):
            patience, self.wait = self.wait, 0
            with suppress(OSError, BusyError), self._writing(unchanged):
                pass
            self.wait = patience

    def hand_over_to(self, other: "Store") -> str:
        """After `dir` has changed. Returns a notice."""
        from daybook.store import author, merging  # needed once in a store's life

        if not self.root.is_dir():
            return f"this project's memory will be kept in {other.root}"
        if self.chosen_dir and not self.root.is_relative_to(self.project.folder):
            return f"{self.root} stays as it is, because other projects may use it"
        with self.writing():
            repository = self.project.repository
            other.prepare()
            author.hand_over(self.folder, other.folder, repository and repository.common_dir)
            with other.writing():
                merging.take_all(self.folder, other.folder)
        if self.chosen_dir:
            self._vacate()
        return f"this project's memory moved to {other.root}"

    def _vacate(self) -> None:
        Backup(self.project, self.folder).remove()
        for name in (backup.NOTE, layout.LOCK):
            self.folder.remove(name)
        self.folder.prune(*layout.EVERYTHING)
        hiding.remove_if_empty(self.root)

    def _format(self) -> int:
        stated = self.folder.read(layout.FORMAT_FILE).text.strip()
        if not stated.isdecimal():
            return 1 if hiding.is_of_format_1(self.root) else FORMAT
        if float(stated) > FORMAT:
            problem = f"{self.root} has format {stated}, which is newer than this daybook"
            raise DaybookError(f"{problem}. Upgrade daybook")
        return int(stated)

    def _bring_to_format(self) -> None:
        found = self._format()
        if found < FORMAT:
            self._upgrade()
        if found < FORMAT or not self.folder.has(layout.FORMAT_FILE):
            self.folder.write(layout.FORMAT_FILE, f"{FORMAT}\n".encode())

    def _upgrade(self) -> None:
        from daybook.migrate import in_place  # needed once in a store's life

        for notice in in_place.upgrade(self.folder, self.user_state_dir):
            self.notices.add(notice)
            self._look()


def user_state_dir_of(place: Path) -> Path:
    return paths.data_dir() / "projects" / hashlib.sha256(os.fsencode(place)).hexdigest()[:16]
