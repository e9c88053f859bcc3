"""`forget`: taking one entry out of everything that daybook keeps."""

from daybook.common import files
from daybook.common.records import read_table, write_table
from daybook.errors import DaybookError, explain
from daybook.index import chunks
from daybook.index.refresh import Index
from daybook.notes import proposals
from daybook.recall.expand import locate, normal
from daybook.store import copies, failures, journal, sources, tombstones
from daybook.store.history import History
from daybook.store.project import NAME


def forget(index: Index, name: str) -> list[str]:
    """Returns where traces remain."""
    store = index.store
    found = locate(index, normal(name))
    entry_id, anchor = found[0].id, found[0].section.anchor
    ids = [entry_id]
    if not anchor.id and anchor.turn:
        ids.append(tombstones.of_turn(anchor.turn))
    with store.writing():
        plan = read_table(tombstones.plan_path(store))
        plan[entry_id] = {"ids": ids, "files": sorted({item.source.name for item in found})}
        write_table(tombstones.plan_path(store), plan)
    remains = finish(index)

    citing = [
        source for source in index.sources.values() if entry_id.encode() in source.file.read_bytes()
    ]
    remains += [f"{sources.shown(store, source.name)} cites it" for source in citing]
    for path in store.folder.path("skill-candidates").glob("*/meta.json"):
        if entry_id in str(read_table(path).get("sources")):
            remains.append(f"the skill candidate {path.parent.name} cites it")
    history = History(store.folder.path("notes-history"))
    if history.exists and (
        history.ever_held(entry_id) or found[0].source.name.endswith(proposals.NOTES)
    ):
        remains.append(
            "the notes' git history keeps earlier versions (notes-history/ in the store)"
        )
    if store.project.repository and store.project.repository.tracks(found[0].source.name):
        remains.append("the project's git history keeps it, as does every clone")
    if anchor.transcript:
        remains.append(f"the host's own transcript may still have it: {anchor.transcript}")
    return remains


def _remove(index: Index, entry_id: str, names: list[str]) -> None:
    store, size = index.store, index.store.settings.index.chunk_size
    for source in (index.sources[name] for name in names if name in index.sources):
        old = files.read(source.file)
        text = old.text
        for entry in reversed(journal.parse(text)):
            if chunks.identity(entry, size) == entry_id:
                text = journal.remove(text, entry)
        if source.in_store:
            store.folder.write(source.name.removeprefix(f"{NAME}/"), old.encode(text))
        else:
            files.write(source.file, old.encode(text))
    for name in copies.names(store):
        if entry_id.encode() in store.folder.path(name).read_bytes():
            copies.remove(store, name, entry_id)
    proposals.withdraw(store, entry_id)


def finish(index: Index) -> list[str]:
    """Carry out the plan. Each step can be repeated safely."""
    store = index.store
    with store.writing():
        plan = read_table(tombstones.plan_path(store))
        for entry_id, job in plan.items():
            for name in job["ids"]:
                tombstones.add(store, name)
            _remove(index, entry_id, job["files"])
        for folder in filter(None, (store.root, store.mirror.folder)):
            for draft in folder.rglob(".*.tmp"):  # left by a crash
                if draft.is_file() and draft.parent.name != "index":
                    draft.unlink(missing_ok=True)
        store.mirror.sync()
    failures.log_path(store).unlink(missing_ok=True)
    for path in store.aside.glob("sessions/*.json"):
        state = read_table(path)
        if state.get("prompt") and state.get("last") in plan:
            write_table(path, state | {"prompt": ""})

    index.sources, index.forgotten = sources.discover(store), tombstones.read(store)
    index.update()
    if not index.catalog.path:
        return [
            "the index is busy or read-only, and keeps it until the next command that can write there"
        ]
    index.catalog.scrub()
    remains = _from_milvus(index) if store.settings.milvus.uri else []
    with store.writing():
        left = {
            key: job
            for key, job in read_table(tombstones.plan_path(store)).items()
            if key not in plan
        }
        write_table(tombstones.plan_path(store), left) if left else tombstones.plan_path(
            store
        ).unlink(missing_ok=True)
    return remains


def _from_milvus(index: Index) -> list[str]:
    try:
        from daybook.index import milvus

        is_server = milvus.using(
            index, index.catalog.get("model"), 0, lambda shadow: shadow.purge()
        )
    except (ImportError, DaybookError) as error:
        return [f"Milvus keeps it until the next search reaches the server: {explain(error)}"]
    return [
        "the Milvus server has deleted it, and frees the bytes at its next compaction"
    ] * is_server
