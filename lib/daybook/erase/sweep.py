"""Acting on tombstones: one that `forget` has just planned, or one that git or a person added."""

from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import NamedTuple

from daybook import git
from daybook.capture import state
from daybook.common import records
from daybook.erase import places, purge
from daybook.erase.places import Place
from daybook.erase.traces import Edit, Traces
from daybook.errors import DaybookError, explain
from daybook.hosts.turn import entry_id
from daybook.index import chunks
from daybook.index.gone import NOTED
from daybook.index.refresh import Index
from daybook.notes import review
from daybook.store import (
    copies,
    failures,
    global_facts,
    layout,
    page,
    published,
    renamed,
    tombstones,
)
from daybook.store.store import Store

_BACKUP_REMAINS = "the backup cannot be written, and keeps it until a command can write there"
_INDEX_REMAINS = "the index is busy or read-only, and keeps it until a command can write there"


class Job(NamedTuple):
    """What a person has agreed to forget. It holds no text."""

    ids: tuple[str, ...] = ()  # the tombstones
    files: tuple[str, ...] = ()  # those that were shown, and so may change wherever they lie
    cited_as: tuple[str, ...] = ()


class Swept(NamedTuple):
    changed: list[Place]
    remains: list[str]


def plan(store: Store, jobs: dict[str, Job]) -> None:
    """Until a sweep has ended, every command starts one. The caller holds the write lock."""
    _save(store, _planned(store) | jobs)


def _planned(store: Store) -> dict[str, Job]:
    table = records.read_table(tombstones.plan_path(store))
    return {name: records.build(Job, job) for name, job in table.items()}


def _save(store: Store, jobs: dict[str, Job]) -> None:
    table = {name: job._asdict() for name, job in jobs.items()}
    records.write_table(tombstones.plan_path(store), table)


def run(index: Index) -> Swept:
    """Each step can be repeated safely."""
    store = index.store
    with store.writing():
        jobs = _planned(store)
        _save(store, jobs)  # where a sandbox forbids this, the hooks' state is out of reach too
        for job in jobs.values():
            _add_tombstones(store, job)
        standing = tombstones.binding(store)
        gone = standing - tombstones.swept(store)
        gone.update(*(job.ids for job in jobs.values()))
        agreed = {name for job in jobs.values() for name in job.files}
        with global_facts.writing() if global_facts.SOURCE in agreed else nullcontext():
            swept = _from_files(store, gone, agreed) if gone else Swept([], [])
        purge.drafts(store)
        page.remove(store)
        for path in (store.root / layout.INDEX).glob(NOTED):
            path.unlink(missing_ok=True)
    if not store.is_backed_up:
        swept.remains.append(_BACKUP_REMAINS)
    if not purge.catalog(index):
        return swept._replace(remains=[*swept.remains, _INDEX_REMAINS])
    swept.remains.extend(purge.milvus(index))
    with store.writing(quick=True):
        tombstones.mark_swept(store, standing)
        _close(store, jobs)
    return swept


def _add_tombstones(store: Store, job: Job) -> None:
    for tombstone in job.ids:
        if global_facts.SOURCE in job.files:
            tombstones.add_global(tombstone)
        else:
            tombstones.add(store, tombstone, job.cited_as)


def _close(store: Store, done: dict[str, Job]) -> None:
    """Another process may have added to the plan meanwhile."""
    left = {name: job for name, job in _planned(store).items() if done.get(name) != job}
    if left:
        _save(store, left)
    else:
        tombstones.plan_path(store).unlink(missing_ok=True)


def _from_files(store: Store, gone: set[str], agreed: set[str]) -> Swept:
    gone = gone | {new for old, new in renamed.read(store).items() if old in gone}
    size, cited_as = store.settings.index.chunk_size, tombstones.other_names(store, gone)
    traces = Traces(places.every(store, gone), size, gone, cited_as)
    edits = list(traces.edits())
    renamed.add(store, traces.new_names)
    _blank_prompts(store, edits, gone)
    failures.log_path(store).unlink(missing_ok=True)  # an error can quote anything
    swept = Swept([], [])
    for edit in edits:
        if why := _apply(edit, agreed):
            swept.remains.append(f"{edit.place.shown} still has it: {why}")
        else:
            swept.changed.append(edit.place)
    if any(place.is_shared for place in swept.changed):  # so `share` tells the team
        published.add_ids(store.folder, _shared_ones(store, edits, gone))
    for each in store.with_other_roots():
        swept.remains.extend(_from_notes_history(each, traces))
    for place in traces.hidden:
        entry = "an entry with the same opening, which search leaves out"
        swept.remains.append(f"{place.shown} has {entry}. Delete it by hand if it is the one")
    swept.remains.extend(map(places.unchecked, traces.unreadable))
    return swept


def _shared_ones(store: Store, edits: list[Edit], gone: set[str]) -> set[str]:
    size = store.settings.index.chunk_size
    sections = (section for edit in edits if edit.place.is_shared for section in edit.sections)
    return gone.intersection(name for section in sections for name in chunks.names(section, size))


def _apply(edit: Edit, agreed: set[str]) -> str:
    """Returns why the file was left as it is, or nothing."""
    place = edit.place
    if place.name not in agreed:
        fix = "`daybook forget ID`, with the tombstone's id, removes it"
        if not place.is_private:
            return f"it lies outside your private store. {fix}"
        if place.top in layout.NOTES:
            return f"only a person changes the notes. {fix}"
    try:
        places.write(place, edit.data)
    except OSError as error:
        if place.is_private:
            raise
        return explain(error)
    return ""


def _from_notes_history(store: Store, traces: Traces) -> Iterator[str]:
    """Yields what remains."""
    history = review.repository(store)
    if not history.exists:
        return
    current = [line for note in layout.NOTES for line in git.text_of(store.root / note).split("\n")]
    clean = partial(traces.cleaned, keeping=current)
    try:
        review.rewrite_history(store, clean)
    except (DaybookError, ImportError) as error:
        yield f"the notes' history in {history.folder} may keep it: {explain(error)}"


def _blank_prompts(store: Store, edits: list[Edit], gone: set[str]) -> None:
    """A hook keeps what the user said until the transcript shows it."""
    turns = [copy for edit in edits for copy in edit.copies]
    entries = [section.entry for edit in edits for section in edit.sections]
    keys = {turn.turn for turn in turns} | {entry.anchor.turn for entry in entries}
    said = {turn.prompt for turn in turns} | {text for item in entries for text in item.user_words}
    said |= {step.text for turn in turns for step in turn.steps if step.kind in copies.USERS_KINDS}
    sessions = {turn.session for turn in turns} | {entry.anchor.session for entry in entries}
    for path in _hook_states(store, sessions):
        old = state.read(path)
        prompt = "" if old.prompt in said else old.prompt
        remarks = tuple(text for text in old.remarks if text not in said)
        if old.key and (old.key in keys or entry_id(old.host, old.key) in gone):
            prompt, remarks = "", ()
        state.write(path, old, old._replace(prompt=prompt, remarks=remarks))


def _hook_states(store: Store, sessions: set[str]) -> set[Path]:
    """Also those that these conversations left under the project's earlier paths."""
    found = set(state.every_file(store))
    for session in filter(None, sessions):
        name = state.file_of(store, session).relative_to(store.user_state_dir)
        found.update(store.user_state_dir.parent.glob(f"*/{name.as_posix()}"))
    return found
