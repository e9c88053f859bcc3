"""`redact`: taking the secrets that a survey found out of everything that daybook keeps."""

from collections.abc import Iterator

from daybook.capture.ledger import Ledger
from daybook.common.text import counted
from daybook.distil import candidates
from daybook.index import chunks, refresh
from daybook.notes import forget, places, review, secrets, sweep
from daybook.notes.masking import Rewritten
from daybook.notes.places import Place
from daybook.notes.secrets import Holder, Survey
from daybook.store import journal, redacted, tombstones
from daybook.store.store import Store

_PATIENCE = 30  # seconds for which another process may hold the index


def describe(survey: Survey) -> str:
    lines = [f"{found.file}:{found.line}: {found.context}" for found in survey.findings]
    where = f"{counted(len(lines), 'line')} of {counted(len(survey.holders), 'file')}"
    return "\n".join([f"Secrets in {where}, each shown as it will read:", *lines])


def remove(store: Store, survey: Survey, notices: list[str]) -> list[str]:
    """Returns where secrets remain."""
    if not survey.holders:
        return survey.unreachable
    with store.writing():
        sweep.plan(store, {})  # if this is cut short, the next command scrubs the index
        redacted.write(store, survey.redactor.fingerprints())
        for holder in survey.holders:
            _rewrite(store, holder, survey)
    derived = refresh.using(store, notices, sweep.run, wait=_PATIENCE).remains
    changed = [holder.place for holder in survey.holders]
    return list(dict.fromkeys([*survey.unreachable, *derived, *_out_of_reach(store, changed)]))


def before_sharing(store: Store) -> None:
    """Redact and then share, where `share` was turned on by a variable or by editing a file.

    Nobody has been asked, so a file that git tracks stays as it is. The news says what was done.
    """
    if not store.sharing.awaits_redaction:
        return
    forget.finish_pending(store)
    survey = secrets.survey(store)
    untracked = [holder for holder in survey.holders if not places.is_tracked(holder.place)]
    remove(store, survey._replace(holders=untracked), [])
    with store.writing():
        store.sharing.start()
    store.news.add("`share` is on, so git now sees this project's journals, past ones too")
    if untracked:
        names = ", ".join(holder.place.shown for holder in untracked)
        store.news.add(f"before that, secrets were removed from {names}")
    if survey.unreachable or len(untracked) < len(survey.holders):
        store.news.add("some files may still hold secrets. `daybook redact` names them")


def _rewrite(store: Store, holder: Holder, survey: Survey) -> None:
    """The file is read again, since a turn may have been added while the person looked."""
    place = holder.place
    if not place.path.exists():
        return
    content = places.read(place)
    masked = holder.mask(content.text, survey.redactor.redact)
    if not masked.spots:
        return
    for entry in masked.entries:
        _keep_forgotten(store, entry)
    places.write(store, place, content.encode(masked.text))
    ledger = Ledger(store)
    for entry in masked.entries:
        if entry.section.anchor.is_turn and entry.section.anchor.id:
            ledger.note_change(entry.section.anchor.id, entry.before, entry.after)
    ledger.write()
    if _is_skill(place):
        candidates.follow_redaction(store, place.path.parent.name, content.text)


def _is_skill(place: Place) -> bool:
    is_candidate = place.top == candidates.FOLDER and not place.is_original
    return is_candidate and place.path.name == "SKILL.md"


def _keep_forgotten(store: Store, entry: Rewritten) -> None:
    """An entry with no id is forgotten by a hash of its text, which is about to change."""
    if entry.section.anchor.id:
        return
    size, forgotten = store.settings.index.chunk_size, tombstones.read(store)
    old_names = chunks.names(entry.section, size)
    for section in journal.parse(entry.after):
        for old, new in zip(old_names, chunks.names(section, size), strict=True):
            if old in forgotten:
                tombstones.add(store, new)


def _out_of_reach(store: Store, changed: list[Place]) -> Iterator[str]:
    if places.git_keeps(store, changed):
        yield "the project's git history keeps them, as does every clone"
    for history in (review.repository(store), candidates.repository(store)):
        if history.exists:
            yield f"the git history in {history.folder.name}/ in the store keeps earlier versions"
    skills = {place.path.parent.name for place in changed if _is_skill(place)}
    for candidate in candidates.every(store, []):
        if candidate.name in skills:
            for path in candidate.meta.installed_paths:
                yield f"{path} was installed from a candidate that had one. Install it again"
    yield "the hosts' own transcripts may still have them, so change the secrets that matter"
