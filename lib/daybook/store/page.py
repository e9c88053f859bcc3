"""Where the page of `daybook view` lies, so that whoever removes text can remove the page too."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from daybook.errors import DaybookError
from daybook.store import layout
from daybook.store.store import Store

_FILE = "view.html"
_IN_STORE = f"{layout.INDEX}/{_FILE}"  # the backup keeps no copy of that folder


def places(store: Store) -> Iterator[Path]:
    """In the store, and for one that is missing or read-only, in the user's own folder."""
    if store.root.is_dir():
        with suppress(DaybookError):  # a link
            yield store.folder.path(_IN_STORE)
    yield store.user_state_dir / _FILE


def _unlink(path: Path) -> None:
    """Also what a crash left half written."""
    for file in (path, *path.parent.glob(f".{_FILE}.*.tmp")):
        if file.is_file():
            file.unlink(missing_ok=True)


def remove_own(store: Store) -> None:
    for path in places(store):
        _unlink(path)


def remove(store: Store) -> None:
    """Every page in the user's folder goes too: it has the global facts, or an earlier path."""
    remove_own(store)
    for path in store.user_state_dir.parent.glob(f"*/{_FILE}"):
        _unlink(path)
