"""Acting on tombstones: one that `forget` has just planned, or one that git or a person added."""

from typing import NamedTuple

from daybook.common import records
from daybook.errors import explain
from daybook.index.refresh import Index
from daybook.notes import places, purge
from daybook.notes.places import Place
from daybook.notes.traces import Edit, Traces
from daybook.store import failures, tombstones
from daybook.store.store import Store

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
            for tombstone in job.ids:
                tombstones.add(store, tombstone, job.cited_as)
        standing = tombstones.read(store)
        gone = standing - tombstones.swept(store)
        gone.update(*(job.ids for job in jobs.values()))
        agreed = {name for job in jobs.values() for name in job.files}
        swept = _from_files(store, gone, agreed) if gone else Swept([], [])
        purge.drafts(store)
        store.mirror.sync()
    if not purge.catalog(index):
        return swept._replace(remains=[*swept.remains, _INDEX_REMAINS])
    swept.remains.extend(purge.milvus(index))
    with store.writing():
        tombstones.mark_swept(store, standing)
        _close(store, jobs)
    return swept


def _close(store: Store, done: dict[str, Job]) -> None:
    """Another process may have added to the plan meanwhile."""
    left = {name: job for name, job in _planned(store).items() if done.get(name) != job}
    if left:
        _save(store, left)
    else:
        tombstones.plan_path(store).unlink(missing_ok=True)


def _from_files(store: Store, gone: set[str], agreed: set[str]) -> Swept:
    size, cited_as = store.settings.index.chunk_size, tombstones.other_names(store, gone)
    traces = Traces(places.every(store), size, gone, cited_as)
    edits = list(traces.edits())
    _blank_prompts(store, edits)
    failures.log_path(store).unlink(missing_ok=True)  # an error can quote anything
    swept = Swept([], [])
    for edit in edits:
        if why := _apply(store, edit, agreed):
            swept.remains.append(f"{edit.place.shown} still has it: {why}")
        else:
            swept.changed.append(edit.place)
    for place in traces.hidden:
        entry = "an entry with the same opening, which search leaves out"
        swept.remains.append(f"{place.shown} has {entry}. Delete it by hand if it is the one")
    swept.remains.extend(map(places.unchecked, traces.unreadable))
    return swept


def _apply(store: Store, edit: Edit, agreed: set[str]) -> str:
    """Returns why the file was left as it is, or nothing."""
    place = edit.place
    if place.name not in agreed:
        fix = "`daybook forget ID`, with the id from forgotten.md, removes it"
        if not place.in_store:
            return f"it lies outside the store. {fix}"
        if places.is_tracked(place):
            return f"git tracks the file. {fix}"
    try:
        places.write(store, place, edit.data)
    except OSError as error:
        if place.in_store:
            raise
        return explain(error)
    return ""


def _blank_prompts(store: Store, edits: list[Edit]) -> None:
    turns = [(copy.turn, copy.prompt) for edit in edits for copy in edit.copies]
    for edit in edits:
        turns += [(section.anchor.turn, section.entry.prompt) for section in edit.sections]
    keys = {key for key, _ in turns if key}
    prompts = {prompt for _, prompt in turns}
    for path in places.hook_states(store):
        state = records.read_table(path)
        prompt = records.string(state.get("prompt"))
        if prompt and (prompt in prompts or records.string(state.get("key")) in keys):
            records.write_table(path, state | {"prompt": ""})
