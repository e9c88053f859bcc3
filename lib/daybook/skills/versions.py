"""A candidate's earlier versions: comparing with one, and going back to one."""

from collections.abc import Iterator

from daybook.errors import DaybookError
from daybook.git import history
from daybook.redaction import redact
from daybook.skills import candidates, skill_file
from daybook.skills.candidates import UPDATE_PENDING, Candidate
from daybook.skills.meta import is_hash_of
from daybook.store.store import Store


def _versions(store: Store, name: str) -> Iterator[str]:
    """Newest first."""
    repository, path = candidates.repository(store), f"{name}/SKILL.md"
    return (repository.text(revision.commit, path) for revision in repository.log(path))


def _earlier(store: Store, candidate: Candidate, revision: str | None) -> str:
    if revision:
        return candidates.repository(store).text(revision, f"{candidate.name}/SKILL.md")
    return next((text for text in _versions(store, candidate.name) if text != candidate.text), "")


def _installed(store: Store, candidate: Candidate) -> str:
    versions = _versions(store, candidate.name)
    return next((text for text in versions if is_hash_of(candidate.meta.installed_hash, text)), "")


def diff(store: Store, name: str, revision: str | None = None) -> str:
    """By default against the installed version if that is behind, else against the one before."""
    candidate = candidates.get(store, name)
    old = ""
    if not revision and candidate.state == UPDATE_PENDING:
        old = _installed(store, candidate)
    old = old or _earlier(store, candidate, revision)
    return history.diff(old, candidate.text, f"{name}/SKILL.md")


def revert(store: Store, name: str, revision: str | None = None) -> Candidate:
    candidate = candidates.get(store, name)
    text = redact(_earlier(store, candidate, revision))  # it may be from before `daybook redact`
    if not text:
        hint = f"`daybook skills status {name}` lists its history"
        raise DaybookError(f"{name} has no such earlier version. {hint}")
    skill_file.validate(name, text)
    meta = candidate.meta._replace(description=skill_file.description_of(name, text))
    return candidates.save(store, Candidate(name, text, meta), "Revert")
