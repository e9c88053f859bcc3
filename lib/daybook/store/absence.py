"""Why a file of the store is missing: did a person delete it, or did git take it?"""

import re
from contextlib import suppress
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from daybook.store import git, layout

_LOG = ("log", "--root", "--full-history", "--no-renames", "--no-follow", "--no-notes")


class _Version(NamedTuple):
    time: int
    blob: str


class Cause(Enum):
    DELETED = auto()  # by a person, so it stays deleted
    PUT_ASIDE = auto()  # git may bring it back, so it must stay out of the worktree
    CLEANED = auto()  # git destroyed it and knows nothing of it


class Inquiry:
    """Starts git, so it is held only when a file has just gone."""

    def __init__(self, place: git.Place, mirror: Path, was_cleaned: bool) -> None:
        self._place = place
        self._mirror = mirror
        self.was_cleaned = was_cleaned

    def cause(self, name: str) -> Cause:
        if self._place.tracks(name):
            return Cause.DELETED
        if self._is_known_to_git(name):
            return Cause.DELETED if name in self._removed_on_purpose else Cause.PUT_ASIDE
        if self.was_cleaned:
            return Cause.CLEANED
        return Cause.PUT_ASIDE if self._was_staged_and_reset(name) else Cause.DELETED

    def _is_known_to_git(self, name: str) -> bool:
        if not layout.is_shareable(name):
            return False
        is_shared = (self._mirror / layout.SHARED_MARK).exists()
        if self.was_cleaned and not is_shared:  # git overwrites an ignored file without a word
            return False
        return is_shared if self._ever_committed is None else name in self._ever_committed

    @cached_property
    def _ever_committed(self) -> dict[str, _Version] | None:
        """Each file's last version on any branch, in any stash, or in a commit that was reset."""
        every_change = ("--all", "--reflog", "--diff-filter=AM", "--raw", "--no-abbrev")
        listed = self._place.names(*_LOG, "--format=%ct", *every_change)
        if listed is None:
            return None
        last: dict[str, _Version] = {}
        time = 0
        fields = iter(listed)
        for field in fields:  # a commit's time, or `:MODE MODE OLD NEW STATUS` and then a name
            if field.isdecimal():
                time = int(field)
            else:
                last.setdefault(next(fields), _Version(time, field.split()[-2]))
        return last

    @cached_property
    def _removed_on_purpose(self) -> set[str]:
        """By `git rm`, or by a commit on this branch other than a revert."""
        deleted = ("--diff-filter=D", "--name-only", "--no-renames")
        staged = self._place.names("diff", "--cached", *deleted)
        no_reverts = ("--invert-grep", '--grep=^Revert "')
        committed = self._place.names(*_LOG, "--format=", *deleted, *no_reverts)
        return {*(staged or ()), *(committed or ())}

    def later_version(self, name: str) -> str | None:
        """The file as last committed, if an editor replaced it after the mirror last saw it."""
        copy, last = self._mirror / name, (self._ever_committed or {}).get(name)
        if not last or last.time < int(copy.stat().st_mtime):
            return None
        if last.blob in git.blob_names(copy.read_bytes().replace(b"\r\n", b"\n")):
            return None
        return self._place.repository.ask("cat-file", "blob", last.blob)

    def _was_staged_and_reset(self, name: str) -> bool:
        repository, copy = self._place.repository, self._mirror / name
        log = repository.git_dir / "logs/HEAD"
        with suppress(OSError):
            lost_at = copy.stat().st_ctime  # losing its other name changed the file's link count
            if log.stat().st_mtime >= lost_at and repository.has_lately_stored(copy.read_bytes()):
                times = re.findall(r" (\d+) [-+]\d{4}\t(?:reset|checkout):", git.text_of(log))
                return any(int(time) >= int(lost_at) for time in times)
        return False
