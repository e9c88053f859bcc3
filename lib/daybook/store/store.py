"""One project's memory: its parts put together, and the lock under which it is changed."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from daybook.common import files, paths
from daybook.errors import BusyError, DaybookError
from daybook.store import layout, moves, tripwires
from daybook.store import project as projects
from daybook.store.author import Author
from daybook.store.config import Config
from daybook.store.folder import Folder
from daybook.store.mirror import TRIPWIRE_NOTE, Mirror
from daybook.store.news import News
from daybook.store.project import NAME, WORKSPACE_MARK
from daybook.store.sharing import Sharing
from daybook.store.trust import Trust

FORMAT = 2
_UNCONVERTED = "state/unconverted"  # a hook has left files of format 1 to a command
_PATIENCE = 20.0  # seconds


class Store:
    """Making one writes nothing."""

    def __init__(
        self, start: Path | str | None = None, *, workspace: bool = False, unasked: bool = False
    ) -> None:
        """`unasked` is for hooks and background work, which change no file that git tracks."""
        self._is_unasked = unasked
        self.project = projects.locate(start, workspace=workspace)
        self.config = Config(self.project.folder)
        self.settings = self.config.settings
        elsewhere = self._chosen_root()
        self.in_project = elsewhere is None
        self.root = elsewhere or self.project.folder / NAME
        self.trust = Trust(self.project, self.in_project)
        self.mirror = Mirror(self.project, self.root, self.trust)
        self.folder = Folder(self.root, self.trust, self.mirror)
        self.author = Author(self.folder, self.mirror, self.settings)
        self.sharing = Sharing(
            self.config, self.folder, self.mirror, self.trust, self.author, self.news
        )
        self.wait = _PATIENCE  # how long another writer may keep us waiting
        self._read_project_settings()

    def _chosen_root(self) -> Path | None:
        if chosen := self.settings.dir or os.environ.get("MEMSEARCH_DIR"):
            return (self.project.folder / Path(chosen).expanduser()).resolve()
        if self.project.folder == Path.home().resolve():  # ~/.memsearch is MemSearch's own
            return (paths.data_dir() / "home").resolve()
        return moves.target_of_lost_link(self.project)

    def _read_project_settings(self) -> None:
        path = self.root / layout.SETTINGS
        if self.root.is_symlink() and not self.trust.granted:
            problem = f"{self.root} is a link that came with the repository"
            self.config.report(f"{problem}. See `daybook trust`")
        elif self.mirror.folder and not path.exists() and self.mirror.has_lost_store():
            self.config.add_project(self.mirror.folder / layout.SETTINGS)
        elif not path.is_symlink():
            self.config.add_project(path, is_of_format_1=self._has_unconverted())

    def _has_unconverted(self) -> bool:
        return os.path.exists(f"{self.root}/{_UNCONVERTED}")

    @cached_property
    def aside(self) -> Path:
        """A folder of the user's own: no clone can plant it, and it outlives a broken store."""
        name = hashlib.sha256(os.fsencode(self.root)).hexdigest()[:16]
        return paths.data_dir() / "projects" / name

    @cached_property
    def news(self) -> News:
        return News(self.aside / "news.json")

    @property
    def exists(self) -> bool:
        """In the worktree, or in the mirror while a stash holds it. `open` finds that out."""
        return self.mirror.is_the_store or self.root.is_dir()

    def open(self) -> None:
        """Make the store ready to read. Where nothing may be written, it is read as it is."""
        with suppress(OSError, BusyError):
            self._recover()
            is_old = self._must_convert()
            if self.root.is_dir():
                self.sharing.hide()
                self.sharing.announce()
            self._watch()
            if self.trust.granted:
                self.mirror.sync_if_idle(quick=True)
            moves.follow(self.project, self.root, self.trust, self.news)
            if is_old or (self.root.is_dir() and self.sharing.is_behind):
                with self.writing():
                    pass

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the store's write lock, with the store made ready."""
        self._recover()
        self._format()  # refuses a newer store before anything is written
        self.sharing.hide()
        with files.lock(self.folder.path(layout.LOCK), self.wait):
            self._bring_to_format()
            files.make_dirs(self.folder.path("memory"))
            self.author.ensure_identity()
            if self.project.is_workspace and self.in_project:
                self._mark_workspace()
            moves.follow(self.project, self.root, self.trust, self.news)
            self.sharing.announce()
            self.sharing.follow()
            self._watch()
            yield

    def _mark_workspace(self) -> None:
        if not self.folder.has(WORKSPACE_MARK):
            self.folder.write(WORKSPACE_MARK, b"")

    def _recover(self) -> None:
        if not self.folder.place or self.mirror.is_undisturbed():
            return
        from daybook.store.recovery import Recovery  # slow to import, and seldom needed

        place, plan = self.folder.place, self.aside / layout.PLAN
        if Recovery(place, self.folder, self.mirror, self.author, self.news, plan).run():
            self._read_project_settings()

    def _watch(self) -> None:
        """Be ready for a `git clean` that takes only the files which git sees."""
        if not self.mirror.folder or self.mirror.is_the_store:
            return
        note = self.mirror.folder.with_name(TRIPWIRE_NOTE)
        with suppress(OSError, DaybookError):
            if self.mirror.holds(layout.SHARED_MARK):
                tripwires.lay(self.folder.home, note)
            else:
                note.unlink(missing_ok=True)

    def _format(self) -> int:
        stated = self.folder.read(layout.FORMAT_FILE).text.strip()
        if not stated.isdecimal():
            # A store that was only searched does not state its format, and nor does a clone.
            return 1 if self.sharing.is_of_format_1() else FORMAT
        if float(stated) > FORMAT:
            problem = f"{self.root} has format {stated}, which is newer than this daybook"
            raise DaybookError(f"{problem}. Upgrade daybook")
        return int(stated)

    def _must_convert(self) -> bool:
        return self._format() < FORMAT or (not self._is_unasked and self._has_unconverted())

    def _bring_to_format(self) -> None:
        if self._must_convert():
            self._convert()
        elif self.folder.has(layout.FORMAT_FILE):
            return
        if not self.folder.is_tracked(layout.FORMAT_FILE):
            self.folder.write(layout.FORMAT_FILE, f"{FORMAT}\n".encode())

    def _convert(self) -> None:
        from daybook.store import format_1  # needed once in a store's life

        left = []
        for file in format_1.unconverted(self.folder):
            if self._is_unasked and self.folder.is_tracked(file.name):
                left.append(file.name)
            else:
                self.news.add(format_1.convert(self.folder, file))
        if left:
            self.folder.write(_UNCONVERTED, b"")
            fix = "`daybook index` converts to UTF-8, and then you can commit"
            self.news.once(f"git tracks {', '.join(left)}, so a hook left the old encoding. {fix}")
        elif not self.folder.is_tracked(_UNCONVERTED):
            self.folder.remove(_UNCONVERTED)
        self.config.forget_problems_of(self.root / layout.SETTINGS)
        self._read_project_settings()
