"""The settings that daybook gives Gemini CLI: for the user's conversations, and for its own."""

import json
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from daybook.common import files, records
from daybook.hosts import verbs, wiring
from daybook.hosts.gemini import storage

_TIMEOUT = 30_000  # milliseconds
_HOOKS = (  # the host's event, our hook, and the tools that it is for
    ("SessionStart", "session_start", ""),
    ("BeforeAgent", "user_prompt", ""),
    ("AfterAgent", "stop", ""),
    ("SessionEnd", "session_end", ""),
    ("AfterTool", "tool", "^(run_shell_command|replace|write_file)$"),
    ("BeforeTool", "session_start", "^invoke_agent$"),
)
_HOOK_NAME = "daybook"
# Above the host's own rules, whatever the number. Among the user's, ours ask first and allow last.
_ALLOWING, _ASKING = 0, 999
_TRUST = "Gemini CLI runs hooks only in folders that you have trusted"
_NO_POLICY = (
    "and it takes no approvals from one project, so it will ask before each daybook command"
)
_QUIET = {
    "hooksConfig": {"enabled": False},
    "skills": {"enabled": False},
    "tools": {"core": []},
    "context": {"includeDirectoryTree": False},
}
_FOR_A_CALL = ("security", "privacy", "telemetry", "general", "billing", "modelConfigs")
_LOGIN = (
    ".env",
    ".gemini/.env",
    ".gemini/oauth_creds.json",
    ".gemini/google_accounts.json",
    ".gemini/gemini-credentials.json",
    ".gemini/installation_id",
)
_SYSTEM_PROMPT = b"Follow the instructions at the start of the user's message.\n"


def plan(host: str, project: Path | None) -> wiring.Plan:
    home = project / ".gemini" if project else storage.home()
    written = wiring.skills(home / "skills", powershell=wiring.ON_WINDOWS)
    if not project:
        # Not the setting tools.allowed: one command in it makes the host deny all the others.
        written[home / "policies/daybook.toml"] = _policy()
    hooks = tuple(_entry(host, *hook) for hook in _HOOKS)
    advice = f"{_TRUST}, {_NO_POLICY}" if project else _TRUST
    return wiring.Plan(written, home / "settings.json", hooks, advice=advice, json5=True)


def _entry(host: str, event: str, hook: str, tools: str) -> wiring.Change:
    command = wiring.hook_command(hook, host, powershell=wiring.ON_WINDOWS)
    handler = {"type": "command", "name": _HOOK_NAME, "command": command, "timeout": _TIMEOUT}
    matcher = {"matcher": tools} if tools else {}
    return wiring.Change(("hooks", event), {**matcher, "hooks": [handler]})


def _policy() -> str:
    rules = (
        _rule(_commands(verbs.UNASKED), "allow", _ALLOWING),
        _rule(_skill("memory-recall"), "allow", _ALLOWING),
        _rule(_commands(verbs.GATED), "ask_user", _ASKING),
    )
    return "\n".join(rules)


def asking_before(skill: str) -> dict[Path, str]:
    """The host takes no policy from a project, so this holds for the name in all of them."""
    path = storage.home() / f"policies/daybook-skill-{skill}.toml"
    return {path: _rule(_skill(skill), "ask_user", _ASKING)}


def _skill(name: str) -> dict[str, object]:
    return {"toolName": "activate_skill", "argsPattern": f'"name":"{name}"'}


def _commands(listed: tuple[str, ...]) -> dict[str, object]:
    spellings = ("daybook", wiring.quoted_launcher())
    prefixes = [f"{spelling} {verb}" for spelling in spellings for verb in listed]
    return {"toolName": "run_shell_command", "commandPrefix": prefixes}


def _rule(condition: Mapping[str, object], decision: str, priority: int) -> str:
    """JSON's strings, numbers and lists are TOML's too."""
    fields = {**condition, "decision": decision, "priority": priority}
    lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items())
    return "".join(["[[rule]]\n", *lines])


def problems(settings_files: list[Path], project: Path) -> list[str]:
    """The project's settings count too: that is where `/hooks disable` writes."""
    if storage.distrusts(project):
        return ["Gemini CLI distrusts this folder, so it runs no hook. Type `/permissions trust`"]
    off: list[str] = []
    for path in settings_files:  # the last to say whether hooks are on decides
        settings = wiring.parse_settings(path, files.read(path).text, json5=True)
        hooks = records.table(settings.get("hooksConfig"))
        if _HOOK_NAME in records.strings(hooks.get("disabled")):
            return [f"Gemini CLI skips our hooks. Type `/hooks enable {_HOOK_NAME}` in it"]
        if hooks.get("enabled") is False:
            off = [f"Gemini CLI's hooks are turned off. Remove hooksConfig.enabled from {path}"]
        elif hooks.get("enabled"):
            off = []
    return off


@contextmanager
def model_folder() -> Iterator[str]:
    """A home for this one call, with only the login.

    In the user's own, the host would save the conversation, and would send their GEMINI.md.
    """
    home = storage.home()
    path = home / "settings.json"
    chosen = wiring.parse_settings(path, files.read(path).text, json5=True)
    settings = {key: chosen[key] for key in _FOR_A_CALL if key in chosen} | _QUIET
    with tempfile.TemporaryDirectory() as folder:
        for name in (name for name in _LOGIN if (home.parent / name).is_file()):
            files.copy(home.parent / name, Path(folder, name), sync=False)
        files.write(Path(folder, ".gemini/settings.json"), json.dumps(settings).encode())
        files.write(Path(folder, ".gemini/system.md"), _SYSTEM_PROMPT)
        yield folder
