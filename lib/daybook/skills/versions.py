"""A candidate's earlier versions: comparing with one, going back to one, and turning one down."""

from collections.abc import Iterator
from itertools import chain

from daybook.errors import DaybookError
from daybook.git import history
from daybook.redaction import redact
from daybook.skills import candidates, skill_file
from daybook.skills.candidates import UPDATE_PENDING, Candidate
from daybook.skills.meta import REJECTED, content_hash, is_hash_of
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
    path = f"{candidates.FOLDER}/{candidate.name}/SKILL.md"
    in_work_tree = (folder.read(path).text for folder in store.shared)  # where MemSearch has it
    versions = chain(_versions(store, candidate.name), in_work_tree)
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
    return candidates.save(store, _with_text(candidate, text), "Revert")


def _with_text(candidate: Candidate, text: str) -> Candidate:
    description = skill_file.parse(text).description or candidate.meta.description
    return Candidate(candidate.name, text, candidate.meta._replace(description=description))


def reject(store: Store, name: str) -> Candidate:
    """Only the update, where one waits. A skill stays on record, so that mining passes it over."""
    candidate = candidates.get(store, name)
    if candidate.state != UPDATE_PENDING:
        meta = candidate.meta._replace(status=REJECTED)
        return candidates.save(store, candidate._replace(meta=meta), "Reject")
    # The installed text may be from before `daybook redact`, or no longer in the history.
    text = redact(_installed(store, candidate) or candidate.text)
    hashes = {candidate.meta.installed_hash, *candidate.meta.installed_hashes}
    meta = candidate.meta._replace(
        installed_hash=content_hash(text), installed_hashes=tuple(sorted(hashes - {""}))
    )
    kept = _with_text(candidate._replace(meta=meta), text)
    return candidates.save(store, kept, "Reject the update of")
