"""The part of the user's data folder that belongs to one project's folder.

It holds the backups, and outside git the store too. Nothing in the project points to it, so it is
named by the folder's path and inode, and either one finds it again when the other has changed.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from daybook.common import files, paths, records
from daybook.store import layout

BACKUPS = "backups"
_ABOUT = "folder.json"


def _parent() -> Path:
    return paths.data_dir() / "folders"


def _names() -> list[str]:
    try:
        return os.listdir(_parent())
    except OSError:
        return []


def _path_key(folder: Path) -> str:
    return hashlib.sha256(os.fsencode(folder)).hexdigest()[:16] + "-"


def _due_name(folder: Path) -> str:
    return f"{_path_key(folder)}{folder.stat().st_ino if folder.exists() else 0}"


def _birth(folder: Path) -> str:
    """When it was made: a deleted folder's inode goes to the next new one. Empty if unknown."""
    if known := getattr(folder.stat(), "st_birthtime", 0):
        return str(known)
    import subprocess  # Python cannot ask Linux, and this is needed only when a folder is new to us

    with suppress(OSError):
        done = subprocess.run(["stat", "-c", "%.9W", folder], capture_output=True, text=True)
        if done.stdout.strip("0.,?\n"):
            return done.stdout.strip().replace(",", ".")
    return ""


def _is_of(name: str, folder: Path) -> bool:
    """Whether it was made for this very folder, whatever that was called."""
    if not folder.is_dir() or not name.endswith(f"-{folder.stat().st_ino}"):
        return False
    born = records.read_table(_parent() / name / _ABOUT).get("born")
    return bool(born) and born == _birth(folder)


def _has_made_way(name: str, folder: Path) -> bool:
    """As after `mv shop shop-old; mkdir shop`."""
    with suppress(OSError):
        return any(_is_of(name, sibling) for sibling in folder.parent.iterdir())
    return False


def find(folder: Path) -> Path:
    """Where it is, or else where it will be made."""
    names, due = _names(), _due_name(folder)
    if due in names:
        return _parent() / due
    inode, path = due[due.index("-") :], _path_key(folder)
    renamed = (name for name in names if name.endswith(inode) and _is_of(name, folder))
    remade = (name for name in names if name.startswith(path) and not _has_made_way(name, folder))
    return _parent() / (next(renamed, "") or next(remade, due))


def is_misnamed(found: Path, folder: Path) -> bool:
    return found.name != _due_name(folder)


def claim(folder: Path) -> None:
    """Make it, or give it the name and the description that the folder has now."""
    found, due = find(folder), _parent() / _due_name(folder)
    if found != due:
        with suppress(FileNotFoundError):  # another process was quicker
            found.rename(due)
    about = {"folder": str(folder), "born": _birth(folder)}
    before = records.read_table(due / _ABOUT)
    if about["born"] and before.get("born") not in (None, "", about["born"]):
        _retire_store(due)
    if before != about:
        files.write(_parent() / layout.IGNORES, b"*\n", sync=False)  # home may be a repository
        records.write_table(due / _ABOUT, about)


def _retire_store(found: Path) -> None:
    """A new folder has a deleted one's path. That one's memory is a backup now, and is not told."""
    import shutil  # slow to import, and seldom needed

    store = found / layout.STORE
    if store.is_dir():
        shutil.rmtree(store / layout.INDEX, ignore_errors=True)
        files.make_dirs(found / BACKUPS)
        store.rename(found / BACKUPS / f"retired{store.stat().st_ino}")


def is_claimed(found: Path) -> bool:
    return (found / _ABOUT).exists()


def left_by(folder: Path) -> list[Path]:
    """Those of a folder that is gone, as after a move to another disk."""
    if folder.exists():
        return []
    path = _path_key(folder)
    return [_parent() / name for name in _names() if name.startswith(path)]
