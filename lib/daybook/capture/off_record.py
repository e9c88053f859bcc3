"""The ids of turns that were made while daybook was off, so that no hook ever captures them.

They lie in the user's own folder, for all projects together, and are never pruned: a project can
be moved, and a conversation can be resumed or forked at any time.
"""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from daybook.common import files, paths, records


class OffRecord:
    def __init__(self) -> None:
        self._folder = paths.data_dir() / "off-record"
        self._files: dict[str, bytes] = {}
        if not self._folder.is_dir():
            with suppress(OSError):
                self._take_over_from_sessions()

    def __contains__(self, entry_id: str) -> bool:
        name = entry_id[0]
        if name not in self._files:
            path = self._folder / name
            self._files[name] = path.read_bytes() if path.is_file() else b""
        return entry_id.encode() in self._files[name]

    def add(self, entry_ids: Iterable[str]) -> None:
        new = defaultdict(list)
        for entry_id in entry_ids:
            if entry_id not in self:
                self._files[entry_id[0]] += f"{entry_id}\n".encode()
                new[entry_id[0]].append(entry_id)
        for name, lines in new.items():
            files.append_lines(self._folder / name, lines)

    def _take_over_from_sessions(self) -> None:
        """Release 0.1.0 kept them with each conversation's state, which is pruned."""
        earlier: list[str] = []
        for path in paths.data_dir().glob("projects/*/sessions/*.json"):
            if b'"off"' in path.read_bytes():
                earlier += filter(str.isalnum, records.strings(records.read_table(path).get("off")))
        self.add(earlier)
        files.make_dirs(self._folder)
