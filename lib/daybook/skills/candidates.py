"""skill-candidates/: a git repository of skills that no host reads. Every change is a commit."""

import json
from datetime import datetime
from typing import NamedTuple

from daybook.common import files, limits, records
from daybook.errors import DaybookError
from daybook.git.history import BY_HAND, History
from daybook.skills.meta import CANDIDATE, INSTALLED, Meta, content_hash, is_hash_of
from daybook.skills.skill_file import check_name
from daybook.store import layout
from daybook.store.folder import Folder
from daybook.store.store import Store

FOLDER = layout.CANDIDATES
UPDATE_PENDING = "update pending"
_SKILL_BYTES = 4 * limits.SKILL  # a character takes up to four


class Candidate(NamedTuple):
    name: str
    text: str
    meta: Meta

    @property
    def state(self) -> str:
        if self.meta.status == INSTALLED and not is_hash_of(self.meta.installed_hash, self.text):
            return UPDATE_PENDING
        return self.meta.status

    @property
    def waits_for_review(self) -> bool:
        return self.state in (CANDIDATE, UPDATE_PENDING)

    @property
    def is_as_mined(self) -> bool:
        """Whether nobody has written in it."""
        return is_hash_of(self.meta.mined_hash, self.text)

    @property
    def is_derived(self) -> bool:
        """Whether mining could make it again, and nothing would be lost."""
        return self.is_as_mined and not self.meta.installed_paths

    @property
    def is_followed(self) -> bool:
        """Whether mining proposes revisions of it."""
        return self.meta.status == INSTALLED or (self.state == CANDIDATE and self.is_as_mined)

    def summary(self) -> dict[str, object]:
        """The JSON of the API."""
        always: dict[str, object] = {"sources": [], "description": "", "occurrences": None}
        return always | self.meta.to_json() | {"name": self.name, "state": self.state}


def repository(store: Store) -> History:
    return History(store.folder.path(FOLDER))


def _names(*folders: Folder) -> list[str]:
    found = (path for folder in folders for path in (folder.root / FOLDER).glob("*/SKILL.md"))
    return sorted({path.parent.name for path in found})


def find(store: Store, name: str) -> Candidate | None:
    """One of MemSearch's is read in the work tree, until a change gives it a private version."""
    own = f"{FOLDER}/{check_name(name)}"
    for folder in (store.folder, *store.shared):
        if text := files.read(folder.path(f"{own}/SKILL.md"), _SKILL_BYTES).text:
            return Candidate(
                name, text, Meta.of(records.read_table(folder.path(f"{own}/meta.json")))
            )
    return None


def get(store: Store, name: str) -> Candidate:
    candidate = find(store, name)
    if not candidate:
        raise DaybookError(f"there is no candidate {name!r}. `daybook skills list` shows them")
    return candidate


def every(store: Store, notices: list[str]) -> list[Candidate]:
    """Those seen in the most conversations first, then by name."""
    found = []
    for name in _names(store.folder, *store.shared):
        try:
            found.append(get(store, name))
        except DaybookError as error:
            notices.append(f"skipped {name}: {error}")
    return sorted(found, key=lambda candidate: -candidate.meta.occurrences)


def save(store: Store, candidate: Candidate, verb: str) -> Candidate:
    """Write a candidate and commit it. Its meta's changes are laid over what the file has now."""
    name, text, _ = candidate
    now = datetime.now().astimezone().isoformat(timespec="seconds")
    table: dict[str, object] = {"name": name, "status": CANDIDATE, "sources": []}
    table |= {"installed_paths": [], "created_at": now}
    with store.writing():
        if _names(store.folder):
            repository(store).commit(BY_HAND)
        old = find(store, name)
        if old:
            table |= old.meta.stored
        table |= candidate.meta.changes() | {"content_hash": content_hash(text)}
        if not old or old.text != text or old.meta.stored != table:
            table["updated_at"] = now
            _write(store, name, text, table)
            repository(store).commit(f"{verb} {name}")
    return Candidate(name, text, Meta.of(table))


def _write(store: Store, name: str, text: str, table: dict[str, object]) -> None:
    """The record first: a candidate exists only once its SKILL.md does."""
    record = json.dumps(table, indent=2, ensure_ascii=False)
    files.write(store.folder.path(f"{FOLDER}/{name}/meta.json"), f"{record}\n".encode())
    files.write(store.folder.path(f"{FOLDER}/{name}/SKILL.md"), text.encode())


def follow_redaction(store: Store, name: str, old_text: str) -> None:
    """Keep a redacted text from passing for one edited by hand. The caller holds the lock."""
    path = store.folder.path(f"{FOLDER}/{name}/meta.json")
    table = records.read_table(path)
    text = store.folder.read(f"{FOLDER}/{name}/SKILL.md").text
    for key in ("content_hash", "mined_hash"):
        if is_hash_of(records.string(table.get(key)), old_text):
            table[key] = content_hash(text)
    if table:
        _write(store, name, text, table)
