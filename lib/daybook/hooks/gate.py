"""Ends a tool hook that has nothing to say, before the rest of daybook is imported.

Hosts run that hook at every edit and after commands, and it seldom has anything to say. Opening a
store would take three times as long as all of this, so the gate decides from three small files,
which hold only hashes and paths:

- a signpost, from the folder in which the hook runs to its store's sieve;
- the sieve, with a key for each error and each file name that the journals have a word on;
- the keys that were looked up in this conversation already.

It only rules out. Whatever is missing, stale or in doubt goes on to the whole hook, which writes
these files. Not even `typing` or `pathlib` may be imported here.
"""

import json
import os
from zlib import crc32

from daybook.common import calls
from daybook.shell import error_lines

VERSION = 2  # raise it when the keys change
LOOKED_UP = "looked-up"
_ENVIRONMENT = ("DAYBOOK_", "MEMSEARCH_DIR", "XDG_CONFIG_HOME")
_LAUNCH_FOLDER = "_PROJECT_DIR"  # how the name of a host's variable for it ends


def key(text: str) -> str:
    return f"{crc32(text.encode(errors='replace')):08x}"


def file_key(path: str) -> str:
    """By the name alone, since people seldom write a whole path."""
    return key(path.replace("\\", "/").rpartition("/")[2].lower())


def error_key(sign: error_lines.Sign) -> str:
    return key(error_lines.opening(sign))


def file_mark(call: calls.Call, path: str) -> str:
    return key(os.path.normpath(os.path.join(call.cwd, path)))


def error_mark(sign: error_lines.Sign) -> str:
    return key(" ".join(sign))


def cues(call: calls.Call) -> dict[str, str]:
    """For each file or error of a call, the key that marks it as looked up, and its sieve key."""
    files = {file_mark(call, path): file_key(path) for path in call.files}
    errors = {error_mark(sign): error_key(sign) for sign in error_lines.in_output(call.output)}
    return files | errors


def stamp(path: str) -> str:
    """A folder's changes when a file in it is added or replaced."""
    try:
        info = os.stat(path)
    except OSError:
        return ""
    return f"{info.st_ino}:{info.st_size}:{info.st_mtime_ns}"


def signposts() -> str:
    data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    return os.path.join(data, "daybook", "projects", "signposts")


def _origin(cwd: str) -> str:
    """All that decides which store a hook finds, and with which settings."""
    names = (n for n in os.environ if n.startswith(_ENVIRONMENT) or n.endswith(_LAUNCH_FOLDER))
    return repr([cwd or os.getcwd(), *sorted((name, os.environ[name]) for name in names)])


def signpost_file(cwd: str) -> str:
    origin = _origin(cwd)
    return os.path.join(signposts(), key(origin) + key(origin[::-1]))


def looked_up_file(user_state_dir: str, session: str, agent: str = "") -> str:
    """A subagent has a context of its own."""
    return os.path.join(user_state_dir, LOOKED_UP, key(session) + key(agent))


def sieve_file(user_state_dir: str) -> str:
    return os.path.join(user_state_dir, "sieve")


def read(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return file.read().decode(errors="replace")
    except OSError:
        return ""


def head(stamps: dict[str, str]) -> str:
    """The first line of a signpost or a sieve: the state of the files from which it was made."""
    return json.dumps([VERSION, stamps])


def _if_fresh(path: str) -> str | None:
    first, _, rest = read(path).partition("\n")
    version, stamps = json.loads(first)
    if version == VERSION and stamps and all(stamp(name) == stamps[name] for name in stamps):
        return rest
    return None


def rules_out(payload: bytes) -> bool:
    try:
        return _rules_out(calls.Call(json.loads(payload)))
    except (ValueError, TypeError, AttributeError, LookupError, OSError, RecursionError):
        return False


def _rules_out(call: calls.Call) -> bool:
    if call.event not in (calls.BEFORE, calls.AFTER, calls.FAILURE) or call.opens_an_entry:
        return False
    wanted = cues(call)
    if not wanted:
        return True
    user_state_dir = json.loads(_if_fresh(signpost_file(call.cwd)) or "")
    if not user_state_dir:  # nothing may be injected in this project
        return True
    looked_up = read(looked_up_file(user_state_dir, call.session, call.agent))
    new = [wanted[mark] for mark in wanted if mark not in looked_up]
    if not new:
        return True
    sieve = _if_fresh(sieve_file(user_state_dir))
    return sieve is not None and not any(each in sieve for each in new)
