"""Every way of getting daybook, each into a throwaway home."""

import json
import os
import re
import shutil
import sys
import threading
import tomllib
import venv
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import zstandard
from helpers import BARE, NOTES, ROOT, Project, holding
from packaging.requirements import Requirement
from released import release

from daybook import __version__, hosts
from daybook.hosts.wiring import Change, Plan
from daybook.install import changes, plans, record

UV = ROOT / ".venv/bin/uv"
DATA = ".local/share/daybook"
THEIRS = """{
\t"model": "opus",
\t"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}
}
"""
HOSTS = ["--host", "claude-code", "--host", "codex", "--host", "opencode", "--host", "openclaw"]


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture(scope="module")
def committed(tmp_path_factory):
    """A git repository of what would be committed."""
    copy = Project(tmp_path_factory.mktemp("source"))
    listing = Project(ROOT).git("ls-files", "-z", "-co", "--exclude-standard", ":!tests")
    for name in listing.strip("\0").split("\0"):
        if (ROOT / name).is_file():
            (copy.path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy.path / name)
    copy.git("init", "-q")
    return copy.commit()


@pytest.fixture
def source(committed, tmp_path):
    return committed.clone(tmp_path / "source")


@pytest.fixture
def python_only(home, monkeypatch):
    """A PATH with a Python that has no packages, and with no uv."""
    (home / "bin").mkdir()
    (home / "bin/python3").symlink_to(Path(sys.executable).resolve())
    monkeypatch.setenv("PATH", f"{home / 'bin'}{os.pathsep}{os.defpath}")
    monkeypatch.setenv("PIP_COMPILE", "0")  # compiling the packages takes most of the time
    monkeypatch.setenv("UV_COMPILE_BYTECODE", "0")


@pytest.fixture
def uv(home, python_only):
    (home / "bin/uv").symlink_to(UV)


@pytest.fixture
def offline(uv, home, monkeypatch):
    monkeypatch.setenv("UV_OFFLINE", "1")
    monkeypatch.setenv("UV_CACHE_DIR", str(home / "empty"))


def output(project, *command, given="", **env):
    """Of a command that must succeed."""
    done = project.process(list(command), given, **env)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel_of(source, **env):
    output(source, UV, "build", "--wheel", "--python", sys.executable, **env)
    (wheel,) = source.path.glob("dist/*.whl")
    return wheel


def remembers(project, home):
    """Whether the launcher that hosts were given captures a turn, and finds it by keyword."""
    launcher, word = home / DATA / "bin/daybook", f"heron{len(project.entries())}"
    chat = project.chat().ask(f"Rename the {word} job").say("Renamed.")
    turn = {"session_id": chat.session, "transcript_path": str(chat.path), "cwd": str(project.path)}
    output(project, launcher, "hook", "stop", given=json.dumps(turn))
    return f"Rename the {word} job" in output(project, launcher, "search", word)


def lose_python(environment):
    for link in environment.glob("bin/python*"):
        link.unlink()
        link.symlink_to(environment / "removed")


def test_install_sh_with_uv_and_no_host_then_without_its_python_then_uninstall(
    project, source, home, uv
):
    text = output(project, source.path / "install.sh", "--milvus")
    assert "· strong ·" in text
    assert "keyword search only" not in text
    assert "is ready" not in text
    assert text.splitlines()[-1].startswith("Nothing will be captured yet")
    shutil.rmtree(source.path)
    lose_python(home / DATA / "env")
    assert remembers(project, home)

    daybook = home / ".local/bin/daybook"
    text = output(project, daybook, "setup", "--host", "claude-code")
    assert "daybook is ready.\nFound 1 past conversation in 1 project." in text
    assert "Missing" not in text
    project.day("2026-01-05", *NOTES)
    assert "electron" in output(project, daybook, "search", "compile the front-end", "-k1")
    assert (project.root / "index/milvus.db").exists()
    output(project, daybook, "uninstall")
    assert not daybook.exists()
    assert not {"env", "app"} & {path.name for path in (home / DATA).iterdir()}
    assert len(project.entries()) == len(NOTES) + 1


def test_hosts_are_wired_before_any_download_and_a_failed_one_leaves_keywords(
    project, source, home, uv
):
    was_wired = []

    class Refusing(BaseHTTPRequestHandler):
        def do_GET(self):
            was_wired.append((home / ".claude/settings.json").exists())
            self.send_error(404)

    with ThreadingHTTPServer(("127.0.0.1", 0), Refusing) as index:
        threading.Thread(target=index.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{index.server_port}"
        install = [source.path / "install.sh", "--host", "claude-code"]
        text = output(project, *install, UV_DEFAULT_INDEX=address, UV_NO_CACHE="1")
        index.shutdown()
    assert set(was_wired) == {True}
    assert "is ready" not in text
    missing, cause, fix = text.splitlines()[-3:]
    assert "search by meaning" in missing
    assert "not found in the package registry" in cause
    assert "Run `daybook setup`" in fix
    shutil.rmtree(source.path)
    assert remembers(project, home)


def test_without_a_wheel_of_onnx_runtime_all_else_is_installed(project, source, home, python_only):
    as_on_alpine = 'case "$*" in *onnxruntime*) set -- "$@" --python-platform "$musl" ;; esac'
    script = f'#!/bin/sh\nmusl=x86_64-unknown-linux-musl\n{as_on_alpine}\nexec "{UV}" "$@"\n'
    Project(home).write("bin/uv", script).chmod(0o755)
    settings = Project(home).write(".openclaw/openclaw.json", "{\n  // needs json5\n}\n")
    text = output(project, source.path / "install.sh")
    assert "daybook" in settings.read_text()
    assert "Missing: search by meaning.\n  Cause: a package has no wheel for Python" in text
    output(project, home / ".local/bin/daybook", "config", "set", "recall.auto", "false")


def test_install_sh_upgrades_the_first_release(source, home, offline):
    release.unpack(home, ROOT)
    shop, hooks = Project(home / "shop"), home / ".codex/hooks.json"
    Project(home).write(".codex/config.toml", '[hooks.state."stop"]\ntrusted_hash = "kept"\n')
    kept = [home / ".codex/config.toml", *shop.root.glob("memory/*.md")]
    kept += home.glob(".config/daybook/*.toml")
    before = [path.read_bytes() for path in kept]
    old = json.loads(hooks.read_text())["hooks"]
    venv.create(home / DATA / "env", symlinks=True)
    (packages,) = (home / DATA).glob("env/lib/*/site-packages")
    Project(packages).write("daybook/__init__.py", "raise SystemExit('the first release ran')")
    output(shop, source.path / "install.sh")
    assert output(shop, home / DATA / "env/bin/python", "-m", "daybook", "--version")
    assert [path.read_bytes() for path in kept] == before
    new = json.loads(hooks.read_text())["hooks"]
    assert {event: new[event] for event in old} == old  # a hook is trusted by its text and place
    assert new.keys() - old.keys() == {"PreToolUse", "PostToolUse", "SubagentStart"}
    assert remembers(shop, home)


def test_status_says_when_an_upgrade_still_needs_setup(home):
    release.unpack(home, ROOT)
    shop = Project(home / "shop")
    assert "claude-code lacks some hooks of this release" in shop.run("status").stdout
    shop.run("setup", "--host", "claude-code")
    assert "claude-code lacks" not in shop.run("status").stdout


@pytest.mark.parametrize(
    ("flags", "problem"),
    [(["--python", "/bin/false"], "is not Python"), (["--python"], "needs"), (["-x"], "unknown")],
)
def test_install_sh_refuses_a_wrong_flag_before_it_writes(project, home, flags, problem):
    done = project.process([ROOT / "install.sh", *flags])
    assert (done.returncode, problem in done.stderr) == (2, True)
    assert not (home / ".local").exists()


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


def test_pip_without_the_packages_gives_keywords_and_names_the_rest(project, source, home, uv):
    wheel = wheel_of(source)
    with zipfile.ZipFile(wheel) as packed:
        assert all(name.startswith(("daybook/", "daybook-")) for name in packed.namelist())
    output(project, sys.executable, "-m", "venv", home / "env")
    output(project, home / "env/bin/pip", "install", "--no-deps", wheel)
    shutil.rmtree(source.path)
    text = output(project, home / "env/bin/daybook", "setup", *HOSTS)
    assert "· strong ·" in text
    assert re.search(
        r"Missing: search by meaning.\n.*\n.*env/bin/python\S* -m pip install onnx", text
    )
    assert len(list(home.glob(".claude/skills/*/SKILL.md"))) == 3
    assert (home / ".config/opencode/plugins/daybook.js").exists()


def test_a_tool_from_a_git_url_survives_upgrades(project, source, home, uv):
    output(project, "uv", "tool", "install", f"git+{source.path.as_uri()}")
    daybook, tool = home / ".local/bin/daybook", home / ".local/share/uv/tools/daybook"
    assert "daybook is ready" in output(project, daybook, "setup", "--host", "claude-code")
    about = source.path / "lib/daybook/__init__.py"
    about.write_text(about.read_text().replace(__version__, "99.0"))
    source.commit()
    output(project, "uv", "tool", "upgrade", "daybook")
    launcher = home / DATA / "bin/daybook"
    assert output(project, launcher, "--version") == "daybook 99.0\n"

    (library,) = tool.glob("lib/python*")
    library.rename(tool / "lib/python3.99")  # as an upgrade to another Python leaves it
    assert remembers(project, home)
    lose_python(tool)
    assert remembers(project, home)
    done = project.process([launcher, "setup"])
    assert (done.returncode, "is gone. Install daybook again" in done.stderr) == (1, True)


def needs(requirements, **platform):
    parsed = map(Requirement, requirements)
    return {each.name for each in parsed if not each.marker or each.marker.evaluate(platform)}


@pytest.mark.parametrize(
    ("system", "machine", "python", "has_wheels"),
    [
        ("linux", "x86_64", "3.14", True),
        ("darwin", "arm64", "3.14", True),
        ("darwin", "x86_64", "3.13", True),
        ("win32", "AMD64", "3.11", True),
        ("darwin", "x86_64", "3.14", False),
        ("linux", "x86_64", "3.15", False),
    ],
)
def test_onnx_runtime_is_required_only_where_it_has_wheels(system, machine, python, has_wheels):
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    needed = needs(declared, sys_platform=system, platform_machine=machine, python_version=python)
    assert {"pymilvus", "tomlkit"} <= needed
    assert ("fastembed" in needed, "onnxruntime" in needed) == (has_wheels, has_wheels)


def test_a_build_where_no_manylinux_wheel_fits_leaves_onnx_runtime_out(source, home, uv):
    Project(home).write("musl/_manylinux.py", "def manylinux_compatible(*_): return False")
    with zipfile.ZipFile(wheel_of(source, PYTHONPATH=str(home / "musl"))) as packed:
        listed = packed.read(f"daybook-{__version__}.dist-info/METADATA").decode()
    needed = needs(re.findall(r"Requires-Dist: (.*)", listed), extra="")
    assert {"pymilvus", "tomlkit"} <= needed
    assert not {"fastembed", "onnxruntime"} & needed


@pytest.fixture
def past(project, home):
    """Conversations in two projects, and in a folder that is gone."""
    blog, gone = Project(home / "blog"), Project(home / "gone")
    project.chat().ask("Why is the cart total wrong?").say("It added 1.")
    project.chat().ask("Round the invoices").say("Rounded.")
    gone.chat().ask("Hello").say("Hi.")
    gone.path.rmdir()
    latest = blog.chat()
    latest.at = "2026-03-21T09:00:00Z"
    latest.ask("Add an Atom feed to the blog").say("The feed is at /atom.xml.")
    return blog


def test_at_a_terminal_past_conversations_are_imported_and_the_latest_work_shown(project, past):
    text = project.typed("y", "setup").stdout
    assert "Found 3 past conversations in 2 projects." in text
    assert "1  more are left out" in text
    assert re.search(r"(?s)latest work was in ~/blog.*Add an Atom feed.*/atom.xml", text)
    assert (len(project.entries()), len(past.entries())) == (2, 1)


def test_nothing_is_imported_without_a_persons_yes(project, past):
    assert "`daybook import --all` loads them" in project.typed("", "setup").stdout
    report = project.json("setup", "--project", project.path, given="y\n")
    assert report["past"] == {"conversations": 2, "projects": 1}
    assert not project.root.exists()
    assert not past.root.exists()


def test_a_hook_starts_without_the_packages_and_finds_one_that_it_needs(project, home):
    launcher = Project(home).write("daybook", plans.launcher_text(sys.executable))
    chat = project.chat().ask("Rename the heron job").say("Renamed.")
    turn = {"session_id": chat.session, "transcript_path": str(chat.path), "cwd": str(project.path)}
    Project(home).write("early/sitecustomize.py", "print('site was set up')")

    def stop():
        command = ["sh", launcher, "hook", "stop"]
        return output(project, *command, given=json.dumps(turn), PYTHONPATH=str(home / "early"))

    assert stop() == ""
    chat.ask("Rename the egret job").say("Renamed.")
    Path(f"{chat.path}.zst").write_bytes(zstandard.compress(chat.path.read_bytes()))
    chat.path.unlink()
    stop()
    assert "egret" in project.bodies()[-1]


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
