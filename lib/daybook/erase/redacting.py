"""`redact`: taking the secrets that a survey found out of everything that daybook keeps."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial

from daybook.capture.ledger import Ledger
from daybook.common import files
from daybook.common.text import counted
from daybook.erase import masking, places, rewriting, sweep
from daybook.erase.masking import Rewritten
from daybook.erase.places import Place
from daybook.erase.secrets import Holder, Survey
from daybook.errors import DaybookError, explain
from daybook.index import chunks, refresh
from daybook.notes import review
from daybook.skills import candidates
from daybook.store import (
    global_facts,
    journal,
    layout,
    proposed,
    redacted,
    register,
    renamed,
    tombstones,
)
from daybook.store.proposed import Line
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
    remains = list(survey.unreachable)
    with store.writing():
        sweep.plan(store, {})  # if this is cut short, the next command scrubs the index
        redacted.write(store, survey.redactor.fingerprints())
        for holder in survey.holders:
            _rewrite(store, holder, survey)
        _rename_citations(store)
        for each in store.with_other_roots():
            remains += _from_histories(each, survey)
    derived = refresh.using(store, notices, sweep.run, wait=_PATIENCE).remains
    changed = [holder.place for holder in survey.holders]
    if any(place.name == global_facts.SOURCE for place in changed):
        for other in register.every(store, []):  # its index has the global facts too
            with suppress(OSError, DaybookError):
                refresh.using(other, [], sweep.run)
    return list(dict.fromkeys([*remains, *derived, *_out_of_reach(store, changed)]))


def _rewrite(store: Store, holder: Holder, survey: Survey) -> None:
    """The file is read again, since a turn may have been added while the person looked."""
    place = holder.place
    if not place.path.exists():
        return
    content = places.read(place)
    masked = holder.mask(content.text, survey.redactor.redact)
    if not masked.spots:
        return
    entries = () if place.is_copy else masked.entries
    for entry in entries:
        _keep_forgotten(store, entry)
    renamed.add(store, _new_names(store, entries))
    waiting = _waiting_in(store, place)
    places.write(place, content.encode(masked.text))
    if waiting:  # the file ties its lines together by hashes of their text
        lines = (_redacted(line, survey) for line in waiting)
        proposed.save(store, waiting[0].note, lines)
    ledger = Ledger(store)
    for entry in entries:
        if entry.section.anchor.is_turn and entry.section.anchor.id:
            ledger.note_change(entry.section.anchor.id, entry.before, entry.after)
    ledger.write()
    if _is_skill(place):
        candidates.follow_redaction(store, place.path.parent.name, content.text)


def _waiting_in(store: Store, place: Place) -> list[Line]:
    is_current = place.top == layout.PROPOSALS and place.is_private and not place.is_copy
    note = place.path.stem
    return proposed.of_note(store, note) if is_current and note in proposed.NOTES else []


def _redacted(line: Line, survey: Survey) -> Line:
    clean = survey.redactor.redact
    return line._replace(add=clean(line.add), remove=clean(line.remove))


def _new_names(store: Store, entries: Iterable[Rewritten]) -> dict[str, str]:
    size = store.settings.index.chunk_size
    names: dict[str, str] = {}
    for entry in entries:
        names |= rewriting.new_names(entry.section, entry.after, size)
    return names


def coming_names(store: Store, survey: Survey) -> dict[str, str]:
    """What the entries that have a secret will be called without it."""
    names = renamed.read(store)
    for holder in survey.holders:
        masked = holder.mask(places.read(holder.place).text, survey.redactor.redact)
        names |= _new_names(store, masked.entries)
    return names


def _rename_citations(store: Store) -> None:
    """A note or a summary that cites an old hash would give it to git."""
    names = renamed.read(store)
    for place in places.every(store) if names else ():
        may_cite = place.has_entries or place.top == layout.PROPOSALS
        if not (may_cite and place.inner) or place.is_copy:
            continue
        with suppress(files.UnreadableError):  # the survey has named it
            content = places.read(place)
            text = renamed.applied(names, content.text)
            if text != content.text:
                places.write(place, content.encode(text))


def _is_skill(place: Place) -> bool:
    is_candidate = place.top == candidates.FOLDER and place.is_private and not place.is_copy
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


def _from_histories(store: Store, survey: Survey) -> Iterator[str]:
    """Yields what remains."""
    for history in (review.repository(store), candidates.repository(store)):
        try:
            history.rewrite(partial(_version, survey=survey))
        except (DaybookError, ImportError) as error:
            yield f"the git history in {history.folder} keeps earlier versions: {explain(error)}"


def _version(text: str, survey: Survey) -> str:
    mask = masking.table if text.startswith("{") else masking.plain
    return mask(text, survey.redactor.redact).text


def _out_of_reach(store: Store, changed: list[Place]) -> Iterator[str]:
    if places.git_keeps(store, changed):
        yield "the project's git history keeps them, as does every clone"
    skills = {place.path.parent.name for place in changed if _is_skill(place)}
    for candidate in candidates.every(store, []):
        if candidate.name in skills:
            for path in candidate.meta.installed_paths:
                yield f"{path} was installed from a candidate that had one. Install it again"
    yield "the hosts' own transcripts may still have them, so change the secrets that matter"
