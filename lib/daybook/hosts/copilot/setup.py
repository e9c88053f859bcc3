"""The settings that daybook gives Copilot CLI: for the user's conversations, and for its own."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from daybook.common import calls, files, records
from daybook.hosts import comments, wiring

_SHELLS = "Bash|PowerShell"  # under these events' names, it gives its tools Claude Code's names
_MATCHERS = {calls.BEFORE: "Edit|Write", calls.AFTER: _SHELLS}
_TRUST = "Copilot CLI runs a project's hooks only once you have trusted its folder"
_FOR_A_CALL = ("model", "autoUpdate", "autoUpdatesChannel")
_PROJECT_SETTINGS = (".github/copilot/settings*.json", ".claude/settings*.json")


def plan(host: str, home: Path, project: Path | None) -> wiring.Plan:
    folder = project / ".github" if project else home
    powershell = wiring.ON_WINDOWS
    entries = wiring.command_hooks(host, powershell=powershell)
    entries += wiring.timely_hooks(host, _MATCHERS, powershell=powershell)
    hooks = {keys[-1]: [group] for keys, group in entries}
    command = wiring.hook_command("approve", host, powershell=powershell)
    approval = {"matcher": _SHELLS, "hooks": [{"type": "command", "command": command}]}
    hooks[calls.BEFORE].append(approval)
    text = json.dumps({"version": 1, "hooks": hooks}, indent=2, ensure_ascii=False)
    written = wiring.skills(folder / "skills", powershell=powershell)
    written[folder / "hooks/daybook.json"] = f"{text}\n"
    return wiring.Plan(written, advice=_TRUST if project else "")


def _settings(path: Path) -> dict[str, object]:
    """The host allows comments, and passes over a file that is not JSON otherwise."""
    return records.table(comments.without(files.read(path).text))


def has_plugin(home: Path) -> bool:
    plugins = records.table(_settings(home / "settings.json").get("enabledPlugins"))
    return any(name.startswith("daybook@") and on for name, on in plugins.items())


def problems(home: Path, project: Path) -> list[str]:
    local = (path for pattern in _PROJECT_SETTINGS for path in sorted(project.glob(pattern)))
    return [
        f"Copilot CLI's hooks are turned off. Remove disableAllHooks from {path}"
        for path in (home / "settings.json", *local)
        if _settings(path).get("disableAllHooks")
    ]


@contextmanager
def model_folder(home: Path) -> Iterator[str]:
    """With a home for this one call, since the host saves every conversation in its home."""
    with tempfile.TemporaryDirectory() as folder:
        state, chosen = _settings(home / "config.json"), _settings(home / "settings.json")
        # It says who has logged in, and names the plugins too, which may start servers.
        login = {key: value for key, value in state.items() if "plugin" not in key.lower()}
        quiet = {key: chosen[key] for key in _FOR_A_CALL if key in chosen}
        quiet["disableAllHooks"] = True
        files.write(Path(folder, "home/config.json"), json.dumps(login).encode())
        files.write(Path(folder, "home/settings.json"), json.dumps(quiet).encode())
        yield folder
