"""The migration from format 2, which kept the private store in the work tree.

It takes what daybook wrote there and in the mirror, which was a second copy inside .git. It leaves
what git tracks and what MemSearch wrote. Each step can be repeated, and the signs of an old store
go last. A stash can bring such a store back at any time, and it is then merged in.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from daybook import git
from daybook.common import files, records
from daybook.errors import DaybookError
from daybook.migrate import format_1
from daybook.migrate.relocation import LINK_NOTE, MIRROR, MOVED, OLD_SIGNS
from daybook.store import author, config, hiding, journal, layout, merging, published
from daybook.store.folder import Folder
from daybook.store.project import Project
from daybook.store.trust import Trust

_SHARED_MARK = "state/shared"
_BEGUN = "state/journals"
_OWN_TOMBSTONES = "state/forgotten"
_OBSOLETE = (_SHARED_MARK, _BEGUN, "state/salt", "state/unconverted", "state/workspace")
_BESIDE_MIRROR = ("away.json", "stashed.json", "tripwires", "in-step.json", "lock", LINK_NOTE)
_TRIPWIRES = ("memory/.uncleaned", "wings/.uncleaned")  # empty folders, which `git clean` took
_ATTRIBUTES, _MERGE_RULE = ".gitattributes", "forgotten.md merge=union"
_ADOPTED = "Its own files stay out of git"  # in the .gitignore of a store that another tool made
_ENTRY_ID = r"<!-- id:(\w+)"

_MEMSEARCH_NOTES = ".maintenance-state.json"  # with this, it keeps PROJECT.md and USER.md itself
_MEMSEARCH_STATE = (_MEMSEARCH_NOTES, ".index-state.json", ".watch.pid", "milvus.db")
_MEMSEARCH_TURN = rb"(?m)^<!-- session:[^\n]*\n(?!\s*<!-- id:)"
_OWN_SKILL_HASH = 64  # digits. MemSearch shortens its hashes


class Move:
    """The caller holds the write lock of the project's own store."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._old = Folder(project.folder / layout.SHARED)
        self._mirror = Folder(project.state_dir / MIRROR)
        self._new = Folder(project.store_dir)
        self._tracked = git.Tracked(self._old.root)
        self._taken_before = set(self._new.read(MOVED).text.split())
        self._taken = set(self._taken_before)
        self._trust = Trust(project)

    def run(self) -> bool:
        """Returns whether the store has moved, and was not only found behind a link."""
        if linked := self._behind_link():
            self._keep_as_dir(linked)
            return False
        is_of_format_1 = format_1.is_of(self._old)
        repository = self._project.repository
        with_state = self._old if self._old.has("state") else self._mirror
        author.hand_over(with_state, self._new, repository and repository.common_dir)
        self._take_settings()
        self._take_from_mirror()
        self._take_candidates()
        for name in merging.in_order(self._in_work_tree()):
            self._take(name)
        self._remove_mirror()
        if self._taken_before:  # what a stash brought back may have been forgotten since
            self._new.remove(layout.SWEPT)
        self._new.write(MOVED, "\n".join(sorted(self._taken)).encode())
        if is_of_format_1 or not self._new.has(layout.FORMAT_FILE):  # opening it does the rest
            self._new.write(layout.FORMAT_FILE, b"1\n" if is_of_format_1 else b"2\n")
        self._tidy()
        return True

    def _state(self, name: str) -> str:
        """Also of a store that is in a stash."""
        return git.text_of(self._old.root / name) or git.text_of(self._mirror.root / name)

    # A store that the user had moved, with a link in its place

    def _behind_link(self) -> Path | None:
        if self._old.root.is_symlink() and not self._tracked.has(""):
            return self._old.root.resolve()
        noted = git.text_of(self._project.state_dir / LINK_NOTE)
        return Path(noted) if noted and not self._old.root.exists() else None

    def _keep_as_dir(self, target: Path) -> None:
        config.adopt(self._new.path(layout.SETTINGS), {"dir": str(target)})
        self._new.write(MOVED, b"")
        self._remove_mirror()
        if not self._has_memsearch:
            self._old.root.unlink(missing_ok=True)
            hiding.stop_excluding(self._old.root)

    # Settings

    def _take_settings(self) -> None:
        """Of the team's file, only what it turned off: a pull must not turn that on again."""
        name = layout.SETTINGS
        path = next((each.root / name for each in self._both if any(each.names(name))), None)
        if not path:
            return
        is_teams = self._is_in_git(name)
        try:
            text = format_1.text_of(path)
            config.adopt(self._new.path(name), config.personal(text, only_opt_outs=is_teams))
        except DaybookError:  # it stays where it is read, so capture waits until it is mended
            if not self._old.has(name) and not is_teams:
                merging.copy(path, self._new, name)
            return
        if not is_teams:
            path.unlink()

    @property
    def _both(self) -> tuple[Folder, Folder]:
        return self._old, self._mirror

    # The mirror

    def _take_from_mirror(self) -> None:
        tops = [name for name in layout.EVERYTHING if name != layout.SETTINGS]
        names = [name for name in self._mirror.names(*tops) if name not in (*_OBSOLETE, *OLD_SIGNS)]
        for name in merging.in_order(names):
            path = self._mirror.root / name
            if self._tracked.has(name):
                if layout.is_journal(name) and self._was_overwritten(name):
                    self._copy(path, name)
            elif not self._old.has(name) and self._was_taken_by_git(name):
                if not self._is_in_git(name):
                    self._copy(path, name)
                elif self._is_own_journal(name):
                    self._copy(path, name)
                    published.add_ids(self._new, re.findall(_ENTRY_ID, git.text_of(path)))

    def _was_overwritten(self, name: str) -> bool:
        """By a pull: git replaces an ignored file without a word."""
        ours = re.findall(_ENTRY_ID, git.text_of(self._mirror.root / name))
        theirs = git.text_of(self._old.root / name)
        is_gone = bool(ours and theirs) and not any(each in theirs for each in ours)
        return is_gone and self._is_own_journal(name)

    def _was_taken_by_git(self, name: str) -> bool:
        """If not, a person deleted it."""
        if not self._old.has(layout.FORMAT_FILE) or name in self._committed:
            return True
        away = records.read_table(self._project.state_dir / "away.json").get("names")
        was_cleaned = self._was_shared and not any(map(self._old.has, _TRIPWIRES))
        return was_cleaned or name in records.strings(away)

    @cached_property
    def _was_shared(self) -> bool:
        return any(folder.has(_SHARED_MARK) for folder in self._both)

    @cached_property
    def _committed(self) -> set[str]:
        return self._tracked.ever() if self._was_shared else set()

    def _is_in_git(self, name: str) -> bool:
        return self._tracked.has(name) or name in self._committed

    def _is_own_journal(self, name: str) -> bool:
        tag = self._state(author.IDENTITY_FILE)[:6]
        is_signed = bool(tag) and bool(re.search(rf"-{re.escape(tag)}(_\d+)?\.md$", name))
        return layout.is_journal(name) and (is_signed or name in self._state(_BEGUN).splitlines())

    def _remove_mirror(self) -> None:
        """In one step, since half a mirror would be misread."""
        doomed = self._mirror.root.with_suffix(".tmp")
        shutil.rmtree(doomed, ignore_errors=True)
        if self._mirror.root.exists():
            self._mirror.root.rename(doomed)
            shutil.rmtree(doomed)
        for name in _BESIDE_MIRROR:
            doomed.with_name(name).unlink(missing_ok=True)

    # The work tree

    def _in_work_tree(self) -> list[str]:
        beside_notes = (
            path.name for note in layout.NOTES for path in self._old.root.glob(f"*{note}?*")
        )
        tops = [
            name for name in layout.EVERYTHING if name not in (layout.SETTINGS, layout.CANDIDATES)
        ]
        left = {*_OBSOLETE, *OLD_SIGNS[1:], *published.read(self._new).files}
        return [name for name in self._old.names(*tops, *beside_notes) if name not in left]

    def _take(self, name: str) -> None:
        path = self._old.root / name
        if self._tracked.has(name):
            self._take_from_tracked(path, name)
        elif name in layout.NOTES and self._old.has(_MEMSEARCH_NOTES):
            pass  # it is read in place
        elif self._is_memsearchs_too(name) and files.is_text(path):
            self._take_own_part(path, name)
        elif self._is_taken(path, name):
            path.unlink()
        else:
            if name == layout.FORGOTTEN and self._was_shared:
                published.add_ids(self._new, re.findall(r"[0-9a-f]{12,}", git.text_of(path)))
            merging.move(path, self._new, _new_name(name))

    def _copy(self, path: Path, name: str) -> None:
        if not self._is_taken(path, name):
            merging.copy(path, self._new, _new_name(name))

    def _is_taken(self, path: Path, name: str) -> bool:
        """What a person has since removed from such a file must not come back with a stash."""
        if not name.endswith(".md"):
            return False
        digest = hashlib.sha256(os.fsencode(name) + path.read_bytes()).hexdigest()[:16]
        self._taken.add(digest)
        return digest in self._taken_before

    def _take_from_tracked(self, path: Path, name: str) -> None:
        """The user's own entries are copied, so that they are found on every branch."""
        if name.endswith(".md") and not files.is_text(path):  # format 1 read it, and we cannot
            if format_1.is_of(self._old) and self._trust.covers(path):
                self._copy(path, name)
        elif layout.is_journal(name):
            self._take_own_entries(path, name)
        elif name != "PROJECT.md" and self._mirror.has(name) and self._trust.covers(path):
            self._copy(path, name)

    def _take_own_entries(self, path: Path, name: str) -> None:
        text = files.read(path).text
        is_own = self._is_own_journal(name) and not self._was_overwritten(name)
        doubted = self._trust.doubted_lines(path)
        vetted = [
            each.anchor.id
            for each in (journal.parse(text) if is_own else ())
            if not any(
                first <= each.end_line and last >= each.start_line for first, last in doubted
            )
        ]
        ids = {
            *filter(None, vetted),
            *self._captured.intersection(re.findall(_ENTRY_ID, text)),
        }
        if ids:
            self._add_entries(name, _only(text, lambda section: section.anchor.id in ids))
            published.add_ids(self._new, sorted(ids))

    def _add_entries(self, name: str, text: str) -> None:
        if self._new.has(name):
            merging.add_entries(self._new, name, text, journal.parse(text))
        else:
            self._new.write(name, text.encode())

    @cached_property
    def _captured(self) -> set[str]:
        ledger = [name for name in self._old.names(layout.LEDGER) if not self._tracked.has(name)]
        texts = [git.text_of(self._old.root / name) for name in ledger]
        return set(re.findall(r"(?m)^\w+", "\n".join(texts)))

    # What MemSearch wrote

    @cached_property
    def _has_memsearch(self) -> bool:
        if any(map(self._old.has, _MEMSEARCH_STATE)):
            return True
        journals = [self._old.root / name for name in self._old.names("memory")]
        return any(re.search(_MEMSEARCH_TURN, path.read_bytes()) for path in journals)

    @cached_property
    def _was_adopted(self) -> bool:
        return _ADOPTED in git.text_of(self._old.root / layout.IGNORES)

    def _is_memsearchs_too(self, name: str) -> bool:
        is_daily = layout.top(name) == "memory" and layout.is_journal(name)
        return is_daily and (self._was_adopted or self._has_memsearch)

    def _take_own_part(self, path: Path, name: str) -> None:
        """daybook's entries have an id."""
        saved = files.read(path)
        rest = _only(saved.text, lambda section: not section.anchor.id)
        if rest != saved.text:
            self._add_entries(name, _only(saved.text, lambda section: bool(section.anchor.id)))
            _leave(path, saved, rest)

    def _take_candidates(self) -> None:
        """Where some are MemSearch's, their history stays for it, and is copied."""
        names = [name for name in self._old.names(layout.CANDIDATES) if not self._tracked.has(name)]
        theirs = self._memsearchs_candidates()
        for name in names:
            first = name.split("/")[1:2]
            if theirs and first == [".git"]:
                merging.copy(self._old.root / name, self._new, name)
            elif theirs.isdisjoint(first):
                merging.move(self._old.root / name, self._new, name)

    def _memsearchs_candidates(self) -> set[str]:
        folder = self._old.root / layout.CANDIDATES
        names = {path.parent.name for path in folder.glob("*/SKILL.md")}
        history = git.at(folder) if names else None
        by_it = history and history.ask("log", "--author=memsearch", "--format=", "--name-only")

        def is_theirs(name: str) -> bool:
            stated = records.string(
                records.read_table(folder / name / "meta.json").get("content_hash")
            )
            return f"{name}/" in (by_it or "") or len(stated) != _OWN_SKILL_HASH

        return set(filter(is_theirs, names))

    # What is left

    def _tidy(self) -> None:
        """What the rules hid from git and is still there stays hidden."""
        old = self._old
        if git.text_of(old.root / _ATTRIBUTES) == _MERGE_RULE:
            self._remove(_ATTRIBUTES)
        for name in _OBSOLETE:
            self._remove(name)
        tops = [path.name for path in old.root.glob("*")]
        own = {layout.IGNORES, *OLD_SIGNS, *published.read(self._new).files}
        left = (name for name in old.names(*tops) if name not in own)
        if self._was_adopted or all(map(self._tracked.has, left)):
            if hiding.is_ours(old.root / layout.IGNORES):
                self._remove(layout.IGNORES)
            hiding.stop_excluding(old.root)
        old.prune(*(name for name in tops if name in layout.EVERYTHING))
        for name in OLD_SIGNS:
            self._remove(name)
        for folder in (old.root / "state", old.root):
            with suppress(OSError):  # it is not empty
                folder.rmdir()

    def _remove(self, name: str) -> None:
        if any(self._old.names(name)) and not self._tracked.has(name):
            self._old.remove(name)


def _new_name(name: str) -> str:
    return layout.FORGOTTEN if name == _OWN_TOMBSTONES else name


def _leave(path: Path, saved: files.Text, rest: str) -> None:
    if journal.parse(rest):
        files.write(path, saved.encode(rest))
    else:
        path.unlink()


def _only(text: str, is_kept: Callable[[journal.Section], bool]) -> str:
    for section in reversed(journal.parse(text)):
        if not is_kept(section):
            text = _without(text, section)
    return text


def _without(text: str, section: journal.Section) -> str:
    """Also without the heading of its conversation, if nothing else stands under that."""
    lines = journal.remove(text, section).split("\n")
    above, below = lines[: section.start_line - 1], lines[section.start_line - 1 :]
    following = next((line for line in below if line.strip()), "## ")
    if section.group == section.start_line - 2 > 0 and following.startswith("## "):
        above = above[: section.group - 1]
    return "\n".join(above + below)
