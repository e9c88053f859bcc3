"""What becomes of the candidates that rest on a forgotten entry, and may quote it."""

from collections.abc import Iterator

from daybook.git.history import BY_HAND
from daybook.skills import candidates, skill_file
from daybook.skills.candidates import Candidate
from daybook.skills.meta import REJECTED, Meta
from daybook.skills.skill_file import Skill
from daybook.store.store import Store


def _resting_on(store: Store, names: set[str]) -> list[Candidate]:
    return [each for each in candidates.every(store, []) if names.intersection(each.meta.sources)]


def derived(store: Store, names: set[str]) -> list[Candidate]:
    return [each for each in _resting_on(store, names) if each.is_derived]


def _bare_rejection(old: Candidate) -> Candidate:
    """Only the names of its routine and its steps, by which mining passes it over."""
    text = skill_file.compose(Skill(old.name, "Rejected.", "Its text came from a forgotten entry."))
    meta = Meta(REJECTED, routine=old.meta.routine, steps=old.meta.steps, keys=old.meta.keys)
    return Candidate(old.name, text, meta)


def discard(store: Store, names: set[str]) -> None:
    """Remove the derived candidates, with all their earlier versions."""
    repository = candidates.repository(store)
    for old in derived(store, names):
        stand_in = _bare_rejection(old) if old.state == REJECTED else None
        with store.writing():
            repository.commit(BY_HAND)
            repository.erase(old.name)
        if stand_in:
            candidates.save(store, stand_in, "Reject")


def remains(store: Store, names: set[str]) -> Iterator[str]:
    for candidate in _resting_on(store, names):
        yield f"the skill candidate {candidate.name} rests on it, and may quote it"
        for path in candidate.meta.installed_paths:
            yield f"{path} was installed from that candidate"
