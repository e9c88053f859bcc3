"""The end of `setup`: capture a sample turn through the real launcher and hooks, and recall it."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from daybook.common import paths
from daybook.errors import DaybookError

_PROMPT = "Why is the cart total wrong?"
_REPLY = "total() added 1 to every sum. Fixed; the test passes."


def run() -> str:
    with tempfile.TemporaryDirectory(prefix="daybook-check-") as name:
        project = Path(name).resolve()
        # The sample must not reach the user's own store, server or model quota.
        env = os.environ | {
            "CLAUDE_PROJECT_DIR": str(project),
            "DAYBOOK_DIR": str(project / ".memsearch"),
        }
        env |= {
            "DAYBOOK_DISABLE": "",
            "DAYBOOK_ENABLED": "true",
            "DAYBOOK_SUMMARY_ENABLED": "false",
        }
        env |= {"DAYBOOK_MILVUS_URI": "none", "XDG_DATA_HOME": str(project / "data")}

        def daybook(*arguments: str, payload: dict[str, str] | None = None) -> str:
            command, given = [str(paths.launcher()), *arguments], json.dumps(payload)
            done = subprocess.run(
                command, input=given, capture_output=True, encoding="utf-8", env=env, cwd=project
            )
            return done.stderr + done.stdout

        turn = {"session_id": "self-check", "prompt_id": "1", "cwd": str(project)}
        output = daybook("hook", "user_prompt", payload=turn | {"prompt": _PROMPT})
        output += daybook("hook", "stop", payload=turn | {"last_assistant_message": _REPLY})
        journals = list(project.glob(".memsearch/memory/*.md"))
        if not journals:
            raise DaybookError(f"the self-check captured nothing. {output}{daybook('status')}")
        found = daybook("search", "what broke the cart total?")
        if _REPLY not in found:
            raise DaybookError(f"the self-check could not recall its turn: {found}")
        return f'{journals[0].read_text(encoding="utf-8")}\n$ daybook search "what broke the cart total?"\n{found}'
