"""Opening what a release left in a user's home folder, and comparing answers with its own."""

import hashlib
import json
import os
import shlex
import sys
import tarfile
from datetime import datetime
from functools import cache
from pathlib import Path

SAMPLE = Path(__file__).parent.parent / "samples/release-0a6c66e"
FORMAT_2 = SAMPLE.with_name("release-7bec248")
OLD_HOME = "/tmp/dev"
OLD_CHECKOUT = "/tmp/daybook-0a6c66e"
DATA = ".local/share/daybook"
ENCODINGS = ("utf-16", "utf-16-le", "utf-16-be", "cp1252")
RECORDED_AT = {SAMPLE: datetime(2026, 12, 25, 12), FORMAT_2: datetime(2027, 1, 1)}


def recorded(name, sample=SAMPLE):
    return json.loads((sample / f"{name}.json").read_text(encoding="utf-8"))


def unpack(home, checkout, sample=SAMPLE, only=""):
    """Make `home` as it would be had the user upgraded in place. No store's bytes change."""
    _extract(home, sample, only)
    moves = {
        f"{OLD_CHECKOUT}/env/bin/python": sys.executable,
        OLD_CHECKOUT: str(checkout),
        OLD_HOME: str(home),
    }
    for folder in (".claude", ".codex", ".config", ".local", ".openclaw"):
        for path in (home / folder).rglob("*"):
            if path.is_file() and path.suffix not in (".db", ".sqlite"):
                _rewrite(path, moves)
    for record in home.glob(f"{DATA}/installed.json"):
        _rehash_installed_files(record)
    _move_session_state(home)
    for note in home.glob("**/*.md"):  # a note that names no day has the day it was saved
        os.utime(note, (RECORDED_AT[sample].timestamp(),) * 2)


@cache
def _members(sample):
    with tarfile.open(sample / "home.tar.xz") as archive:
        return [(item, item.isfile() and archive.extractfile(item).read()) for item in archive]


def _extract(home, sample, only):
    """Several times quicker than `extractall`, and the files are new: old session state expires."""
    os.makedirs(home, exist_ok=True)
    for item, data in _members(sample):
        if not item.name.startswith(only):
            continue
        path = f"{home}/{item.name}"
        if item.isdir():
            os.mkdir(path, item.mode)
        elif item.islnk():
            os.link(f"{home}/{item.linkname}", path)
        else:
            with open(os.open(path, os.O_WRONLY | os.O_CREAT, item.mode), "wb") as file:
                file.write(data)


def _rewrite(path, moves):
    before = data = path.read_bytes()
    for old, new in moves.items():
        data = data.replace(old.encode(), new.encode())
    if data != before:
        path.write_bytes(data)


def _rehash_installed_files(path):
    """`setup` knows its files by their hashes, and some of them name the home folder."""
    records = json.loads(path.read_bytes())
    for record in records.values():
        for name in record["files"]:
            record["files"][name] = hashlib.sha256(Path(name).read_bytes()).hexdigest()
    path.write_text(json.dumps(records, indent=1))


def _move_session_state(home):
    def folder(store):
        return home / DATA / "projects" / hashlib.sha256(str(store).encode()).hexdigest()[:16]

    for store in [project / ".memsearch" for project in home.iterdir()]:
        old = folder(OLD_HOME / store.relative_to(home))
        if old.exists():
            old.rename(folder(store))


def words(command, names):
    """A recorded command line, with each {name} filled in."""
    return [word.format(**names) for word in shlex.split(command)]


def fields(value, path=""):
    """Every field of a JSON value with its type, as in `.turns[].id: str`."""
    found = {f"{path}: {type(value).__name__}"}
    if isinstance(value, dict):
        for key, item in value.items():
            found |= fields(item, f"{path}.{key.replace(str(Path.home()), '~')}")
    if isinstance(value, list):
        for item in value:
            found |= fields(item, f"{path}[]")
    return found


def known_part(new, old):
    """`new` less the fields that `old` lacks, since a later release may add some."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {key: known_part(new[key], old[key]) for key in old if key in new}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return [known_part(*pair) for pair in zip(new, old, strict=True)]
    return new
