"""Every way of getting daybook, with the real installers, each into a throwaway home.

They share uv's and pip's caches, and compile only what they import.
"""

import json
import os
import re
import shutil
import sys
import threading
import venv
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import zstandard
from helpers import BARE, CACHE, NOTES, ROOT, Project
from released import release

from daybook import __version__
from daybook.install import plans

pytestmark = pytest.mark.slow
UV = ROOT / ".venv/bin/uv"
DATA = ".local/share/daybook"
KEYWORDS_ONLY = {"DAYBOOK_EMBEDDING_PROVIDER": "none"}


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


def wheel_of(source):
    output(source, UV, "build", "--wheel", "--clear", "--python", sys.executable)
    (wheel,) = source.path.glob("dist/*.whl")
    return wheel


def release_next(source):
    about = source.path / "lib/daybook/__init__.py"
    about.write_text(about.read_text().replace(__version__, "99.0"))
    return source.commit()


def remembers(project, home):
    """Whether the launcher that hosts were given captures a turn, and finds it by keyword."""
    launcher, word = home / DATA / "bin/daybook", f"heron{len(project.entries())}"
    chat = project.chat().ask(f"Rename the {word} job").say("Renamed.")
    turn = {"session_id": chat.session, "transcript_path": str(chat.path), "cwd": str(project.path)}
    output(project, launcher, "hook", "stop", given=json.dumps(turn))
    return f"Rename the {word} job" in output(project, launcher, "search", word, **KEYWORDS_ONLY)


def lose_python(environment):
    for link in environment.glob("bin/python*"):
        link.unlink()
        link.symlink_to(environment / "removed")


@contextmanager
def serving(handler):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


class Endpoint(BaseHTTPRequestHandler):
    """An OpenAI-compatible server, to which a web bundle and a front-end mean the same."""

    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        vectors = [[1, 0] if re.search("bundle|front-end", text) else [0, 1] for text in texts]
        data = [{"index": index, "embedding": vector} for index, vector in enumerate(vectors)]
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"data": data}).encode())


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

    with serving(Refusing) as address:
        install = [source.path / "install.sh", "--host", "claude-code"]
        text = output(project, *install, UV_DEFAULT_INDEX=address, UV_NO_CACHE="1")
    assert set(was_wired) == {True}
    assert "is ready" not in text
    missing, cause, fix = text.splitlines()[-3:]
    assert "search by meaning" in missing
    assert "not found in the package registry" in cause
    assert "Run `daybook setup`" in fix
    shutil.rmtree(source.path)
    assert remembers(project, home)


def test_without_a_wheel_of_onnx_runtime_all_else_works_and_so_does_an_endpoint(
    project, source, home, python_only
):
    as_on_alpine = 'case "$*" in *onnxruntime*) set -- "$@" --python-platform "$musl" ;; esac'
    script = f'#!/bin/sh\nmusl=x86_64-unknown-linux-musl\n{as_on_alpine}\nexec "{UV}" "$@"\n'
    Project(home).write("bin/uv", script).chmod(0o755)
    settings = Project(home).write(".openclaw/openclaw.json", "{needs: 'json5'}")
    text = output(project, source.path / "install.sh", "--openai")
    assert "daybook" in settings.read_text()
    assert "Missing: search by meaning.\n  Cause: a package has no wheel for Python" in text

    daybook = home / ".local/bin/daybook"
    with serving(Endpoint) as address:
        chosen = {"provider": "openai", "model": "small", "base_url": f"{address}/v1"}
        for key, value in chosen.items():
            output(project, daybook, "config", "set", f"embedding.{key}", value)
        assert "daybook is ready" in output(project, daybook, "setup")
        project.day("2026-01-05", *NOTES)
        assert "electron" in output(project, daybook, "search", "compile the front-end", "-k1")


def test_install_sh_upgrades_the_first_release(source, home, offline):
    release.unpack(home, ROOT)
    shop, hooks = Project(home / "shop"), home / ".codex/hooks.json"
    Project(home).write(".codex/config.toml", '[hooks.state."stop"]\ntrusted_hash = "kept"\n')
    kept = [home / ".codex/config.toml", *home.glob(".config/daybook/*.toml")]
    journal = (shop.shared / "memory/2026-03-20.md").read_bytes()
    before = [path.read_bytes() for path in kept]
    old = json.loads(hooks.read_text())["hooks"]
    venv.create(home / DATA / "env", symlinks=True)
    (packages,) = (home / DATA).glob("env/lib/*/site-packages")
    Project(packages).write("daybook/__init__.py", "raise SystemExit('the first release ran')")
    output(shop, source.path / "install.sh")
    assert output(shop, home / DATA / "env/bin/python", "-m", "daybook", "--version")
    assert [path.read_bytes() for path in kept] == before
    assert (shop.memory.path() / "memory/2026-03-20.md").read_bytes() == journal
    new = json.loads(hooks.read_text())["hooks"]
    assert {event: new[event] for event in old} == old  # a hook is trusted by its text and place
    assert new.keys() - old.keys() == {"PreToolUse", "PostToolUse", "SubagentStart"}
    assert remembers(shop, home)


@pytest.mark.parametrize(
    ("flags", "problem"),
    [(["--python", "/bin/false"], "is not Python"), (["--python"], "needs"), (["-x"], "unknown")],
)
def test_install_sh_refuses_a_wrong_flag_before_it_writes(project, home, flags, problem):
    done = project.process([ROOT / "install.sh", *flags])
    assert (done.returncode, problem in done.stderr) == (2, True)
    assert not (home / ".local").exists()


def test_the_plugin_works_at_once_and_setup_adds_meaning_through_pip(
    project, source, home, python_only
):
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

    venv.create(home / DATA / "env", symlinks=True)
    (packages,) = (home / DATA).glob("env/lib/*/site-packages")
    Project(packages).write("pip/__init__.py", "")  # as Ctrl-C can leave it
    no_milvus = Project(home).write("constraints.txt", "pymilvus<1")  # the slowest group by far
    no_model = {"XDG_CACHE_HOME": str(home / "cache"), "PIP_CACHE_DIR": str(CACHE / "pip")}
    done = project.process([daybook, "setup"], PIP_CONSTRAINT=str(no_milvus), **no_model)
    assert (done.returncode, "daybook is ready" in done.stdout) == (0, True)
    steps = done.stderr.splitlines()  # with no line of pip's, and no bar of the model's download
    assert steps and all(re.fullmatch(r"  [\w ]+: [a-z ]+ \d+ s", line) for line in steps), steps
    found = output(project, daybook, "search", "compile the front-end", **no_model)
    assert "electron-vite" in found


def test_pip_on_a_system_too_old_for_onnx_runtime_gives_keywords(project, source, home, uv):
    env = home / "env"
    output(project, UV, "venv", "--python", sys.executable, env)
    output(project, UV, "pip", "install", "--python", env, "pip", "hatchling")
    (packages,) = env.glob("lib/*/site-packages")
    glibc_2_17 = "def manylinux_compatible(major, minor, arch): return minor <= 17"
    Project(packages).write("_manylinux.py", glibc_2_17)  # a build in isolation would not see it
    flags = ["--no-build-isolation", "--only-binary=:all:"]
    output(project, env / "bin/pip", "install", *flags, source.path)
    shutil.rmtree(source.path)

    text = output(project, env / "bin/daybook", "setup", "--host", "claude-code")
    missing, _, fix = text.splitlines()[-3:]
    assert (missing, text.count("Missing")) == ("Missing: search by meaning.", 1)
    assert re.search(r"env/bin/python\S* -m pip install .*'tokenizers>=0.20,<1'.* no wheel", fix)
    assert remembers(project, home)
    output(project, env / "bin/daybook", "config", "set", "recall.auto", "false")


def test_a_uv_tool_from_a_git_url_survives_upgrades(project, source, home, uv):
    output(project, "uv", "tool", "install", f"git+{source.path.as_uri()}")
    daybook, tool = home / ".local/bin/daybook", home / ".local/share/uv/tools/daybook"
    assert "daybook is ready" in output(project, daybook, "setup", "--host", "claude-code")
    release_next(source)
    output(project, "uv", "tool", "upgrade", "daybook")
    launcher = home / DATA / "bin/daybook"
    assert output(project, launcher, "--version") == "daybook 99.0\n"
    text = project.process([daybook, "setup", "--openai"], **KEYWORDS_ONLY).stdout
    assert "`uv tool install` again with `--with 'openai>=" in text

    (library,) = tool.glob("lib/python*")
    library.rename(tool / "lib/python3.99")  # as an upgrade to another Python leaves it
    assert remembers(project, home)
    lose_python(tool)
    assert remembers(project, home)
    done = project.process([launcher, "setup"])
    assert (done.returncode, "is gone. Install daybook again" in done.stderr) == (1, True)


def test_pipx_from_a_wheel_survives_an_upgrade(project, source, home, uv):
    wheel = wheel_of(source)
    with zipfile.ZipFile(wheel) as packed:
        assert all(name.startswith(("daybook/", "daybook-")) for name in packed.namelist())
    install = ["uv", "tool", "run", "pipx", "install", "--backend", "uv", "--force"]
    output(project, *install, wheel)
    daybook = home / ".local/bin/daybook"
    hosts = ["--host", "claude-code", "--host", "opencode"]
    text = project.process([daybook, "setup", *hosts, "--openai"], **KEYWORDS_ONLY).stdout
    assert "Run `pipx inject daybook 'openai>=" in text
    assert len(list(home.glob(".claude/skills/*/SKILL.md"))) == 3
    assert (home / ".config/opencode/plugins/daybook.js").exists()

    output(project, *install, wheel_of(release_next(source)))
    shutil.rmtree(source.path)
    assert output(project, home / DATA / "bin/daybook", "--version") == "daybook 99.0\n"
    assert remembers(project, home)
    output(project, daybook, "uninstall")
    assert daybook.exists()  # it is pipx's to remove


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


def test_a_bundle_works_wherever_it_is_dropped(project, home, python_only):
    project.run("setup", "--bundle", home / "made", python=BARE)
    folder = (home / "made/memory-recall").rename(home / "dropped here")
    project.day("2026-01-05", *NOTES)
    assert "Invoices" in output(project, "sh", folder / "scripts/daybook", "search", "invoices")
