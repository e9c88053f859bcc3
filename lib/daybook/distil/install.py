"""The only code that puts a candidate where a host will read it. Only the `skills install` command imports it."""

from pathlib import Path

from daybook.common import files, paths
from daybook.distil import candidates
from daybook.distil.candidates import Candidate
from daybook.errors import DaybookError
from daybook.store import history
from daybook.store.store import Store


def prepare(store: Store, name: str, folder: Path, force: bool) -> tuple[Candidate, Path, str]:
    """The candidate, where it would go, and what to show the person."""
    candidate = candidates.get(store, name)
    candidates.validate(name, candidate.text)
    if candidate.state == "rejected":
        raise DaybookError(
            f"{name} was rejected. Add it again with `daybook skills add` if you want it"
        )
    target = folder.expanduser().absolute() / name / "SKILL.md"
    if target.is_symlink() or target.parent.is_symlink():
        raise DaybookError(
            f"{target.parent} is or holds a link. Remove it, or choose another --path"
        )
    present = files.read(target).text
    if not present or present == candidate.text:
        return candidate, target, candidate.text
    difference = history.diff(present, candidate.text, f"{name}/SKILL.md")
    ours = [candidate.meta.get("installed_hash"), *candidate.meta.get("installed_hashes", [])]
    if not force and not any(candidates.same(recorded, present) for recorded in ours):
        raise DaybookError(
            f"{target} was edited by hand, so it is left alone. --force would make this change:\n{difference}"
        )
    return candidate, target, f"{candidate.text}\nChanges to the installed skill:\n{difference}"


def install(store: Store, candidate: Candidate, target: Path) -> Candidate:
    """Writes the text that the person saw, even if the candidate has changed since."""
    files.write(target, candidate.text.encode(), mode=0o644)
    digest, meta = candidates.content_hash(candidate.text), candidate.meta
    record = {
        "status": "installed",
        "installed_hash": digest,
        "installed_hashes": sorted({digest, *meta.get("installed_hashes", [])}),
        "installed_paths": sorted(
            {paths.portable(str(target), store.project.folder), *meta.get("installed_paths", [])}
        ),
    }
    return candidates.save(
        store, candidate.name, candidates.get(store, candidate.name).text, record, "Install"
    )
