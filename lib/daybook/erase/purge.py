"""Making what is derived from the store follow it, so that removed text leaves no byte there."""

import os
import re
import shutil
from pathlib import Path

from daybook.common import files
from daybook.errors import DaybookError, explain
from daybook.index import filing, refresh
from daybook.index.refresh import Index
from daybook.store import backup, layout
from daybook.store.store import Store

_OWN_LITE = "index/milvus.db"
_COLLECTION = "collection"  # in the catalog: the one to which entries were last sent
_DRAFT = r"\..+\.\d+(-[0-9a-f]+)?\.tmp"  # with the id of the process that wrote it
_LITE_PATIENCE = 30  # seconds


def drafts(store: Store) -> None:
    """Remove the files that a crash left half written. The caller holds the store's write lock."""
    for folder in (
        store.root,
        store.user_state_dir,
        *backup.every(store.project),
        *(each.root for each in store.shared),
    ):
        for parent, _, names in os.walk(folder):
            drafts = (name for name in names if name[0] == "." and re.fullmatch(_DRAFT, name))
            if os.path.basename(parent) != layout.INDEX:  # that has a lock of its own
                for name in drafts:
                    Path(parent, name).unlink(missing_ok=True)


def catalog(index: Index) -> bool:
    """False if the index's file cannot be written just now."""
    index.look_again()
    if not index.catalog.path:
        path = refresh.usable_path(index.store, [])
        return not (path and path.exists())
    filing.scrub(index.catalog.db)
    return True


def milvus(index: Index) -> list[str]:
    """Returns what remains."""
    uri = index.store.settings.milvus.uri
    if index.store.folder.has(_OWN_LITE):
        _remove_lite(index.store)
        index.write(lambda: index.catalog.db.put(_COLLECTION, ""))
    if uri and uri != "lite":
        return _purge_named(index)
    if not uri and index.catalog.db.get(_COLLECTION):
        return ["a Milvus that milvus.uri used to name may still have it"]
    return []


def _remove_lite(store: Store) -> None:
    """A deleted row stays in Lite's files. They are derived, and a search builds them again."""
    path = store.folder.path(_OWN_LITE)
    with files.lock(store.folder.path(f"{_OWN_LITE}.lock"), _LITE_PATIENCE):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def _purge_named(index: Index) -> list[str]:
    try:
        from daybook.vectors import milvus  # loads heavy packages

        is_server = milvus.using(index, index.catalog.model(), 0, lambda shadow: shadow.purge())
    except (ImportError, DaybookError) as error:
        return [f"Milvus keeps it until the next search reaches the server: {explain(error)}"]
    if is_server:
        return ["the Milvus server has deleted it, and frees the bytes at its next compaction"]
    return []
