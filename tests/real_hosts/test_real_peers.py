"""What daybook assumes of PowerShell and Ollama, against the real programs."""

import json
import os
import signal
import subprocess
import urllib.request
from contextlib import suppress

import openai
import pytest
import tiny_model
from helpers import CACHE, free_port, wait_for

from daybook import hosts, llm
from daybook.common import paths
from daybook.hosts import wiring
from daybook.install import changes, plans, record
from daybook.vectors import embedders

pytestmark = pytest.mark.hosts
PEERS = CACHE / "peers/bin"

# PowerShell


@pytest.fixture
def launcher(home, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "Zoë O’Neil's $data `(x86)"))
    changes.apply(plans.command(), record.Installed(), [])
    return paths.launcher()


def in_powershell(project, command, given=""):
    """As Codex starts a hook where the session's shell is PowerShell."""
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    return project.process([PEERS / "pwsh", "-NoProfile", "-Command", command], given, **quiet)


def test_powershell_runs_codexs_hook_with_its_input(project, launcher, monkeypatch):
    monkeypatch.setattr(wiring, "ON_WINDOWS", True)
    plan = hosts.get("codex").plan(None)
    commands = {change.keys[1]: change.value["hooks"][0]["command"] for change in plan.append}
    turn = {"session_id": "s", "turn_id": "1", "cwd": str(project.path)}
    turn |= {"prompt": "Rename the żuraw job", "last_assistant_message": "Renamed."}
    given = json.dumps(turn, ensure_ascii=False)
    for event in ("UserPromptSubmit", "Stop"):
        done = in_powershell(project, commands[event], given)
        assert (done.returncode, done.stderr) == (0, "")
    assert "Rename the żuraw job" in project.bodies()[0]

    assert in_powershell(project, wiring.hook_command("stop", "codex")).returncode == 1  # for cmd
    launcher.unlink()
    assert in_powershell(project, commands["Stop"], given).returncode == 0


# Ollama


def answers(address):
    try:
        return bool(urllib.request.urlopen(address, timeout=1))
    except OSError:
        return False


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder, address = tmp_path_factory.mktemp("ollama"), f"http://127.0.0.1:{free_port()}"
    env = {"HOME": str(folder), "OLLAMA_HOST": address, "OLLAMA_NO_CLOUD": "1"}
    models = {
        "roomy": tiny_model.gguf(32_768),
        "cramped": tiny_model.gguf(2048),
        "embedder": tiny_model.gguf(256, embeds=True),
    }
    with subprocess.Popen([PEERS / "ollama", "serve"], env=env, start_new_session=True) as process:
        try:
            wait_for(lambda: answers(address))
            for name, weights in models.items():
                (folder / "model.gguf").write_bytes(weights)
                recipe = "FROM model.gguf\nPARAMETER temperature 0\nPARAMETER num_thread 1\n"
                (folder / "Modelfile").write_text(
                    f"{recipe}TEMPLATE {{{{.System}}}}{{{{.Prompt}}}}"
                )
                subprocess.run([PEERS / "ollama", "create", name], env=env, cwd=folder, check=True)
            yield f"{address}/v1"
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


@pytest.fixture
def store(project, server, monkeypatch):
    def using(model):
        for section in ("LLM", "EMBEDDING"):
            for key, value in (("PROVIDER", "openai"), ("MODEL", model), ("BASE_URL", server)):
                monkeypatch.setenv(f"DAYBOOK_{section}_{key}", value)
        return project.store

    return using


LONG = "It begins with a heron." + "x" * 4500


def test_ollama_cuts_a_long_prompt_unless_daybook_asks(server, store):
    def in_openais_way(text):
        with openai.OpenAI(base_url=server, api_key="none") as client:
            messages = [{"role": "user", "content": text}]
            answer = client.chat.completions.create(model="roomy", messages=messages)
        return answer.choices[0].message.content

    assert in_openais_way(LONG[:100]) == "<answer>heron</answer>"
    assert in_openais_way(LONG) == "<answer>none</answer>"
    assert llm.ask(store("roomy"), "summary", LONG) == "heron"


def test_a_prompt_too_long_for_ollamas_model_is_refused_by_name(store):
    with pytest.raises(llm.LlmError, match="does not fit in the 2,048 tokens of cramped"):
        llm.ask(store("cramped"), "summary", LONG)


def test_the_end_of_a_text_too_long_for_ollama_counts_in_its_vector(store):
    texts = ["no bird", "x" * 600 + "heron", "a heron"]
    vectors = embedders.load(store("embedder").settings).embed(texts)
    assert [bool(vector[tiny_model.SEEN]) for vector in vectors] == [False, True, True]
