"""A candidate's meta.json. MemSearch writes such files too, so nothing in one is dropped."""

import hashlib
from collections.abc import Mapping
from typing import NamedTuple

from daybook.common import records

CANDIDATE = "candidate"
INSTALLED = "installed"
REJECTED = "rejected"

_LISTS = ("sources", "steps", "installed_paths", "installed_hashes")


class Meta(NamedTuple):
    status: str = CANDIDATE
    occurrences: int = 0  # the conversations in which mining saw it
    sources: tuple[str, ...] = ()  # the ids of the entries that it rests on
    description: str = ""
    reason: str = ""
    routine: str = ""  # the name of the one that it was written from
    keys: tuple[str, ...] = ()  # the commands by which that was found, if no model named it
    steps: tuple[str, ...] = ()  # the same, in a record that has no keys
    read_to: str = ""  # the newest turn when the text was last written or looked over
    mined_hash: str = ""  # of the text as mining left it
    installed_hash: str = ""
    installed_hashes: tuple[str, ...] = ()
    installed_paths: tuple[str, ...] = ()
    stored: Mapping[str, object] = {}  # the file as it was read, with keys that are not ours

    @classmethod
    def of(cls, table: Mapping[str, object]) -> "Meta":
        stored = dict(table)
        for key in stored.keys() & _LISTS:
            stored[key] = [str(item) for item in records.items(stored[key])]
        return records.build(cls, stored)._replace(stored=stored)

    def changes(self) -> dict[str, object]:
        """The fields that differ from the file as it was read, as JSON."""
        table: dict[str, object] = {}
        for key, now, before in zip(self._fields, self, Meta.of(self.stored), strict=True):
            if key != "stored" and now != before:
                table[key] = list(now) if isinstance(now, tuple) else now
        return table

    def to_json(self) -> dict[str, object]:
        return dict(self.stored) | self.changes()


def content_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def is_hash_of(recorded: str, text: str) -> bool:
    """MemSearch shortens its hashes, and names their kind."""
    return bool(recorded) and content_hash(text).startswith(recorded.removeprefix("sha256:"))
