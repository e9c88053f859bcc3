"""The end of `setup`: capture a sample turn through the real launcher and hooks, and recall it."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from daybook import hosts
from daybook.common import paths
from daybook.errors import DaybookError

_PROMPT = "Why is the cart total wrong?"
_REPLY = "total() added 1 to every sum. Fixed; the test passes."
_QUERY = "what broke the cart total?"


def run() -> str:
    """The search that found the sample, for the user to see."""
    with tempfile.TemporaryDirectory(prefix="daybook-check-") as name:
        project = Path(name).resolve()
        _capture(project)
        found = _daybook(project, "search", _QUERY)
    if _REPLY not in found:
        raise DaybookError(f"the self-check could not recall its turn: {found}")
    return f'$ daybook search "{_QUERY}"\n{found}'


def _capture(project: Path) -> None:
    """Send the sample turn to the hooks."""
    turn = {"session_id": "self-check", "prompt_id": "1", "cwd": str(project)}
    asked = json.dumps(turn | {"prompt": _PROMPT})
    answered = json.dumps(turn | {"last_assistant_message": _REPLY})
    output = _daybook(project, "hook", "user_prompt", given=asked)
    output += _daybook(project, "hook", "stop", given=answered)
    if not any(project.glob("store/memory/*.md")):
        status = _daybook(project, "status")
        raise DaybookError(f"the self-check captured nothing. {output}{status}")


def _daybook(project: Path, *arguments: str, given: str = "") -> str:
    done = subprocess.run(
        [str(paths.launcher()), *arguments],
        input=given,
        capture_output=True,
        encoding="utf-8",
        env=_environment(project),
        cwd=project,
    )
    return done.stderr + done.stdout


def _environment(project: Path) -> dict[str, str]:
    """Keeps the sample from the user's own store, server and model quota."""
    return os.environ | {
        hosts.get(hosts.DEFAULT).launch_variable: str(project),
        "DAYBOOK_DIR": str(project / "store"),
        "DAYBOOK_DISABLE": "",
        "DAYBOOK_ENABLED": "true",
        "DAYBOOK_SUMMARY_ENABLED": "false",
        "DAYBOOK_MILVUS_URI": "none",
        "XDG_DATA_HOME": str(project / "data"),
    }
