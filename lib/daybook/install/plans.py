"""What each host needs in order to use daybook, for the whole user or for one project."""

import json
import os
import re
import shlex
import shutil
import sys
from pathlib import Path
from typing import Any

from daybook import hosts
from daybook.common import files, paths
from daybook.common.records import read_table, table
from daybook.errors import UsageError
from daybook.hosts.approval import GATED, READ_ONLY
from daybook.install import changes
from daybook.install.changes import Plan
from daybook.store import git

PROGRAMS = {
    "claude-code": "claude",
    "codex": "codex",
    "opencode": "opencode",
    "openclaw": "openclaw",
}
CODEX_TRUST = (
    'Codex skips hooks until you trust them: start `codex` and accept them at "Hooks need review"'
)
# Codex asks for trust again when any part of a hook's entry changes, so these stay as they are in every release.
_HOOKS = {
    "SessionStart": "session_start",
    "UserPromptSubmit": "user_prompt",
    "Stop": "stop",
    "SessionEnd": "session_end",
}


def present() -> list[str]:
    return [
        name
        for name, program in PROGRAMS.items()
        if shutil.which(program) or hosts.get(name).home().is_dir()
    ]


def _quoted_launcher() -> str:
    return (
        f'"{paths.launcher().as_posix()}"'
        if os.name == "nt"
        else shlex.quote(str(paths.launcher()))
    )


def command() -> Plan:
    """The launcher, and `daybook` on the user's PATH."""
    if os.name == "nt":
        text = f'@"{sys.executable}" "{paths.ROOT / "scripts/_boot.py"}" %*\r\n'
    else:
        text = (paths.ROOT / "bin/daybook").read_text(encoding="utf-8")
        values = f"root={shlex.quote(str(paths.ROOT))}\npython={shlex.quote(sys.executable)}\n"
        text = re.sub(r"(?m)^root=.*\npython=.*\n", lambda _: values, text)
    short = Path.home() / ".local/bin" / paths.launcher().name
    on_path = str(short.parent) in os.get_exec_path() or shutil.which("daybook")
    advice = (
        ""
        if on_path
        else f"add {paths.portable(str(short.parent))} to PATH to type `daybook` yourself"
    )
    # pip or pipx may have put its own `daybook` there.
    ours = not short.exists() or "_boot.py" in files.read(short).text
    return Plan({paths.launcher(): text} | ({short: text} if ours else {}), advice=advice)


def skill(name: str, spelling: str) -> str:
    """A skill's text, with the command spelled as the agent's shell will find it."""
    text = files.read(paths.ROOT / "skills" / name / "SKILL.md").text
    return re.sub(r"(?m)(^ *|`)daybook (?=[a-z-]+\b)", lambda found: f"{found[1]}{spelling} ", text)


def _skills(folder: Path) -> dict[Path, str]:
    names = sorted(path.parent.name for path in paths.ROOT.glob("skills/*/SKILL.md"))
    return {folder / name / "SKILL.md": skill(name, paths.command()) for name in names}


def _hooks(host: str) -> list[tuple[list[str], Any]]:
    def entry(name: str) -> dict[str, Any]:
        timeout = 3 if (host, name) == ("codex", "session_end") else 30
        text = f"{_quoted_launcher()} hook {name} --host {host} || exit 0"
        return {"hooks": [{"type": "command", "command": text, "timeout": timeout}]}

    return [(["hooks", event], entry(name)) for event, name in _HOOKS.items()]


def _script(name: str) -> str:
    """A JS plugin as one file, since a host may load every file in its folder as a plugin."""
    bridge = files.read(paths.ROOT / "hooks/bridge.js").text.replace("export ", "")
    # Node starts a .cmd file only through a shell, which a query must never pass through.
    words = (
        [sys.executable, paths.ROOT / "scripts/_boot.py"] if os.name == "nt" else [paths.launcher()]
    )
    bridge = bridge.replace(
        'COMMAND = ["daybook"]', f"COMMAND = {json.dumps([str(word) for word in words])}"
    )
    bridge = bridge.replace("GATED = []", f"GATED = {json.dumps(GATED)}")
    return re.sub(
        r'(?m)^import .* from "./bridge.js";\n',
        lambda _: bridge,
        files.read(paths.ROOT / "hooks" / name).text,
    )


def has_plugin(host: str) -> bool:
    """Whether daybook is installed through the host's own marketplace."""
    home = hosts.get(host).home()
    if host == "codex":
        return '[plugins."daybook@' in files.read(home / "config.toml").text
    enabled = table(read_table(home / "settings.json").get("enabledPlugins"))
    return host == "claude-code" and any(
        name.startswith("daybook@") and on for name, on in enabled.items()
    )


def _claude_code(project: Path | None) -> Plan:
    home = project / ".claude" if project else hosts.get("claude-code").home()
    spellings = ("daybook", _quoted_launcher())
    rules = [
        (["permissions", "allow"], f"Bash({name} {verb} *)")
        for name in spellings
        for verb in READ_ONLY
    ]
    rules += [
        (["permissions", "ask"], f"Bash({name} {verb} *)") for name in spellings for verb in GATED
    ]
    settings = home / ("settings.local.json" if project else "settings.json")
    if has_plugin("claude-code"):
        return Plan({}, settings, rules, advice="its plugin already has the hooks and skills")
    return Plan(_skills(home / "skills"), settings, [*_hooks("claude-code"), *rules])


def _codex(project: Path | None) -> Plan:
    home = project / ".codex" if project else hosts.get("codex").home()
    # Only rules that ask. One that allows would run the command outside the sandbox, and recall has no need to.
    patterns = [
        [name, *verb.split()] for name in ("daybook", str(paths.launcher())) for verb in GATED
    ]
    rules = "".join(
        f'prefix_rule(pattern={json.dumps(words, ensure_ascii=False)}, decision="prompt")\n'
        for words in patterns
    )
    return Plan(
        _skills(home / "skills") | {home / "rules/daybook.rules": rules},
        home / "hooks.json",
        _hooks("codex"),
        advice=CODEX_TRUST,
    )


def _opencode(project: Path | None) -> Plan:
    home = project / ".opencode" if project else hosts.get("opencode").home()
    # It reads Claude Code's and the common skill folders too, and would list a second copy again.
    seen = [
        base / name / "skills"
        for base in (Path.home(), project)
        if base
        for name in (".claude", ".agents")
    ]
    skills = {
        path: text
        for path, text in _skills(home / "skills").items()
        if not any((folder / path.parent.name / "SKILL.md").exists() for folder in seen)
    }
    return Plan(skills | {home / "plugins/daybook.js": _script("opencode.js")})


def _openclaw(project: Path | None) -> Plan:
    if project:
        raise UsageError(
            "OpenClaw has no settings for one project. Set it up without --project: each agent gets its own store"
        )
    home, plugin = hosts.get("openclaw").home(), paths.data_dir() / "openclaw-plugin"
    settings = Path(os.environ.get("OPENCLAW_CONFIG_PATH") or home / "openclaw.json")
    manifest = {
        "id": "daybook",
        "kind": "memory",
        "activation": {"onStartup": True},
        "contracts": {"tools": ["memory_search", "memory_get", "memory_transcript"]},
        "configSchema": {"type": "object", "properties": {}},
    }
    package = {
        "name": "daybook",
        "version": "1.0.0",
        "type": "module",
        "openclaw": {"extensions": ["./index.js"]},
    }
    written = {
        "index.js": _script("openclaw.js"),
        "openclaw.plugin.json": json.dumps(manifest),
        "package.json": json.dumps(package),
    }
    append = [(["plugins", "load", "paths"], str(plugin))]
    if table(changes.parse(settings, files.read(settings).text).get("plugins")).get("allow"):
        append.append((["plugins", "allow"], "daybook"))
    assign: list[tuple[list[str], Any]] = [
        (
            ["plugins", "entries", "daybook"],
            {"enabled": True, "hooks": {"allowConversationAccess": True}},
        ),
        (
            ["plugins", "slots", "memory"],
            "daybook",
        ),  # in place of the built-in memory, whose tools have the same names
    ]
    advice = (
        "daybook takes the memory slot, and searches MEMORY.md and memory/ too. Restart the gateway"
    )
    return Plan(
        _skills(home / "skills") | {plugin / name: text for name, text in written.items()},
        settings,
        append,
        assign,
        advice=advice,
    )


def host(name: str, project: Path | None) -> Plan:
    plan = {
        "claude-code": _claude_code,
        "codex": _codex,
        "opencode": _opencode,
        "openclaw": _openclaw,
    }[name](project)
    if project and (
        repository := git.at(project)
    ):  # these files name this machine's paths, so git should not see them
        lines = [
            f"/{path.relative_to(project).as_posix()}"
            for path in (*plan.files, plan.settings)
            if path
        ]
        return plan._replace(exclude=(repository.common_dir / "info/exclude", lines))
    return plan
