"""The only code that puts a candidate where a host will read it.

Only the `skills install` command imports it.
"""

from pathlib import Path
from typing import NamedTuple

from daybook.common import files, paths
from daybook.distil import candidates, skill_file
from daybook.distil.candidates import Candidate
from daybook.distil.meta import INSTALLED, REJECTED, content_hash, is_hash_of
from daybook.errors import DaybookError
from daybook.store import history
from daybook.store.store import Store

_READABLE_BY_ALL = 0o644


class Installation(NamedTuple):
    candidate: Candidate
    target: Path
    shown: str  # what the person sees before the question


def prepare(store: Store, name: str, folder: Path, force: bool) -> Installation:
    candidate = candidates.get(store, name)
    skill_file.validate(name, candidate.text)
    if candidate.state == REJECTED:
        fix = "Add it again with `daybook skills add` if you want it"
        raise DaybookError(f"{name} was rejected. {fix}")
    target = folder.expanduser().absolute() / name / "SKILL.md"
    if target.is_symlink() or target.parent.is_symlink():
        fix = "Remove it, or choose another --path"
        raise DaybookError(f"{target.parent} is or holds a link. {fix}")
    present = files.read(target).text
    if not present or present == candidate.text:
        return Installation(candidate, target, candidate.text)
    difference = history.diff(present, candidate.text, f"{name}/SKILL.md")
    if not force and not _was_installed(candidate, present):
        problem = f"{target} was edited by hand, so it is left alone"
        raise DaybookError(f"{problem}. --force would make this change:\n{difference}")
    shown = f"{candidate.text}\nChanges to the installed skill:\n{difference}"
    return Installation(candidate, target, shown)


def _was_installed(candidate: Candidate, text: str) -> bool:
    hashes = (candidate.meta.installed_hash, *candidate.meta.installed_hashes)
    return any(is_hash_of(recorded, text) for recorded in hashes)


def install(store: Store, candidate: Candidate, target: Path) -> Candidate:
    """Writes the text that the person saw, even if the candidate has changed since."""
    files.write(target, candidate.text.encode(), mode=_READABLE_BY_ALL)
    digest = content_hash(candidate.text)
    place = paths.portable(str(target), store.project.folder)
    name, text, meta = candidates.get(store, candidate.name)
    meta = meta._replace(
        status=INSTALLED,
        installed_hash=digest,
        installed_hashes=tuple(sorted({digest, *meta.installed_hashes})),
        installed_paths=tuple(sorted({place, *meta.installed_paths})),
    )
    return candidates.save(store, Candidate(name, text, meta), "Install")
