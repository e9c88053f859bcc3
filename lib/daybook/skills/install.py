"""The only code that puts a candidate where a host will read it.

Only the `skills install` command imports it.
"""

from pathlib import Path
from typing import NamedTuple

from daybook import hosts
from daybook.common import files, paths
from daybook.errors import DaybookError
from daybook.git import history
from daybook.hosts.host import Host
from daybook.skills import candidates, effects, quoting, skill_file
from daybook.skills.candidates import Candidate
from daybook.skills.meta import INSTALLED, REJECTED, content_hash, is_hash_of
from daybook.store.store import Store

_READABLE_BY_ALL = 0o644


class Installation(NamedTuple):
    candidate: Candidate
    target: Path
    shown: str  # what the person sees before the question
    remarks: list[str]  # who can start it, in each host that reads that folder
    beside: dict[Path, str]  # files that a host needs to keep it from its model


def prepare(store: Store, name: str, folder: Path, force: bool) -> Installation:
    candidate = candidates.get(store, name)
    skill_file.validate(name, candidate.text)
    if candidate.state == REJECTED:
        fix = "Add it again with `daybook skills add` if you want it"
        raise DaybookError(f"{name} was rejected. {fix}")
    # It may have been edited by hand, or saved before skills were marked.
    guarded = candidate._replace(text=skill_file.guarded(candidate.text))
    target = folder.expanduser().absolute() / name / "SKILL.md"
    readers = _readers(target.parent.parent) if skill_file.is_user_only(guarded.text) else []
    beside = {
        target.parent / file: text
        for host in readers
        for file, text in host.skills.user_only_files.items()
    }
    _refuse_links(target.parent, [target, *beside])
    parts = [guarded.text, *_replacing(candidate, target, guarded.text, force)]
    for path, text in beside.items():
        parts += _replacing(candidate, path, text, force)
    remarks = _remarks(guarded, readers)
    return Installation(guarded, target, "\n".join([*parts, *remarks]), remarks, beside)


def _readers(folder: Path) -> list[Host]:
    """The hosts that read skills from a folder. One that none is known to read could be any's."""

    def reads(host: Host) -> bool:
        named = (each for each in host.skills.folders if "/" in each)  # a bare one tells nothing
        return folder == host.home() / "skills" or any(map(folder.match, named))

    return list(filter(reads, hosts.every())) or hosts.every()


def _refuse_links(folder: Path, targets: list[Path]) -> None:
    if any(path.is_symlink() or path.parent.is_symlink() for path in targets):
        raise DaybookError(f"{folder} is or holds a link. Remove it, or choose another --path")


def _replacing(candidate: Candidate, path: Path, text: str, force: bool) -> list[str]:
    """What would change in a file that is there already."""
    present = files.read(path).text
    if not present or present == text:
        return []
    difference = history.diff(present, text, f"{path.parent.name}/{path.name}")
    if not force and not _was_installed(candidate, present):
        problem = f"{path} was edited by hand, so it is left alone"
        raise DaybookError(f"{problem}. --force would make this change:\n{difference}")
    return [f"Changes to the installed skill:\n{difference}"]


def _remarks(candidate: Candidate, readers: list[Host]) -> list[str]:
    remarks = []
    if readers:
        found = effects.of(candidate.text)
        reason = (
            f"{effects.listed(found)}, so only you should start it"
            if found
            else "is yours to start"
        )
        remarks.append(f"{candidate.name} {reason}:")
    for host in readers:
        remarks.append(f"  {host.name} {host.skills.user_only.format(name=candidate.name)}.")
    if quoting.runs_on_loading(candidate.text):
        remarks.append("It has a !`command`, which some hosts run as soon as they load the skill.")
    return remarks


def _was_installed(candidate: Candidate, text: str) -> bool:
    hashes = (candidate.meta.installed_hash, *candidate.meta.installed_hashes)
    return any(is_hash_of(recorded, text) for recorded in hashes)


def install(store: Store, plan: Installation) -> Candidate:
    """Writes the text that the person saw, even if the candidate has changed since."""
    candidate, target = plan.candidate, plan.target
    for path, content in plan.beside.items():  # first, so that the skill is never there unguarded
        files.write(path, content.encode(), mode=_READABLE_BY_ALL)
    files.write(target, candidate.text.encode(), mode=_READABLE_BY_ALL)
    digest = content_hash(candidate.text)
    place = paths.portable(str(target), store.project.folder)
    name, text, meta = candidates.get(store, candidate.name)
    if skill_file.guarded(text) == candidate.text:
        if is_hash_of(meta.mined_hash, text):
            meta = meta._replace(mined_hash=digest)
        text = candidate.text
    meta = meta._replace(
        status=INSTALLED,
        installed_hash=digest,
        installed_hashes=tuple(sorted({digest, *meta.installed_hashes})),
        installed_paths=tuple(sorted({place, *meta.installed_paths})),
    )
    return candidates.save(store, Candidate(name, text, meta), "Install")
