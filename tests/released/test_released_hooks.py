"""The hooks of commit 0a6c66e: how hosts start them, and what they answer."""

import json
import os
import shlex
import sys
from pathlib import Path

import pytest
from helpers import ROOT, Project
from release import DATA, recorded

from daybook import Memory

NAMES = recorded("stores")["names"]
EVENTS = {
    "SessionStart": "session_start",
    "UserPromptSubmit": "user_prompt",
    "Stop": "stop",
    "SessionEnd": "session_end",
}
READ_ONLY = ("search", "expand", "transcript", "wake-up", "status", "list")
GATED = ("skills install", "notes accept", "forget", "trust")
LAUNCHER = shlex.join(["sh", str(ROOT / "bin/daybook")])


def shell(project, command, payload, **env):
    path = f"{Path(sys.executable).parent}:{os.defpath}"
    done = project.process(["sh", "-c", command], json.dumps(payload), PATH=path, **env)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout or "{}")


def converse(project, command, **env):
    """One turn with no transcript. `command` has a {} for the hook's name. Returns its entry."""
    turn = {"session_id": "s1", "prompt_id": "1", "turn_id": "1", "cwd": str(project.path)}
    shell(project, command.format("user_prompt"), turn | {"prompt": "Add a narwhal"}, **env)
    shell(project, command.format("stop"), turn | {"last_assistant_message": "Added."}, **env)
    return only_entry(project, "narwhal")


def only_entry(project, word):
    memory = Memory(project.path)
    (hit,) = [hit for hit in memory.search(word) if word in hit.content]
    return memory.expand(hit.id)


def test_each_hook_script_runs_alone_and_answers_in_the_hosts_form(shop):
    chat = shop.chat()
    start = chat.fire("session_start", source="startup")
    assert start["systemMessage"].startswith("daybook: ")
    assert start["hookSpecificOutput"]["hookEventName"] == "SessionStart"
    assert "Prices are in cents." in start["hookSpecificOutput"]["additionalContext"]
    Memory(shop.path).index()
    answer = chat.fire("user_prompt", prompt="Why did total() add a quokka to every sum?")
    assert answer["hookSpecificOutput"]["hookEventName"] == "UserPromptSubmit"
    assert NAMES["turn"] in answer["hookSpecificOutput"]["additionalContext"]
    assert chat.ask("Add a narwhal").stop("Added.") == {}
    assert chat.ask("Add a pangolin").fire("session_end") == {}
    for word in ("narwhal", "pangolin"):
        assert only_entry(shop, word)["session"] == chat.session


@pytest.mark.parametrize("name", EVENTS.values())
def test_a_hook_given_nonsense_says_nothing_and_exits_0(home, name):
    assert Project(home / "new").hook(name, "not JSON", "--no-such-flag") == {}


@pytest.mark.parametrize(
    ("flags", "env", "host"),
    [
        ("", {}, "claude-code"),
        ("--host claude-code", {}, "claude-code"),
        ("--host=codex", {}, "codex"),
        ("--plugin", {}, "claude-code"),
        ("--plugin", {"PLUGIN_ROOT": str(ROOT)}, "codex"),
    ],
)
def test_the_launcher_captures_for_the_host_that_its_flags_name(home, flags, env, host):
    entry = converse(Project(home / "new"), f"{LAUNCHER} hook {{}} {flags}", **env)
    assert entry["host"] == host
    assert {"- User: Add a narwhal", "- Agent: Added."} <= set(entry["content"].splitlines())


@pytest.mark.parametrize("host", ["opencode", "openclaw"])
def test_the_payloads_of_the_installed_js_plugins_are_captured(old_home, host):
    project = Project(old_home / "new")
    entries = recorded("stores")["projects"]["shop"]["entries"].values()
    old = next(entry for entry in entries if entry["host"] == host)
    payload = {"sessionID": old["session"], "directory": str(project.path)}
    if host == "openclaw":
        payload = json.loads((ROOT / "tests/samples/openclaw-agent-end.json").read_text())
        payload["ctx"]["workspaceDir"] = str(project.path)
    assert shell(project, f"{LAUNCHER} hook stop --host {host}", payload) == {}
    assert Memory(project.path).search("cart test")[0].host == host


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_the_launcher_that_the_old_setup_installed_still_captures(shop, old_home, host):
    launcher = shlex.quote(str(old_home / DATA / "bin/daybook"))
    assert converse(shop, f"{launcher} hook {{}} --host {host}")["host"] == host


@pytest.mark.parametrize(
    ("command", "decision"),
    [
        *((f"daybook {verb} 'a b'", "allow") for verb in READ_ONLY),
        *((f"daybook {verb} x", "ask") for verb in GATED),
        ("daybook search x; echo more", None),
    ],
)
def test_the_approve_hook(home, command, decision):
    payload = {"tool_name": "Bash", "tool_input": {"command": command}}
    answer = shell(Project(home / "new"), f"{LAUNCHER} hook approve --plugin", payload)
    if decision is None:
        assert answer == {}
        return
    output = answer["hookSpecificOutput"]
    assert (output["hookEventName"], output["permissionDecision"]) == ("PreToolUse", decision)
    assert isinstance(output["permissionDecisionReason"], str)


def test_the_plugins_hook_commands_are_unchanged():
    hooks = json.loads((ROOT / "hooks/hooks.json").read_text())["hooks"]
    for event, name in (EVENTS | {"PreToolUse": "approve"}).items():
        command = f'sh "${{CLAUDE_PLUGIN_ROOT}}/bin/daybook" hook {name} --plugin || exit 0'
        assert command in [hook["command"] for group in hooks[event] for hook in group["hooks"]]


@pytest.mark.parametrize("scope", ["user", "project"])
def test_setup_writes_the_same_hook_entries(project, home, scope):
    """Codex asks for trust again when any part of an entry changes."""
    base, claude, flags = home, ".claude/settings.json", ()
    if scope == "project":
        base, claude, flags = project.path, ".claude/settings.local.json", ("--project", ".")
    project.run("setup", "--host", "claude-code", "--host", "codex", *flags)
    launcher = shlex.quote(str(home / DATA / "bin/daybook"))
    for host, file in (("claude-code", claude), ("codex", ".codex/hooks.json")):
        hooks = json.loads((base / file).read_text())["hooks"]
        for event, name in EVENTS.items():
            command = f"{launcher} hook {name} --host {host} || exit 0"
            timeout = 3 if (host, name) == ("codex", "session_end") else 30
            entry = {"hooks": [{"type": "command", "command": command, "timeout": timeout}]}
            assert hooks[event][0] == entry
    rules = json.loads((base / claude).read_text())["permissions"]
    assert set(rules["allow"]) >= {f"Bash(daybook {verb} *)" for verb in READ_ONLY}
    assert set(rules["ask"]) >= {f"Bash(daybook {verb} *)" for verb in GATED}
