"""Which files of the store may have a word on an error or a file name. The gate reads it too.

It is derived, lies outside the store, and holds only hashes. A key too many costs a little time,
since what is injected is always read from the markdown itself.
"""

import json
import os
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from daybook.common import budget, files, records
from daybook.errors import DaybookError
from daybook.hooks import gate
from daybook.inject import fixes, rulings
from daybook.store import config, copies, global_facts, layout, skim, sources
from daybook.store.entry import Entry
from daybook.store.sources import Source
from daybook.store.store import Store
from daybook.work import contents

_KEPT_FOR = 45 * 86_400  # seconds
_UNSIFTED = 10  # files that one hook reads in full, though the sieve does not list them yet
_HEADING = "\n### "


class _Sifted(NamedTuple):
    signature: str = ""
    settled: int = 0  # the length of the text before the last entry, where reading can go on
    checksum: str = ""  # of that text
    keys: str = ""


def is_wanted(store: Store) -> bool:
    recall = store.settings.recall
    return store.settings.enabled and (recall.failures or recall.files)


def is_daily(source: Source) -> bool:
    return sources.inner(source.name).startswith("memory/2")


def put_up_signpost(store: Store, cwd: str) -> None:
    """Tell the gate where this folder's sieve is, or that nothing is injected here."""
    folders = (store.root, *store.project.shared_dirs)
    watched = [config.user_file(), *config.local_files(store.project)]
    watched += [folder / layout.SETTINGS for folder in folders]
    aside = str(store.user_state_dir) if is_wanted(store) else ""
    head = gate.head({str(path): gate.stamp(str(path)) for path in watched})
    _save(gate.signpost_file(cwd), f"{head}\n{json.dumps(aside)}")


def prune(store: Store) -> None:
    """Remove the signposts of old folders, and the marks of old conversations."""
    for folder in (Path(gate.signposts()), store.user_state_dir / gate.LOOKED_UP):
        for path in folder.glob("*"):
            with suppress(OSError):
                if path.stat().st_mtime < time.time() - _KEPT_FOR:
                    path.unlink()


def _save(path: str, text: str) -> None:
    if gate.read(path) != text:
        with suppress(OSError):
            files.write(Path(path), text.encode(), sync=False)


class Sieve:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._file = gate.sieve_file(str(store.user_state_dir))
        self._sources: dict[str, Source] = {}
        self._sifted: dict[str, _Sifted] = {}
        self._left: list[str] = []

    @property
    def is_behind(self) -> bool:
        return bool(self._left)

    def update(self, deadline: float) -> None:
        """Read the files that have changed, the newest first. The next call goes on from there."""
        stamps = self._stamps()  # first, so that a change during the work shows
        self._sources = sources.own(self._store)
        saved = self._saved()
        for name, source in sorted(self._sources.items(), reverse=True):
            known = saved.get(name, _Sifted())
            if known.signature != source.signature:
                if budget.is_past(deadline):
                    self._left.append(name)
                else:
                    known = self._sift(source, known)
            self._sifted[name] = known
        stamps = self._stamps_of_sources() | stamps
        head = gate.head({} if self.is_behind else stamps)
        _save(self._file, f"{head}\n{json.dumps(self._sifted)}")

    def holding(self, keys: Collection[str], words: Collection[str]) -> list[Source]:
        """The newest first. Files that there was no time to sift are searched for the words."""
        names = {name for name, each in self._sifted.items() if any(k in each.keys for k in keys)}
        names.update(islice(self._mentioning(words), _UNSIFTED))
        return [self._sources[name] for name in sorted(names, reverse=True)]

    def _mentioning(self, words: Collection[str]) -> Iterator[str]:
        wanted = [word.encode(errors="replace").lower() for word in words]
        for name in self._left:
            data = contents.read(self._sources[name].path).lower()
            if any(word in data for word in wanted):
                yield name

    def _stamps(self) -> dict[str, str]:
        shared = self._store.project.shared_dirs
        names = (*layout.JOURNAL_FOLDERS, *layout.NOTES)
        watched = [
            *shared,
            *(root / name for root in (self._store.root, *shared) for name in names),
        ]
        return {str(path): gate.stamp(str(path)) for path in (*watched, global_facts.file())}

    def _stamps_of_sources(self) -> dict[str, str]:
        """An edit in place leaves the folder's stamp alone, so the likeliest files are watched."""
        daily = sorted(each.path for each in self._sources.values() if is_daily(each))
        folders = {os.path.dirname(each.path) for each in self._sources.values() if each.in_store}
        folders.discard(str(self._store.folder.path("")))
        return {path: gate.stamp(path) for path in (*sorted(folders), *daily[-2:])}

    def _saved(self) -> dict[str, _Sifted]:
        head, _, body = gate.read(self._file).partition("\n")
        if not head.startswith(f"[{gate.VERSION},"):
            return {}
        found = {}
        for name, row in records.table(body).items():
            match row:
                case [str(signature), int(settled), str(checksum), str(keys)]:
                    found[name] = _Sifted(signature, settled, checksum, keys)
        return found

    def _sift(self, source: Source, known: _Sifted) -> _Sifted:
        try:
            text = files.read(source.file).text
        except (OSError, DaybookError):
            return _Sifted(source.signature)  # `status` and every search name it
        if not is_daily(source):
            names = (name for ruling in rulings.of_text(text) for name in ruling.names)
            return _Sifted(source.signature, keys=" ".join(sorted(set(map(gate.file_key, names)))))
        if gate.key(text[: known.settled]) != known.checksum:
            known = _Sifted()
        entries = [each.section.entry for each in skim.entries(text[known.settled :])]
        keys = {*known.keys.split(), *_file_keys(entries), *self._error_keys(entries)}
        settled = text.rfind(_HEADING) + 1
        return _Sifted(source.signature, settled, gate.key(text[:settled]), " ".join(sorted(keys)))

    def _error_keys(self, entries: list[Entry]) -> Iterator[str]:
        """An entry has one line of its first few failures, and the copy has more."""
        turns = [fixes.as_copy(entry) for entry in entries if entry.commands]
        ids_by_session: dict[str, set[str]] = {}
        for entry in entries:
            if entry.anchor.is_turn:
                ids_by_session.setdefault(entry.anchor.session, set()).add(entry.anchor.id)
        for session, ids in ids_by_session.items():
            with suppress(OSError, DaybookError):
                turns += copies.with_failures(self._store, session, ids)
        for turn in turns:
            for step in turn.steps:
                yield from map(gate.error_key, fixes.errors(step))


def _file_keys(entries: list[Entry]) -> Iterator[str]:
    for entry in entries:
        for ruling in rulings.of_entry(entry):
            yield from map(gate.file_key, ruling.names)


def update(store: Store, deadline: float) -> bool:
    """Whether any file is left to read."""
    if not is_wanted(store):
        return False
    sieve = Sieve(store)
    sieve.update(deadline)
    return sieve.is_behind
