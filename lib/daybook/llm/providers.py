"""Running one completion, through a host's own command line or through an endpoint."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

from daybook import hosts
from daybook.common.text import one_line
from daybook.hosts.host import Host, ModelCall
from daybook.llm import GUARD, LlmError
from daybook.llm.endpoint import Server
from daybook.store.settings import Llm

_QUOTED_ERROR = 200


def complete(settings: Llm, instructions: str, material: str) -> str:
    if settings.provider == "openai":
        return _through_endpoint(settings, instructions, material)
    host = hosts.get(settings.provider)
    return _run(host, host.model_call(settings.model, instructions, material), settings)


def _through_endpoint(settings: Llm, instructions: str, material: str) -> str:
    if not settings.model:
        raise LlmError("llm.model is not set. Name the model that the endpoint should use")
    server = Server(settings, settings.timeout, retries=0)
    with server.client(LlmError) as client:
        if ollama := server.ollama(client, settings.model):
            return ollama.complete(instructions, material)
        answer = client.chat.completions.create(
            model=settings.model,
            messages=[
                {"role": "system", "content": instructions},
                {"role": "user", "content": material},
            ],
        )
        return answer.choices[0].message.content or ""


def _environment(call: ModelCall, billing: str) -> dict[str, str]:
    hidden: set[str] = set()
    for host in hosts.every():  # one host can bill another's key
        hidden.update(host.session_variables)
        if billing == "login":
            hidden.update(host.key_variables)
    inherited = {name: value for name, value in os.environ.items() if name not in hidden}
    return {**inherited, **call.variables, GUARD: "1"}


def _run(host: Host, call: ModelCall, settings: Llm) -> str:
    name = host.program
    program = shutil.which(name)
    if not program:
        raise LlmError(f"`{name}` is not on PATH. Install it, or change llm.provider")
    with host.model_folder() as folder:
        child = subprocess.Popen(
            [program, *call.arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            env=_environment(call, settings.billing),
            cwd=folder,
            start_new_session=True,
        )
        try:
            output, errors = child.communicate(call.given, settings.timeout)
        except subprocess.TimeoutExpired:
            fix = "Try again, or raise llm.timeout"
            raise LlmError(f"{name} gave no answer in {settings.timeout:g} s. {fix}") from None
        finally:
            _end(child)
    if child.returncode:
        reason = one_line((output or errors)[-2 * _QUOTED_ERROR :], _QUOTED_ERROR)
        raise LlmError(f"{name} exited with {child.returncode}: {reason}")
    return output


def _end(child: "subprocess.Popen[str]") -> None:
    """With all that it started."""
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
    child.kill()
    child.wait()
