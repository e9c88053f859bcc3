"""Every way of getting daybook, each into a throwaway home."""

import json
import os
import re
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from helpers import BARE, NOTES, ROOT, Project, holding

from daybook import hosts
from daybook.hosts.wiring import Change, Plan
from daybook.install import changes, record

THEIRS = """{
\t"model": "opus",
\t"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}
}
"""
HOSTS = ["--host", "claude-code", "--host", "codex", "--host", "opencode", "--host", "openclaw"]


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def source(tmp_path):
    """A git repository of what would be committed."""
    copy = Project(tmp_path / "source")
    listing = Project(ROOT).git("ls-files", "-z", "-co", "--exclude-standard")
    for name in listing.strip("\0").split("\0"):
        if (ROOT / name).is_file():
            (copy.path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy.path / name)
    copy.git("init", "-q")
    return copy.commit()


@pytest.fixture
def python_only(home, monkeypatch):
    """A PATH with a Python that has no packages, and with no uv."""
    (home / "bin").mkdir()
    (home / "bin/python3").symlink_to(Path(sys.executable).resolve())
    monkeypatch.setenv("PATH", f"{home / 'bin'}{os.pathsep}{os.defpath}")


def output(project, *command, given="", **env):
    """Of a command that must succeed."""
    done = project.process(list(command), given, **env)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_install_sh_with_uv_and_no_host_then_again_then_uninstall(
    project, source, home, python_only
):
    (home / "bin/uv").symlink_to(ROOT / ".venv/bin/uv")
    text = output(project, source.path / "install.sh")
    assert "none found" in text
    assert "· strong ·" in text
    assert "keyword search only" not in text
    assert "nothing to change" in output(project, source.path / "install.sh", "--milvus")
    shutil.rmtree(source.path)
    project.day("2026-01-05", *NOTES)
    daybook = home / ".local/bin/daybook"
    assert "electron" in output(
        project, daybook, "search", "how do we compile the front-end?", "-k1"
    )
    assert (project.root / "index/milvus.db").exists()
    output(project, daybook, "uninstall")
    assert not daybook.exists()
    assert not (home / ".local/share/daybook/env").exists()
    assert len(project.entries()) == len(NOTES)


def test_the_plugin_works_at_once_and_setup_adds_meaning_through_venv(project, source, python_only):
    commands = json.loads((source.path / "hooks/hooks.json").read_text())["hooks"]
    chat = project.chat().ask("How is the web bundle built?").say("With electron-vite.")
    payload = json.dumps(
        {"session_id": chat.session, "transcript_path": str(chat.path), "cwd": str(project.path)}
    )
    stop = commands["Stop"][0]["hooks"][0]["command"]
    output(project, "sh", "-c", stop, given=payload, CLAUDE_PLUGIN_ROOT=str(source.path))
    daybook = source.path / "bin/daybook"
    assert "electron-vite" in output(project, daybook, "search", "bundle")
    assert "electron-vite" not in output(project, daybook, "search", "compile the front-end")
    output(project, daybook, "setup")
    assert "electron-vite" in output(project, daybook, "search", "compile the front-end")


@pytest.mark.parametrize("form", ["wheel", "git"])
def test_pip_gives_the_same_product(project, source, home, form):
    package = f"git+{source.path.as_uri()}"
    if form == "wheel":
        output(source, sys.executable, "-m", "build", "--wheel")
        (package,) = source.path.glob("dist/*.whl")
        with zipfile.ZipFile(package) as wheel:
            assert all(name.startswith(("daybook/", "daybook-")) for name in wheel.namelist())
    output(project, sys.executable, "-m", "venv", home / "env")
    output(project, home / "env/bin/pip", "install", "--no-deps", package)
    shutil.rmtree(source.path)
    assert "· strong ·" in output(project, home / "env/bin/daybook", "setup", *HOSTS)
    assert len(list(home.glob(".claude/skills/*/SKILL.md"))) == 3
    assert (home / ".config/opencode/plugins/daybook.js").exists()


def test_setup_twice_beside_other_settings_then_uninstall_leaves_no_trace(project, home):
    for name in (".claude/settings.json", ".codex/hooks.json"):
        Project(home).write(name, THEIRS)
    before = contents(home)
    assert "updated ~/.claude/settings.json" in project.run("setup", *HOSTS).stdout
    once = contents(home)
    assert project.run("setup", *HOSTS).stdout.count("nothing to change") == 5
    assert contents(home) == once
    assert len(json.loads(once[home / ".claude/settings.json"])["hooks"]["Stop"]) == 2
    states = project.json("status")["hosts"]
    assert {states[name] for name in HOSTS[1::2]} == {"wired"}
    project.run("uninstall")
    assert {path: data for path, data in contents(home).items() if data or path in before} == before


def test_a_key_in_the_hosts_settings_is_not_copied(project, home):
    text = '{"env":   {"ANTHROPIC_API_KEY": "dummy-key"}}'
    settings = Project(home).write(".claude/settings.json", text)
    project.run("setup", "--host", "claude-code")
    assert holding("dummy-key", home) + holding(b"dummy-key".hex(), home) == [settings]
    project.run("uninstall")
    assert settings.read_text() == text


def test_only_reading_is_approved_and_decisions_always_ask(project, home):
    project.run("setup", *HOSTS)
    rules = json.loads((home / ".claude/settings.json").read_text())["permissions"]

    def verbs(kind):
        return set(re.findall(r"Bash\(daybook (.+) \*\)", "\n".join(rules[kind])))

    reading = {"search", "expand", "transcript", "resume", "log", "why", "wake-up"}
    assert verbs("allow") == reading | {"status", "list"}
    assert verbs("ask") >= {"skills install", "notes accept"}
    assert "allow" not in (home / ".codex/rules/daybook.rules").read_text()
    stop = json.loads((home / ".codex/hooks.json").read_text())["hooks"]["Stop"]
    # Any change to this entry ends the host's trust in it.
    command = f"{home}/.local/share/daybook/bin/daybook hook stop --host codex || exit 0"
    assert stop == [{"hooks": [{"type": "command", "command": command, "timeout": 30}]}]


@pytest.mark.parametrize(
    ("command", "decision"),
    [
        ('daybook search "why; really?" -k 3', "allow"),
        ("daybook search x; make", None),
        ('daybook search "$(make)"', None),
        ("daybook search x > file", None),
        ("daybook remember x", None),
        ("daybook --project . skills install a --path b --yes", "ask"),
    ],
)
def test_the_plugin_approves_only_a_plain_read(command, decision):
    answer = json.loads(
        hosts.get("claude-code").approve({"tool_input": {"command": command}}) or "{}"
    )
    assert answer.get("hookSpecificOutput", {}).get("permissionDecision") == decision


def test_uninstall_keeps_what_changed_since(project, home):
    project.run("setup", "--host", "claude-code")
    settings = home / ".claude/settings.json"
    skill = home / ".claude/skills/memory-recall/SKILL.md"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"model": "opus"}))
    skill.write_text("Mine now.")
    assert "which was edited" in project.run("uninstall").stdout
    assert json.loads(settings.read_text()) == {"model": "opus"}
    assert skill.read_text() == "Mine now."


@pytest.mark.parametrize("before", ['"builtin"', "null"])
def test_a_replaced_value_and_a_comment_come_back_through_the_saved_record(home, before):
    text = f'{{\n  // mine\n  "slots": {{"memory": {before}}},\n}}\n'
    settings = Project(home).write("host.json", text)
    plan = Plan({}, settings, assign=(Change(("slots", "memory"), "daybook"),), json5=True)
    installed = record.Installed()
    changes.apply(plan, installed, [])
    record.save({"host": installed})
    assert settings.read_text() == '{\n  // mine\n  "slots": {\n    "memory": "daybook"\n  }\n}\n'
    changes.undo(record.load()["host"], [])
    assert settings.read_text() == text


def test_a_record_that_names_no_dialect_is_undone_in_settings_with_comments(home):
    settings = Project(home).write("host.json", '{/* new */ "paths": ["theirs", "ours"]}')
    edits = {"made": [], "appended": [[["paths"], "ours"]], "assigned": []}
    saved = {"files": {}, "folders": [], "settings": edits | {"path": str(settings), "layout": ""}}
    Project(record.path().parent).write(record.path().name, json.dumps({"host": saved}))
    changes.undo(record.load()["host"], [])
    assert settings.read_text() == '{ /* new */\n  "paths": [\n    "theirs"\n  ]\n}\n'


def test_what_was_written_before_a_failure_can_be_undone(home):
    Project(home).write("in the way", "a file")
    plan = Plan({home / "new/skill.md": "ours", home / "in the way/skill.md": "ours"})
    installed = record.Installed()
    with pytest.raises(OSError, match="in the way"):
        changes.apply(plan, installed, [])
    assert (home / "new/skill.md").exists()
    changes.undo(installed, [])
    assert [path.name for path in home.iterdir()] == ["in the way"]


def test_one_project_can_be_wired_without_git_seeing_it(project, home):
    project.run("setup", *HOSTS[:6], "--project", project.path)
    assert (project.path / ".claude/settings.local.json").exists()
    assert not (home / ".claude").exists()
    assert project.git("status", "--short") == ""
    project.run("uninstall", "--project", project.path)
    assert sorted(path.name for path in project.path.iterdir()) == [".git", "src"]


def test_broken_host_settings_are_left_alone_and_the_other_hosts_wired(project, home):
    settings = Project(home).write(".claude/settings.json", "{oops")
    assert "is not valid JSON" in project.run("setup", *HOSTS[:4], code=1).stderr
    assert settings.read_text() == "{oops"
    assert (home / ".codex/hooks.json").exists()


def test_a_bundle_works_wherever_it_is_dropped(project, home, python_only):
    project.run("setup", "--bundle", home / "made", python=BARE)
    folder = (home / "made/memory-recall").rename(home / "dropped here")
    project.day("2026-01-05", *NOTES)
    assert "Invoices" in output(project, "sh", folder / "scripts/daybook", "search", "invoices")
