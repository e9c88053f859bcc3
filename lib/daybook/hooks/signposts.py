"""The small files by which a quick hook finds its way without opening a store.

A signpost leads from a hook's folder, flags and variables to the index, and has the stamps of the
files from which that was worked out. It holds paths and settings, and nothing that was said.
"""

import json
import os

from daybook import __version__
from daybook.common import calls, stamps

LOOKED_UP = "looked-up"
_VARIABLES = ("DAYBOOK_", "MEMSEARCH_DIR", "XDG_CONFIG_HOME", "PATH")
_LAUNCH_FOLDER = "_PROJECT_DIR"  # how the name of a host's variable for it ends


class Signpost:
    """The defaults say that nothing is injected here."""

    def __init__(self, **fields: object) -> None:
        self.stamps: dict[str, str] = {}
        self.index = ""  # its file, if there is any memory
        self.state_dir = ""
        self.on_tools = False
        self.on_prompts = False
        self.instructions: list[str] | None = None  # their paths. None if no lesson is told
        self.branch = ""  # empty on the trunk
        self.command = ""
        self.worktree = ""
        self.loaded: list[str] = []  # the sources that are the host's own memory
        # How the host's own texts begin in a prompt. None if its payloads have a form of their own.
        self.openings: list[str] | None = None
        vars(self).update(fields)


def folder() -> str:
    data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    return os.path.join(data, "daybook", "projects", "signposts")


def name_of(cwd: str, flags: list[str]) -> str:
    """From all that decides which store a hook finds, with which settings and which code."""
    names = (n for n in os.environ if n.startswith(_VARIABLES) or n.endswith(_LAUNCH_FOLDER))
    variables = sorted((name, os.environ[name]) for name in names)
    return stamps.digest(repr([cwd or os.getcwd(), flags, variables, __version__]))


def text_of(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return file.read().decode(errors="replace")
    except OSError:
        return ""


def read(name: str) -> Signpost | None:
    """None if it is missing or stale."""
    found = Signpost(**json.loads(text_of(os.path.join(folder(), name)) or "{}"))
    return found if found.stamps and stamps.hold(found.stamps) else None


def cues(call: calls.Call) -> dict[str, list[str]]:
    """Each file, command or error of a call, and the keys by which the index knows it."""
    paths = (os.path.normpath(os.path.join(call.cwd, path)) for path in call.files)
    found = {path: calls.keys_of(path) for path in paths}
    if call.command:
        found[call.command] = calls.keys_of_command(call.command)
    if call.output:
        from daybook.shell import error_lines  # an edit does without it

        found |= {key: [key] for key in map(error_lines.key, error_lines.in_output(call.output))}
    return found


def looked_up_file(state_dir: str, session: str, agent: str = "") -> str:
    """A subagent has a context of its own."""
    return os.path.join(state_dir, LOOKED_UP, stamps.digest(f"{session}\n{agent}"))


def new_cues(state_dir: str, call: calls.Call) -> dict[str, list[str]]:
    """Those that this conversation has not looked up yet."""
    known = text_of(looked_up_file(state_dir, call.session, call.agent))
    return {cue: keys for cue, keys in cues(call).items() if stamps.digest(cue) not in known}
