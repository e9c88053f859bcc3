"""Running one completion: through a host's own command line, with its hooks and tools off, or through an endpoint."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress

from daybook.common.text import cut, one_line
from daybook.llm import GUARD, LlmError
from daybook.llm.endpoint import Server
from daybook.store.settings import Settings

# With one of these set, a host bills the key and not the user's subscription.
_KEYS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY", "CODEX_API_KEY")


def _call(
    provider: str, model: str, instructions: str, material: str
) -> tuple[list[str], str, dict[str, str]]:
    """The command, its input and its variables."""
    choice = ["--model", model] if model else []
    both = f"{instructions}\n\n{material}"
    if provider == "claude-code":
        command = [
            "claude",
            "-p",
            "--safe-mode",
            "--no-session-persistence",
            "--model",
            model or "haiku",
        ]
        return [*command, "--tools", "", "--system-prompt", instructions], material, {}
    if provider == "codex":
        command = [
            "codex",
            "exec",
            "--ephemeral",
            "--disable",
            "hooks",
            "--skip-git-repo-check",
            "-s",
            "read-only",
        ]
        return [*command, *choice, "-"], both, {}
    if provider == "opencode":
        agent = {"mode": "primary", "prompt": instructions, "permission": {"*": "deny"}}
        settings = json.dumps({"snapshot": False, "agent": {"daybook": agent}})
        command = ["opencode", "run", "--pure", "--agent", "daybook", "--title", "daybook", *choice]
        return command, material, {"OPENCODE_DB": ":memory:", "OPENCODE_CONFIG_CONTENT": settings}
    # OpenClaw takes its prompt only as an argument, and systems limit an argument's length.
    return (
        ["openclaw", "infer", "model", "run", "--local", *choice, "--prompt", cut(both, 30_000)],
        "",
        {},
    )


def complete(settings: Settings, instructions: str, material: str) -> str:
    provider, timeout = settings.llm.provider, settings.llm.timeout
    if provider == "openai":
        if not settings.llm.model:
            raise LlmError("llm.model is not set. Name the model that the endpoint should use")
        with Server(settings, "llm", timeout, retries=0).client(LlmError) as client:
            answer = client.chat.completions.create(
                model=settings.llm.model,
                messages=[
                    {"role": "system", "content": instructions},
                    {"role": "user", "content": material},
                ],
            )
            return answer.choices[0].message.content or ""

    command, text, variables = _call(provider, settings.llm.model, instructions, material)
    program = shutil.which(command[0])
    if not program:
        raise LlmError(f"`{command[0]}` is not on PATH. Install it, or change llm.provider")
    hidden = ("CLAUDECODE", *(_KEYS if settings.llm.billing == "login" else ()))
    env = (
        {key: value for key, value in os.environ.items() if key not in hidden}
        | variables
        | {GUARD: "1"}
    )
    # An empty folder, so that no project's own host settings apply.
    with tempfile.TemporaryDirectory() as folder:
        pipe = subprocess.PIPE
        child = subprocess.Popen(
            [program, *command[1:]],
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            env=env,
            cwd=folder,
            start_new_session=True,
        )
        try:
            output, errors = child.communicate(text.encode(), timeout)
        except subprocess.TimeoutExpired:
            raise LlmError(
                f"{command[0]} gave no answer in {timeout:g} s. Try again, or raise llm.timeout"
            ) from None
        finally:
            if sys.platform != "win32":
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(child.pid, signal.SIGKILL)
            child.kill()
            child.wait()
    if child.returncode:
        reason = one_line((output or errors).decode(errors="replace")[-400:], 200)
        raise LlmError(f"{command[0]} exited with {child.returncode}: {reason}")
    return output.decode(errors="replace")
