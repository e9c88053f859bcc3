"""Every way of getting daybook, each into a throwaway home."""

import json
import os
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from helpers import BARE, NOTES, ROOT, Project, holding

from daybook.hosts import approval

THEIRS = '{\n\t"model": "opus",\n\t"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}\n}\n'
HOSTS = ["--host", "claude-code", "--host", "codex", "--host", "opencode", "--host", "openclaw"]


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def source(tmp_path):
    """A git repository of what would be committed."""
    copy = Project(tmp_path / "source")
    for name in (
        Project(ROOT).git("ls-files", "-z", "-co", "--exclude-standard").strip("\0").split("\0")
    ):
        if (ROOT / name).exists():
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


def succeeded(done):
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_install_sh_with_uv_and_no_host_then_again_then_uninstall(
    project, source, home, python_only
):
    (home / "bin/uv").symlink_to(ROOT / ".venv/bin/uv")
    text = succeeded(project.process([source.path / "install.sh"]))
    assert "none found" in text
    assert "· strong ·" in text
    assert "keyword search only" not in text
    assert "nothing to change" in succeeded(
        project.process([source.path / "install.sh", "--milvus"])
    )
    shutil.rmtree(source.path)
    project.day("2026-01-05", *NOTES)
    daybook = home / ".local/bin/daybook"
    assert "electron" in succeeded(
        project.process([daybook, "search", "how do we compile the front-end?", "-k1"])
    )
    assert (project.root / "index/milvus.db").exists()
    succeeded(project.process([daybook, "uninstall"]))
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
    succeeded(project.process(["sh", "-c", stop], payload, CLAUDE_PLUGIN_ROOT=str(source.path)))
    daybook = source.path / "bin/daybook"
    assert "electron-vite" in succeeded(project.process([daybook, "search", "bundle"]))
    assert "electron-vite" not in succeeded(
        project.process([daybook, "search", "compile the front-end"])
    )
    succeeded(project.process([daybook, "setup"]))
    assert "electron-vite" in succeeded(
        project.process([daybook, "search", "compile the front-end"])
    )


@pytest.mark.parametrize("form", ["wheel", "git"])
def test_pip_gives_the_same_product(project, source, home, form):
    package = f"git+{source.path.as_uri()}"
    if form == "wheel":
        succeeded(source.process([sys.executable, "-m", "build", "--wheel"]))
        (package,) = source.path.glob("dist/*.whl")
        assert {
            name.split("/")[0].split("-")[0] for name in zipfile.ZipFile(package).namelist()
        } == {"daybook"}
    succeeded(project.process([sys.executable, "-m", "venv", home / "env"]))
    succeeded(project.process([home / "env/bin/pip", "install", "--no-deps", package]))
    shutil.rmtree(source.path)
    assert "· strong ·" in succeeded(project.process([home / "env/bin/daybook", "setup", *HOSTS]))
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
    assert set(project.json("status")["hosts"].values()) == {"wired"}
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
    verbs = {
        kind: {rule[13:-3] for rule in found if rule.startswith("Bash(daybook")}
        for kind, found in rules.items()
    }
    assert verbs["allow"] == {"search", "expand", "transcript", "wake-up", "status", "list"}
    assert verbs["ask"] >= {"skills install", "notes accept"}
    assert "allow" not in (home / ".codex/rules/daybook.rules").read_text()
    stop = json.loads((home / ".codex/hooks.json").read_text())["hooks"]["Stop"]
    command = f"{home}/.local/share/daybook/bin/daybook hook stop --host codex || exit 0"  # any change ends its trust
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
    answer = approval.decide({"tool_input": {"command": command}})
    assert answer.get("hookSpecificOutput", {}).get("permissionDecision") == decision


def test_uninstall_keeps_what_changed_since(project, home):
    project.run("setup", "--host", "claude-code")
    settings, skill = home / ".claude/settings.json", home / ".claude/skills/memory-recall/SKILL.md"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"model": "opus"}))
    skill.write_text("Mine now.")
    assert "which was edited" in project.run("uninstall").stdout
    assert (json.loads(settings.read_text()), skill.read_text()) == ({"model": "opus"}, "Mine now.")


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
    assert "Invoices" in succeeded(
        project.process(["sh", folder / "scripts/daybook", "search", "invoices"])
    )
