"""`forget`: showing an entry and what came from it, removing them, and naming what is left."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from daybook.common import files
from daybook.distil import candidates, forgetting
from daybook.errors import DaybookError
from daybook.index import chunks, refresh
from daybook.index.refresh import Index
from daybook.notes import places, proposals, review, sweep
from daybook.notes.places import Place
from daybook.notes.sweep import Job
from daybook.notes.traces import Edit, Traces
from daybook.recall import expand
from daybook.recall.expand import UnknownEntryError
from daybook.store import personal, tombstones
from daybook.store.journal import Section
from daybook.store.store import Store

_STILL_TOLD = ", and sessions are told that line until you delete it there"
_TELLING_LENGTH = 20  # a shorter line may well stand in another entry too


class Preview(NamedTuple):
    id: str
    date: str
    job: Job
    edits: list[Edit]
    candidates: list[str]  # mined skills that go with it

    @property
    def sections(self) -> list[Section]:
        return [section for edit in self.edits for section in edit.sections]


def preview(index: Index, name: str) -> Preview:
    """What forgetting would remove. For an entry that is forgotten already, what is left of it."""
    name, store = expand.normal(name), index.store
    size = store.settings.index.chunk_size
    if name in index.forgotten:
        entry_id, date = name, "forgotten"
        ids, cited_as = [name], tombstones.other_names(store, {name})
    else:
        found = _locate(index, name)
        entry_id, date = found[0].id, found[0].date
        ids = [tombstone for item in found for tombstone in tombstones_of(item)]
        cited_as = {chunks.names(item.section, size).name for item in found} - set(ids)
    edits = list(Traces(places.every(store), size, set(ids), cited_as).edits())[::-1]
    if not edits:
        raise UnknownEntryError(f"the entry {name} was forgotten")
    shown = tuple(sorted({edit.place.name for edit in edits}))
    job = Job(tuple(dict.fromkeys(ids)), shown, tuple(sorted(cited_as)))
    return Preview(entry_id, date, job, edits, mined_from(store, job))


def mined_from(store: Store, job: Job) -> list[str]:
    return [each.name for each in forgetting.derived(store, set(job.ids))]


def _locate(index: Index, name: str) -> list[expand.Found]:
    try:
        return expand.locate(index, name)
    except UnknownEntryError:
        author = expand.expand(index, name).anchor.author  # fails alike, unless the team has it
    raise DaybookError(f"this entry is on {author}'s machine, and only they can forget it")


def tombstones_of(found: expand.Found) -> list[str]:
    anchor = found.section.anchor
    if anchor.turn and not anchor.id:
        return [found.tombstone, tombstones.of_turn(anchor.turn)]
    return [found.tombstone]


def describe(shown: Preview) -> str:
    """Each place where the entry stands, and then the lines that came from it."""
    visible = [edit for edit in shown.edits if not edit.place.is_original]
    parts = [
        f"[{shown.id}] {shown.date} in {edit.place.shown}\n{section.text}"
        for edit in visible
        for section in edit.sections
    ]
    return "\n\n".join([*parts, *what_goes_too(shown)])


def what_goes_too(shown: Preview) -> list[str]:
    parts = []
    for edit in shown.edits:
        if edit.lines and not edit.place.is_original:
            title = f"These lines in {edit.place.shown} came from it, and go too:"
            if edit.place.top == places.PROPOSALS:
                title = f"The proposal in {edit.place.shown} no longer adds or removes these lines:"
            parts.append("\n".join([title, *(line.strip() for line in edit.lines)]))
    copies = [edit.place.shown for edit in shown.edits if edit.copies or edit.place.is_original]
    if copies:
        parts.append(f"It is also removed from {', '.join(copies)}.")
    if shown.candidates:
        title = "These skill candidates were mined from it, and go with their history:"
        parts.append("\n".join([title, *shown.candidates]))
    return parts


def carry_out(index: Index, shown: Preview) -> list[str]:
    """Returns where traces remain."""
    store = index.store
    with store.writing():
        sweep.plan(store, {shown.id: shown.job})
    if shown.candidates:
        with suppress(DaybookError, ImportError):  # without git they stay, and are named below
            forgetting.discard(store, set(shown.job.ids))
    changed, remains = sweep.run(index)
    names = {shown.id, *shown.job.ids, *shown.job.cited_as}
    remains += _citing(store, names)
    remains += _earlier_versions(store, shown.sections)
    remains += _histories(store, names, changed)
    if personal.SOURCE in shown.job.files:
        remains.append("each other project's index keeps it until daybook next runs there")
    for transcript in dict.fromkeys(section.anchor.transcript for section in shown.sections):
        if transcript:
            remains.append(f"the host's own transcript may still have it: {transcript}")
    return remains


def forget(index: Index, name: str) -> list[str]:
    """Without a question. Returns where traces remain."""
    return carry_out(index, preview(index, name))


def finish(index: Index) -> None:
    """Act on new tombstones, and end a `forget` or a `redact` that was cut short.

    It is called unasked, when `tombstones.pending` says so. Where it cannot write, it leaves the
    work to the next command. What a person should know goes into the store's news.
    """
    store = index.store
    patience, store.wait = store.wait, index.wait
    try:
        new = tombstones.read(store) - tombstones.swept(store)
        remains = sweep.run(index).remains
        remains += _citing(store, new | tombstones.other_names(store, new))
    except (OSError, DaybookError):
        return
    finally:
        store.wait = patience
    for line in remains:
        store.news.add(f"something was forgotten, but {line}")


def finish_pending(store: Store) -> None:
    """The same, for a command that has no index open."""
    if tombstones.pending(store):
        refresh.using(store, [], finish)


def _text_of(place: Place) -> str:
    try:
        return places.read(place).text
    except (OSError, files.UnreadableError):
        return ""  # the sweep has named it


def _citing(store: Store, names: set[str]) -> Iterator[str]:
    """Notes, and skills that were written or installed, are a person's decision, so they stay."""
    for place in places.every(store):
        if names and place.has_entries:
            text = _text_of(place)
            if any(f"[{name}]" in text for name in names):
                advice = _STILL_TOLD if place.top in proposals.NOTES else ""
                yield f"{place.shown} cites it{advice}"
    yield from forgetting.remains(store, names)


def _earlier_versions(store: Store, sections: list[Section]) -> Iterator[str]:
    """An original can have the entry as it was before an edit, and so under another hash."""
    lines = [line for section in sections for line in section.lines if len(line) > _TELLING_LENGTH]
    for place in places.every(store):
        if place.is_original:
            text = _text_of(place)
            if any(line in text for line in lines):
                yield f"{place.shown} has some of its lines. Delete that file if you can spare it"


def _histories(store: Store, names: set[str], changed: list[Place]) -> Iterator[str]:
    history = review.repository(store)
    was_in_note = any(place.top in proposals.NOTES for place in changed)
    if history.exists and (was_in_note or any(map(history.ever_held, names))):
        yield "the notes' git history keeps earlier versions (notes-history/ in the store)"
    if any(map(candidates.repository(store).ever_held, names)):
        yield f"the git history in {candidates.FOLDER}/ in the store keeps versions that cite it"
    if places.git_keeps(store, changed):
        yield "the project's git history keeps it, as does every clone"
    elif store.project.refusals():
        yield "git refuses to say whether the project's history keeps it. `daybook status` says why"
