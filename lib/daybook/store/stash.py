"""A store that `git stash --all` took. Git pops it only while none of its files exists."""

from pathlib import Path

from daybook.common import records
from daybook.store import git, links
from daybook.store.mirror import NOT_MIRRORED, SIGNS_OF_LIFE, STASH_NOTE

_UNTRACKED_FILES = "^3"  # the parent of a stash's commit that holds them


def _signature(path: Path) -> str:
    if not path.exists():
        return ""
    info = path.stat()
    return f"{info.st_size}:{info.st_mtime_ns}"


class Stash:
    """A note beside the mirror says how its files stood when the store was stashed."""

    def __init__(self, place: git.Place, mirror: Path) -> None:
        self._place = place
        self._mirror = mirror
        self._note = mirror.with_name(STASH_NOTE)

    @property
    def is_noted(self) -> bool:
        return self._note.exists()

    def holds_store(self) -> bool:
        repository = self._place.repository
        if stashes := self._stashes():
            if stashes == records.read_table(self._note).get("stashes"):
                return True
        elif not (repository.common_dir / "reftable").exists():
            return False
        commits = (repository.ask("stash", "list", "--format=%H") or "").split()
        paths = [self._place.prefix + name for name in SIGNS_OF_LIFE]
        wanted = [f"{commit}{_UNTRACKED_FILES}:{path}\n" for commit in commits for path in paths]
        kinds = repository.ask("cat-file", "--batch-check=%(objecttype)", given="".join(wanted))
        return "blob" in (kinds or "").splitlines()

    def _stashes(self) -> str:
        """Changes whenever a stash is made or dropped."""
        return _signature(self._place.repository.common_dir / "logs/refs/stash")

    def note(self) -> None:
        old = records.read_table(self._note)
        new = {"stashes": self._stashes(), "files": old.get("files") or self._signatures()}
        if new != old:
            records.write_table(self._note, new)

    def _signatures(self) -> dict[str, str]:
        names = links.inodes(self._mirror, NOT_MIRRORED)
        return {name: _signature(self._mirror / name) for name in names}

    def changed_since(self) -> list[str]:
        """The files that were written or removed in the mirror, which the stash has missed."""
        before = records.table(records.read_table(self._note).get("files"))
        now = self._signatures()
        return [name for name in before.keys() | now.keys() if before.get(name) != now.get(name)]

    def end(self) -> None:
        import shutil  # slow to import, and seldom needed

        shutil.rmtree(self._mirror / "index", ignore_errors=True)
        self._note.unlink(missing_ok=True)
