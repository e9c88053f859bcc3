"""The ids of turns that were made while daybook was off, so that nothing ever stores or shows them.

They are never pruned: a conversation can be resumed, forked or imported at any time. They lie in
the user's own folder and in the repository's, since either can be read-only, lost or left behind.
"""

import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from daybook import git
from daybook.common import files, paths
from daybook.hosts.turn import RawTurn, entry_id
from daybook.store import config, tombstones
from daybook.store.store import Store, user_state_dir_of

_FOLDER = "off-record"
_UNDECIDED = "undecided"  # turns that were made while the settings could not be read


class OffRecord:
    def __init__(self, *stores: Store) -> None:
        own = paths.data_dir() / _FOLDER
        in_git = filter(None, (store.project.git_state_dir for store in stores))
        self._folders = [own, *(folder / _FOLDER for folder in in_git)]
        name = f"daybook-{_FOLDER}-{user_state_dir_of(own).name}"
        temporary = {os.environ.get("TMPDIR") or "/tmp", "/tmp"}  # a host may set its own
        self._last_resorts = [Path(folder, name) for folder in temporary]
        self._stores = stores
        self._undecided = " ".join(git.text_of(_undecided_file(store)) for store in stores)
        self._texts: dict[str, str] = {}
        self.tasks: set[str] = set()
        with suppress(OSError):
            if not own.is_dir():
                from daybook.migrate import hook_states  # needed once

                self.add(hook_states.off_record_ids())
                files.make_dirs(own)
            for path in (each for folder in self._last_resorts for each in folder.glob("?")):
                files.append_lines(own / path.name, git.text_of(path).split())
                path.unlink()

    @cached_property
    def _forgotten(self) -> set[str]:
        return set().union(*map(tombstones.read, self._stores))

    def __contains__(self, entry_id: str) -> bool:
        return entry_id in self._undecided or self._is_noted(entry_id)

    def _is_noted(self, entry_id: str) -> bool:
        name = entry_id[0]
        if name not in self._texts:
            folders = (*self._folders, *self._last_resorts)
            self._texts[name] = "\n".join(git.text_of(folder / name) for folder in folders)
        return entry_id in self._texts[name]

    def has_turn(self, host: str, turn: RawTurn) -> bool:
        return any(entry_id(host, name) in self for name in filter(None, {turn.key, *turn.aliases}))

    def screen(self, host: str, turn: RawTurn) -> bool:
        """Whether a turn is off the record. Each of a conversation's comes here, in order.

        The tasks that such a turn or a forgotten one added are taken out of later turns' lists.
        """
        is_off = self.has_turn(host, turn)
        if is_off and not self._undecided.strip():  # a hook may have known it only by an alias
            self.add([entry_id(host, turn.key)])
        if turn.open_items:
            if is_off or entry_id(host, turn.key) in self._forgotten:
                self.tasks |= set(turn.open_items) - {text for _, text in turn.position.tasks}
            turn.open_items = [item for item in turn.open_items if item not in self.tasks]
        return is_off

    def add(self, entry_ids: Iterable[str]) -> None:
        new = defaultdict(list)
        for name in entry_ids:
            if not self._is_noted(name):
                self._texts[name[0]] += f"\n{name}"
                new[name[0]].append(name)
        noted = [_append(folder, new) for folder in self._folders]
        if not any(noted):
            for folder in self._last_resorts:
                _append(folder, new)


def _append(folder: Path, by_file: dict[str, list[str]]) -> bool:
    try:
        for name, lines in by_file.items():
            files.append_lines(folder / name, lines)
    except OSError:
        return False
    return True


def _undecided_file(store: Store) -> Path:
    return store.project.state_dir / _UNDECIDED


def hold(store: Store, entry_ids: list[str]) -> None:
    """Until the settings are mended, and say whether these turns were on the record."""
    store.claim()
    held = git.text_of(_undecided_file(store))
    files.append_lines(_undecided_file(store), [name for name in entry_ids if name not in held])


def decide(store: Store) -> None:
    """Before anything is captured, and before capture is turned on."""
    path = _undecided_file(store)
    if not path.exists() or store.config.unreadable or config.disabled():
        return
    if not store.settings.enabled:
        OffRecord(store).add(git.text_of(path).split())
    path.unlink(missing_ok=True)


def why_off(store: Store) -> str:
    """Nothing, if capture is on."""
    if store.settings.enabled:
        return ""
    if store.config.is_paused:
        return f"daybook is paused in {store.project.folder}: {store.config.unreadable[0]}"
    how = "Unset DAYBOOK_DISABLE" if config.disabled() else "See `daybook config get enabled`"
    return f"daybook is turned off in {store.project.folder}. {how}"
