"""A second name, inside .git, for each file of the store, so that git cannot destroy it.

The mirror also stands in for what git has put aside: a journal of this copy that is on another
branch or in a stash, or the whole store after `git stash --all`. Such a file is read and written
here, because in the worktree it would be in git's way.
"""

import os
from contextlib import suppress
from itertools import chain
from pathlib import Path

from daybook.common import files, records
from daybook.errors import BusyError
from daybook.store import layout, links
from daybook.store.project import NAME, Project
from daybook.store.trust import Trust

NOT_MIRRORED = ("index", *layout.HISTORIES, ".git")
NEVER_EDITED = (*NOT_MIRRORED, "transcripts", "state")
# A store that was written to has the first, and one that was only searched has the second.
SIGNS_OF_LIFE = (layout.FORMAT_FILE, f"state/{layout.IGNORES}")
# Notes beside the mirror
STASH_NOTE = "stashed.json"
TRIPWIRE_NOTE = "tripwires"
_IN_STEP_NOTE = "in-step.json"  # each folder's version, when both sides last had the same files
_WORTH_A_NOTE = 200  # files. Fewer are as quick to list again


class Mirror:
    def __init__(self, project: Project, root: Path, trust: Trust) -> None:
        self._root = root
        self._trust = trust
        self._place = project.place
        self.folder: Path | None = None  # only a store inside a repository needs one
        self.away: set[str] = set()  # this copy's journals that git took out of the worktree
        self.is_the_store = False  # while a stash holds the store
        self._was_in_step = False  # at the last look
        self._count = 0  # of the files then
        vault = project.vault
        if vault and root == project.folder / NAME and not root.is_symlink():
            self.folder = vault / "mirror"
            self.away = self.recorded_away()

    def recorded_away(self) -> set[str]:
        if not self.folder:
            return set()
        return set(records.strings(records.read_table(self._away_file(self.folder)).get("names")))

    def record_away(self) -> None:
        if self.folder and self.away != self.recorded_away():
            records.write_table(self._away_file(self.folder), {"names": sorted(self.away)})

    @staticmethod
    def _away_file(folder: Path) -> Path:
        return folder.with_name("away.json")

    def stand_in(self, name: str) -> Path | None:
        """Where this file or folder of the store is used for now, if not in the worktree."""
        if not self.folder or not name or layout.top(name) in layout.HISTORIES:
            return None
        if not (self.is_the_store or name in self.away) or (self._root / name).is_file():
            return None
        return self.folder / name

    def only_here(self) -> list[str]:
        """The files that the mirror stands in for."""
        if not self.folder:
            return []
        names = links.inodes(self.folder, NEVER_EDITED) if self.is_the_store else self.away
        return sorted(name for name in names if self.stand_in(name) and self.holds(name))

    def holds(self, name: str) -> bool:
        return bool(self.folder and os.path.exists(f"{self.folder}/{name}"))

    def _is_at_home(self, name: str) -> bool:
        return os.path.exists(f"{self._root}/{name}")

    def has_lost_store(self) -> bool:
        return any(not self._is_at_home(name) and self.holds(name) for name in SIGNS_OF_LIFE)

    def compare(self) -> tuple[set[str], set[str]]:
        """The files here that the worktree lacks, and those for which it has another file."""
        assert self.folder
        skipped = NOT_MIRRORED if self.has_lost_store() else NEVER_EDITED
        here, at_home = links.inodes(self.folder, skipped), links.inodes(self._root, skipped)
        self._was_in_step = bool(here) and at_home.items() <= here.items()
        self._count = len(here)
        if here == at_home:
            return set(), set()
        replaced = {name for name, inode in here.items() if at_home.get(name, inode) != inode}
        return here.keys() - at_home.keys(), replaced

    def is_undisturbed(self) -> bool:
        """The usual case: nothing is missing, replaced or put aside, so nothing needs recovery."""
        if not self.folder:
            return True
        if self.is_the_store or self.away or self.has_lost_store():
            return False
        if self.folder.with_name(STASH_NOTE).exists():
            return False
        note = self.folder.with_name(_IN_STEP_NOTE)
        noted = records.read_table(note)
        # The note names its folders in full, and a copy of the project has the original's.
        self._was_in_step = str(self._root) in noted and links.versions(noted) == noted
        if self._was_in_step:
            return True
        if any(self.compare()):
            return False
        if self._was_in_step and self._count >= _WORTH_A_NOTE:
            self._note_in_step(self.folder, note)
        return True

    def _note_in_step(self, folder: Path, note: Path) -> None:
        """The versions come before the look that they vouch for, so no change slips between."""
        both = chain(links.folders(self._root, NEVER_EDITED), links.folders(folder, NEVER_EDITED))
        versions = links.versions(both)
        if versions and not any(self.compare()) and self._was_in_step:
            with suppress(OSError):
                records.write_table(note, versions)

    def keep(self, name: str) -> None:
        """Follow a change to one file. Where a sandbox forbids that, the next hook does it."""
        if not self.folder or self.stand_in(name) or layout.top(name) in NOT_MIRRORED:
            return
        with suppress(OSError):
            # A journal that is here already is the user's own, even once they have committed it.
            is_own = layout.is_journal(name) and self.holds(name)
            if self._is_a_strangers(name) and not is_own:
                (self.folder / name).unlink(missing_ok=True)
            else:
                links.link(self._root / name, self.folder / name)

    def _is_a_strangers(self, name: str) -> bool:
        """Brought back from here, such a file would pass for the user's own."""
        if self._trust.granted or not self._place:
            return False
        return self._place.tracks(f"{NAME}/{name}")

    def sync(self, *, quick: bool = False) -> None:
        """Follow hand edits. The caller holds the store's write lock.

        `quick` leaves out the many files that nobody edits. A missing file that git could have
        taken is left for `Recovery` to judge.
        """
        if not self.folder or self.has_lost_store():
            return
        is_new = any(self._is_at_home(name) and not self.holds(name) for name in SIGNS_OF_LIFE)
        skipped = NEVER_EDITED if quick and not is_new else NOT_MIRRORED
        at_home, here = links.inodes(self._root, skipped), links.inodes(self.folder, skipped)
        if self.has_lost_store():  # it is being removed just now
            return
        for name, inode in at_home.items():
            is_changed = here.get(name) != inode and not self._is_a_strangers(name)
            if is_changed and self._is_at_home(name):  # git may have taken it since the listing
                links.link(self._root / name, self.folder / name)
        for name in here.keys() - at_home.keys():
            if not layout.is_shareable(name):
                (self.folder / name).unlink(missing_ok=True)

    def sync_if_idle(self, *, quick: bool = False) -> None:
        """The same, unless somebody is writing: it can wait."""
        if quick and self._was_in_step:  # and `keep` has followed our own changes since
            return
        if self.folder and any(map(self._is_at_home, SIGNS_OF_LIFE)) and not self.has_lost_store():
            with suppress(BusyError, OSError), files.lock(self._root / layout.LOCK, wait=0):
                self.sync(quick=quick)
